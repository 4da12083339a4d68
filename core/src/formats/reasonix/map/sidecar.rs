//! The events that 0.x writes beside a transcript: its only times, models and usage.

use super::calls;
use super::message::Mapper;
use crate::container::json::{Json, Text};
use crate::container::{HashedMap, Input, hash};
use crate::formats::openai_chat;
use crate::formats::reasonix::{self as native, Record, SidecarEvent};
use crate::formats::support::{Facts, Resumable, Sink, tools};
use crate::model::{Cost, Message, Part, RawJson, Result, Role, Timestamp, ToolStatus, Usage};
use std::path::Path;

#[derive(Clone, PartialEq)]
struct Note {
    time: Option<Timestamp>,
    model: Option<String>,
    usage: Option<Usage>,
    ok: Option<bool>,
}

/// No id ties an event to its message, so it is found by what it says.
#[derive(Clone, Default)]
pub(super) struct Sidecar {
    /// By their key plus how many with that key came before.
    notes: Facts<Note>,
    counts: HashedMap<u64>,
    model: Option<String>,
    pub has_usage: bool,
    is_there: bool,
}

fn key(role: Role, text: Option<&[u8]>) -> u64 {
    hash(text.unwrap_or_default()) ^ role as u64
}

impl Resumable for Sidecar {}

impl Sidecar {
    /// Where the next note with this key belongs.
    fn next(&mut self, key: u64) -> u64 {
        let count = self.counts.entry(key).or_default();
        *count += 1;
        key.wrapping_add(*count << 8)
    }

    pub(super) fn carry_over(&mut self, fresh: &Self) -> bool {
        self.has_usage |= fresh.has_usage;
        self.is_there == fresh.is_there && (!self.is_there || self.notes.carry_over(&fresh.notes))
    }

    pub(super) fn load(path: &Path, out: &mut Sink<'_>) -> Result<Self> {
        let mut this = Self::default();
        let opened = out.cx.companion(path);
        let Some(input) = out.tolerate(opened)?.flatten() else { return Ok(this) };
        let outcome = out.log::<Record, _>(&input, (), &mut this, |this, _, record, _| {
            if let Some((role, text, note)) = this.note(record) {
                let place = this.next(key(role, text.map(Text::undecoded)));
                this.notes.insert(place, note);
            }
            Ok(())
        });
        out.tolerate(outcome)?;
        let notes = this.notes.traced();
        Ok(Self { notes, counts: HashedMap::default(), is_there: true, ..this })
    }

    fn note<'a>(&mut self, record: Record<'a>) -> Option<(Role, Option<Text<'a>>, Note)> {
        let event = SidecarEvent::from(record.json());
        let (role, text) = match record {
            Record::Prompt(_) => (Role::User, event.text()),
            Record::Response(_) => (Role::Assistant, event.content()),
            Record::ToolResult(_) => (Role::Tool, event.output()),
            Record::CallStarted(_) => {
                self.model = event.model().map(String::from);
                return None;
            }
            Record::Unknown(_) => {
                record.note_unknown();
                return None;
            }
            _ => return None,
        };
        let model = self.model.clone().filter(|_| role == Role::Assistant);
        let usage = event.usage().and_then(openai_chat::map::usage).map(|mut usage| {
            usage.tokens.costs.extend(event.cost_usd().map(Cost::usd));
            Usage { model: model.clone(), ..usage }
        });
        self.has_usage |= usage.is_some();
        Some((role, text, Note { time: event.ts(), model, usage, ok: event.ok() }))
    }

    pub(super) fn complete(
        &mut self,
        stored: native::Message<'_>,
        message: &mut Message,
        bills: bool,
    ) {
        if !self.is_there {
            return;
        }
        let key = key(message.role, stored.json().get("content").and_then(Json::raw_str));
        let place = self.next(key);
        if let Some(note) = self.notes.remove(place) {
            note.add_to(message, bills);
        }
    }

    /// The calls whose responses the transcript no longer has, oldest first.
    pub(super) fn unclaimed(self) -> Vec<(Option<Timestamp>, Usage)> {
        let notes = self.notes.into_values();
        let mut calls: Vec<_> = notes.filter_map(|note| Some((note.time, note.usage?))).collect();
        calls.sort_by_key(|(time, usage)| (*time, usage.tokens.counts()));
        calls
    }
}

impl Note {
    fn add_to(self, message: &mut Message, bills: bool) {
        message.timestamp = message.timestamp.or(self.time);
        message.model = self.model.or(message.model.take());
        message.usage.extend(self.usage.filter(|_| bills));
        if let Some(Part::ToolResult(result)) = message.parts.first_mut() {
            let status = |ok| if ok { ToolStatus::Ok } else { ToolStatus::Error };
            result.status = result.status.or(self.ok.map(status));
        }
    }
}

/// The conversation as far as a sidecar has it, where the transcript is gone.
pub(super) fn alone(input: &Input, mapper: &mut Mapper, out: &mut Sink<'_>) -> Result<()> {
    out.log::<Record, _>(input, (), mapper, |mapper, out, record, number| {
        let event = SidecarEvent::from(record.json());
        let mut message = Message::new(Role::Assistant, format!("m{number}"), event.ts());
        let id = event.call_id().unwrap_or_default();
        if let Record::ToolIntent(_) = record {
            let input = event.args().map_or_else(RawJson::null, Json::to_arguments);
            let mut call = tools::call(id, &event.name().unwrap_or_default(), input);
            calls::classify(&mut call, None, out);
            message.parts.push(Part::ToolCall(call));
        } else {
            let Some((role, text, note)) = mapper.sidecar.note(record) else { return Ok(()) };
            let text = text.map(Text::get).unwrap_or_default();
            message.role = role;
            message
                .parts
                .extend(event.reasoning_content().and_then(|it| Part::reasoning(it.get())));
            message.parts.extend(match role {
                Role::Tool => Some(calls::result(record.json().into(), id.into(), text.into())),
                _ => Part::text(text),
            });
            note.add_to(&mut message, mapper.bills);
        }
        message.refs.extend(out.reference(record.json()));
        out.message(mapper.chat, message)
    })
}
