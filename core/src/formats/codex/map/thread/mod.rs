//! The state of one thread while its lines go by.
//!
//! A message is held until no later line can add to it: a response until the next one begins, with
//! tool outputs behind it, and the person's side of a turn until the model answers.

mod calls;
mod mutations;
mod prompts;
mod records;
mod responses;

use super::usage::Meter;
use crate::container::json::Str;
use crate::formats::codex::{SessionMeta, Settings};
use crate::formats::support::{ChatNo, Facts, MessageNo, Sink, origin_key};
use crate::model::{Message, Part, Ref, Result, Role, Timestamp, Usage};
use calls::Calls;
use mutations::Mirrors;
use prompts::Prompts;
use responses::Response;
use std::borrow::Cow;

/// The ids of calls, by the id or path of the thread that each started.
pub(super) type Spawns = Facts<String>;

/// The line at hand.
#[derive(Clone, Default)]
pub(super) struct Line {
    pub number: u64,
    pub time: Option<Timestamp>,
    pub inherited: bool,
    /// A revert has cut it off.
    pub abandoned: bool,
    pub reference: Option<Ref>,
    /// A key to use in place of its item's id.
    pub origin: Option<String>,
}

#[derive(Clone)]
pub(super) struct Thread {
    pub chat: ChatNo,
    pub spawns: Spawns,
    /// How many it has taken from all its files.
    pub lines: u64,
    /// Starts the ids of this file's messages.
    prefix: String,
    line: Line,
    model: Option<String>,
    provider: Option<String>,
    tier: Option<String>,
    cwd: Option<String>,
    meter: Meter,
    calls: Calls,
    prompts: Prompts,
    /// Only in TRAE's threads.
    mirrors: Option<Mirrors>,
    response: Option<Response>,
    /// Usage that came before its items.
    early_usage: Vec<Usage>,
    /// By `Words`: whether this thread stores such items, so that their events are mere twins.
    stores: [bool; 2],
    /// During a review, the events are the reviewer's, which has a rollout of its own.
    reviewing: bool,
    /// The messages that a rollback can still undo.
    standing: Vec<MessageNo>,
    /// Where in `standing` each turn begins.
    turns: Vec<usize>,
}

impl Thread {
    pub(super) fn new(chat: ChatNo, spawns: Spawns) -> Self {
        Self {
            chat,
            spawns,
            lines: 0,
            prefix: String::new(),
            line: Line::default(),
            model: None,
            provider: None,
            tier: None,
            cwd: None,
            meter: Meter::default(),
            calls: Calls::default(),
            prompts: Prompts::default(),
            mirrors: None,
            response: None,
            early_usage: Vec::new(),
            stores: [false; 2],
            reviewing: false,
            standing: Vec::new(),
            turns: Vec::new(),
        }
    }

    pub(super) fn start_file(&mut self, rollout: &str) {
        // The start of a version 7 UUID is a time, which siblings share.
        let end = rollout.get(rollout.len().saturating_sub(8)..).unwrap_or(rollout);
        end.clone_into(&mut self.prefix);
    }

    pub(super) fn move_to(&mut self, line: Line, out: &mut Sink<'_>) -> Result<()> {
        if (line.inherited, line.abandoned) != (self.line.inherited, self.line.abandoned) {
            self.end_turn(out)?;
        }
        self.line = line;
        Ok(())
    }

    /// Emits all that is held, and usage that no items followed.
    pub(super) fn end_turn(&mut self, out: &mut Sink<'_>) -> Result<()> {
        self.flush(out)?;
        if self.early_usage.is_empty() {
            return Ok(());
        }
        let mut message = self.bare_message(Role::System);
        message.id.push_str(":usage");
        message.usage = std::mem::take(&mut self.early_usage);
        self.emit(message, out)
    }

    pub(super) fn meta(&mut self, meta: SessionMeta<'_>) {
        update(&mut self.provider, meta.model_provider());
        update(&mut self.cwd, meta.cwd());
        self.meter.continues |= meta.forked_from_id().is_some() || meta.history_base().is_some();
    }

    fn settings(&mut self, settings: Option<Settings<'_>>, out: &mut Sink<'_>) {
        let Some(settings) = settings else { return };
        update(&mut self.model, settings.model());
        update(&mut self.provider, settings.model_provider_id());
        update(&mut self.tier, settings.service_tier());
        update(&mut self.cwd, settings.cwd());
        if out.header.cwd.is_none() {
            out.header.cwd.clone_from(&self.cwd);
        }
    }

    fn bare_message(&self, role: Role) -> Message {
        let Line { number, time, inherited, abandoned, .. } = self.line;
        let message = Message::new(role, format!("{}:{number}", self.prefix), time);
        Message { inherited, superseded: abandoned, ..message }
    }

    /// A message that starts at the line at hand.
    fn message(&mut self, role: Role, native_id: Option<Str<'_>>) -> Message {
        let mut message = self.bare_message(role);
        self.identify(&mut message, native_id);
        message.refs.extend(self.line.reference.take());
        message
    }

    fn identify(&mut self, message: &mut Message, native_id: Option<Str<'_>>) {
        let Line { origin, time, .. } = &mut self.line;
        message.origin_key = origin.take().or_else(|| origin_key(native_id.as_deref()?, *time));
        message.native_id = native_id.map(Cow::into_owned);
    }

    /// A message of the client's.
    fn notice(&mut self, parts: Vec<Part>, out: &mut Sink<'_>) -> Result<()> {
        let message = Message { parts, ..self.message(Role::System, None) };
        self.enqueue(message, out)
    }

    /// Emits a finished message, or keeps its place behind those that are held.
    fn enqueue(&mut self, message: Message, out: &mut Sink<'_>) -> Result<()> {
        if let Some(response) = &mut self.response {
            response.followers.push(message);
            Ok(())
        } else if self.prompts.is_empty() {
            self.emit(message, out)
        } else {
            self.wait_behind_prompts(message, out)
        }
    }

    fn flush(&mut self, out: &mut Sink<'_>) -> Result<()> {
        for message in self.response.take().into_iter().flat_map(Response::into_messages) {
            self.emit(message, out)?;
        }
        self.flush_prompts(out)
    }

    fn emit(&mut self, message: Message, out: &mut Sink<'_>) -> Result<()> {
        let stands = !message.superseded;
        let number = out.tracked(self.chat, message)?;
        self.standing.extend(stands.then_some(number));
        Ok(())
    }

    fn roll_back(&mut self, turns: u64, out: &mut Sink<'_>) -> Result<()> {
        self.end_turn(out)?;
        let kept = self.turns.len().saturating_sub(usize::try_from(turns).unwrap_or(usize::MAX));
        let Some(start) = self.turns.drain(kept..).next() else {
            return Ok(());
        };
        out.supersede(self.chat, self.standing.split_off(start))
    }
}

/// Most lines repeat the value, and then cost no allocation.
fn update(slot: &mut Option<String>, value: Option<Str<'_>>) {
    if let Some(value) = value.filter(|value| slot.as_deref() != Some(value)) {
        *slot = Some(value.into());
    }
}
