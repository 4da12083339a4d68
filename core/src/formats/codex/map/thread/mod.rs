//! The state of one thread while its lines go by.

mod calls;

use super::prompt::Block;
use super::response::{Response, Words};
use super::usage::Meter;
use crate::container::json::{Json, List, Str, Text};
use crate::formats::codex::{Event, Record, Said, SessionMeta, Settings, Turn, TurnItem};
use crate::formats::openai_responses::{self as responses, Content, Item};
use crate::formats::support::{ChatNo, MAIN, MessageNo, Sink, origin_key};
use crate::model::{
    Attachment, Detail, Message, MessageStatus, Part, Ref, Result, Role, Timestamp, Usage,
};
use calls::Calls;
use std::borrow::Cow;
use std::collections::HashMap;

/// Where a line stands among a thread's files.
#[derive(Clone, Copy, Default)]
pub(super) struct Spot {
    pub file: usize,
    pub ordinal: Option<u64>,
    pub offset: u64,
}

/// The line at hand.
#[derive(Default)]
struct Line {
    spot: Spot,
    number: u64,
    time: Option<Timestamp>,
    inherited: bool,
    reference: Option<Ref>,
}

/// A user item, or the event for one, that waits for its twin.
struct Pending {
    spot: Spot,
    message: Message,
    blocks: Option<Vec<Block>>,
    confirmed: Option<String>,
    mid_turn: bool,
}

pub(super) struct Thread<'a> {
    pub chat: ChatNo,
    /// A key for the line at hand, where its item has no id that would serve.
    pub origin: Option<String>,
    /// Call ids by the id or path of the thread that they started.
    spawns: &'a mut HashMap<String, String>,
    /// Starts the ids of this file's messages.
    prefix: String,
    line: Line,
    model: Option<String>,
    provider: Option<String>,
    tier: Option<String>,
    cwd: Option<String>,
    meter: Meter,
    calls: Calls,
    pending: Option<Pending>,
    response: Option<Response>,
    /// Usage that came before its items.
    early_usage: Vec<Usage>,
    /// By `Words`: whether this thread stores such items, so that their events are mere twins.
    stores: [bool; 2],
    confirms_prompts: bool,
    emitted: Vec<(Spot, MessageNo)>,
    /// Where in `emitted` each turn that still stands begins.
    turns: Vec<usize>,
}

impl<'a> Thread<'a> {
    pub(super) fn new(chat: ChatNo, spawns: &'a mut HashMap<String, String>) -> Self {
        Self {
            chat,
            origin: None,
            spawns,
            prefix: String::new(),
            line: Line::default(),
            model: None,
            provider: None,
            tier: None,
            cwd: None,
            meter: Meter::default(),
            calls: Calls::default(),
            pending: None,
            response: None,
            early_usage: Vec::new(),
            stores: [false; 2],
            confirms_prompts: false,
            emitted: Vec::new(),
            turns: Vec::new(),
        }
    }

    pub(super) fn start_file(&mut self, rollout: &str, out: &mut Sink<'_>) -> Result<()> {
        self.end_turn(out)?;
        // The start of a version 7 UUID is a time, which siblings share.
        rollout
            .get(rollout.len().saturating_sub(8)..)
            .unwrap_or(rollout)
            .clone_into(&mut self.prefix);
        Ok(())
    }

    pub(super) fn meta(&mut self, meta: SessionMeta<'_>) {
        update(&mut self.provider, meta.model_provider());
        update(&mut self.cwd, meta.cwd());
    }

    /// Moves to the next line.
    pub(super) fn at(
        &mut self,
        spot: Spot,
        number: u64,
        time: Option<Timestamp>,
        inherited: bool,
        reference: Option<Ref>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        if inherited != self.line.inherited {
            self.end_turn(out)?;
        }
        self.line = Line { spot, number, time, inherited, reference };
        Ok(())
    }

    /// Supersedes the messages whose lines are not `live`.
    pub(super) fn finish(mut self, live: impl Fn(Spot) -> bool, out: &mut Sink<'_>) -> Result<()> {
        self.end_turn(out)?;
        let abandoned = self.emitted.iter().filter(|(spot, _)| !live(*spot));
        out.supersede(self.chat, abandoned.map(|(_, message)| *message).collect())
    }

    pub(super) fn record(&mut self, record: Record<'_>, out: &mut Sink<'_>) -> Result<()> {
        match record {
            Record::ResponseItem(line) => {
                return line.payload().map_or(Ok(()), |item| self.item(item, out));
            }
            Record::BareItem(item) => return self.item(item, out),
            Record::Event(line) => {
                return line.payload().map_or(Ok(()), |event| self.event(event, out));
            }
            Record::TurnContext(line) => self.settings(line.payload(), out),
            Record::UsageRecord(line) => {
                let usage = line.payload().and_then(|record| self.meter.record(record));
                self.pay(usage);
            }
            Record::Compacted(line) => {
                let summary = line.payload().and_then(|compacted| compacted.message());
                return self.notice(vec![Part::compaction(summary.map(Text::get))], out);
            }
            Record::Unknown(_) | Record::HistoryEntry(_) => drop(record.note_unknown()),
            Record::SessionMeta(_)
            | Record::Header(_)
            | Record::State(_)
            | Record::Bookkeeping(_) => {}
        }
        Ok(())
    }

    pub(super) fn item(&mut self, item: Item<'_>, out: &mut Sink<'_>) -> Result<()> {
        let (detail, id) = (out.cx.detail, item.json().peek::<Str<'_>>("id"));
        let join = |content: Option<Content<'_>>, separator, from| {
            content
                .filter(|_| detail >= from)
                .map(|content| content.join(separator))
                .unwrap_or_default()
        };
        match item {
            Item::Message(message) => match message.role().as_deref() {
                Some("user") => self.user_item(message, out)?,
                Some("assistant") => {
                    let parts = self.words(
                        Words::Text,
                        id,
                        join(message.content(), "", Detail::Text),
                        out,
                    )?;
                    parts.extend(message.content().into_iter().flat_map(Content::attachments));
                }
                role => {
                    let texts = message
                        .content()
                        .filter(|_| detail == Detail::Full)
                        .into_iter()
                        .flat_map(Content::texts);
                    self.notice(
                        texts.filter_map(|text| Part::context(text.get(), role)).collect(),
                        out,
                    )?;
                }
            },
            Item::Reasoning(reasoning) => {
                let texts = [reasoning.summary(), reasoning.content()]
                    .map(|it| join(it, "\n\n", Detail::Text));
                let [summary, content] = texts;
                let extra = if content == summary { None } else { Part::reasoning(content) };
                self.words(Words::Reasoning, id, summary, out)?.extend(extra);
            }
            Item::Call(call) | Item::WebSearch(call) => {
                self.call(call, matches!(item, Item::Call(_)), out)?
            }
            Item::Output(output) => self.output(output, out)?,
            Item::Image(image) => {
                self.item_response(id, out)?.message.parts.push(responses::map::image(image))
            }
            Item::AgentMessage(letter) => {
                self.flush(out)?;
                let mut message = self.message(Role::User, id);
                message.parts.extend(Part::context(
                    join(letter.content(), "", Detail::Full),
                    Some("agent_message"),
                ));
                self.emit(self.line.spot, message, out)?;
            }
            Item::Compaction(_) => self.notice(vec![Part::Compaction { summary: None }], out)?,
            Item::Bookkeeping(_) => {}
            Item::Unknown(json) => self.notice(vec![json.to_other(item.note_unknown())], out)?,
        }
        Ok(())
    }

    fn event(&mut self, event: Event<'_>, out: &mut Sink<'_>) -> Result<()> {
        match event {
            Event::TurnStarted(_) => {
                self.end_turn(out)?;
                self.meter.start_turn();
            }
            Event::TurnComplete(turn) => self.turn_ended(turn, MessageStatus::Complete, out)?,
            Event::TurnAborted(turn) => self.turn_ended(turn, MessageStatus::Cancelled, out)?,
            Event::Error(said) => self.failed(MessageStatus::Error, Some(said_text(said)), out)?,
            Event::UserMessage(said) => self.user_event(said, out)?,
            Event::AgentMessage(said) => self.stand_in(Words::Text, said, out)?,
            Event::AgentReasoning(said) => self.stand_in(Words::Reasoning, said, out)?,
            Event::TokenCount(count) => {
                let usage = self.meter.event(count);
                self.pay(usage);
            }
            Event::CommandEnd(end) | Event::PatchEnd(end) | Event::McpCallEnd(end) => {
                self.outcome(end, out)?
            }
            Event::Spawn(spawn) => self.spawn(spawn),
            Event::RolledBack(back) => self.roll_back(back.num_turns().unwrap_or(0), out)?,
            Event::Named(name) if self.chat == MAIN && !self.line.inherited => {
                update(&mut out.header.title, name.thread_name())
            }
            Event::SettingsApplied(applied) => self.settings(applied.thread_settings(), out),
            Event::ItemCompleted(completed) => match completed.item() {
                Some(TurnItem::UserMessage(said)) => self.user_event(said, out)?,
                Some(TurnItem::AgentMessage(said)) => self.stand_in(Words::Text, said, out)?,
                Some(TurnItem::Reasoning(said)) => self.stand_in(Words::Reasoning, said, out)?,
                Some(
                    TurnItem::Command(end) | TurnItem::FileChange(end) | TurnItem::ToolCall(end),
                ) => self.outcome(end, out)?,
                Some(TurnItem::Spawn(spawn)) => self.spawn(spawn),
                Some(item @ TurnItem::Unknown(_)) => drop(item.note_unknown()),
                Some(TurnItem::Status(_)) | None => {}
            },
            Event::Unknown(_) => drop(event.note_unknown()),
            Event::Named(_) | Event::Status(_) => {}
        }
        Ok(())
    }

    fn settings(&mut self, settings: Option<Settings<'_>>, out: &mut Sink<'_>) {
        let Some(settings) = settings else { return };
        update(&mut self.model, settings.model());
        update(&mut self.provider, settings.model_provider_id());
        update(&mut self.tier, settings.service_tier());
        update(&mut self.cwd, settings.cwd());
        out.header.cwd = out.header.cwd.take().or_else(|| self.cwd.clone());
    }

    fn message(&mut self, role: Role, native_id: Option<Str<'_>>) -> Message {
        let Line { number, time, inherited, .. } = self.line;
        let mut message = Message::new(role, format!("{}:{number}", self.prefix), time);
        message.origin_key = self.origin.take().or_else(|| origin_key(native_id.as_deref()?, time));
        (message.native_id, message.inherited) = (native_id.map(Cow::into_owned), inherited);
        message.refs.extend(self.line.reference.take());
        message
    }

    fn emit(&mut self, spot: Spot, message: Message, out: &mut Sink<'_>) -> Result<()> {
        self.emitted.push((spot, out.tracked(self.chat, message)?));
        Ok(())
    }

    /// Emits a message of the client's. It waits behind a response that may yet get its usage.
    fn notice(&mut self, parts: Vec<Part>, out: &mut Sink<'_>) -> Result<()> {
        let message = Message { parts, ..self.message(Role::System, None) };
        self.behind_response(message, out)
    }

    fn behind_response(&mut self, message: Message, out: &mut Sink<'_>) -> Result<()> {
        self.flush_prompt(false, out)?;
        match &mut self.response {
            Some(response) => response.outputs.push((self.line.spot, message)),
            None => self.emit(self.line.spot, message, out)?,
        }
        Ok(())
    }

    fn flush(&mut self, out: &mut Sink<'_>) -> Result<()> {
        let mut messages = self.response.take().into_iter().flat_map(Response::into_messages);
        messages.try_for_each(|(spot, message)| self.emit(spot, message, out))?;
        self.flush_prompt(false, out)
    }

    /// Also emits usage that no items followed, such as a compaction's.
    fn end_turn(&mut self, out: &mut Sink<'_>) -> Result<()> {
        self.flush(out)?;
        if self.early_usage.is_empty() {
            return Ok(());
        }
        let Line { number, time, inherited, spot, .. } = self.line;
        let message = Message::new(Role::System, format!("{}:{number}:usage", self.prefix), time);
        let usage = std::mem::take(&mut self.early_usage);
        self.emit(spot, Message { usage, inherited, ..message }, out)
    }

    fn user_item(&mut self, item: responses::Message<'_>, out: &mut Sink<'_>) -> Result<()> {
        let blocks: Vec<_> = item
            .content()
            .into_iter()
            .flat_map(Content::texts)
            .map(|text| Block(text.get().into()))
            .collect();
        if let Some(cwd) = blocks.iter().find_map(Block::cwd).filter(|_| self.cwd.is_none()) {
            self.cwd = Some(cwd.to_owned());
            out.header.cwd.get_or_insert_with(|| cwd.to_owned());
        }
        let mut message = self.message(Role::User, item.id());
        message.parts.extend(
            item.content()
                .filter(|_| out.wants(Detail::Full))
                .into_iter()
                .flat_map(Content::attachments),
        );
        let typed = blocks.iter().any(|block| block.injected().is_none()) || blocks.is_empty();
        let is_event = |pending: &Pending| pending.blocks.is_none();
        if !typed && self.pending.as_ref().is_some_and(is_event) {
            // The event came first, and this is not yet its item.
            blocks.iter().for_each(|block| block.push_parts(None, false, &mut message.parts));
            return self.emit(self.line.spot, message, out);
        }
        let confirmed =
            self.pending.take_if(|pending| is_event(pending)).and_then(|event| event.confirmed);
        let mid_turn = self.response.as_ref().is_some_and(|response| !response.outputs.is_empty());
        self.flush_prompt(true, out)?;
        self.end_turn(out)?;
        let complete = confirmed.is_some();
        self.pending = Some(Pending {
            spot: self.line.spot,
            message,
            blocks: Some(blocks),
            confirmed,
            mid_turn,
        });
        if complete { self.flush_prompt(false, out) } else { Ok(()) }
    }

    fn user_event(&mut self, said: Said<'_>, out: &mut Sink<'_>) -> Result<()> {
        self.confirms_prompts = true;
        let text = said_text(said);
        let is_its_item = |pending: &&mut Pending| {
            let fits = |block: &Block| block.injected().is_none() || block.0.trim() == text.trim();
            pending.blocks.as_ref().is_some_and(|blocks| text.is_empty() || blocks.iter().any(fits))
        };
        if let Some(pending) = self.pending.as_mut().filter(is_its_item) {
            pending.confirmed = Some(text);
            return self.flush_prompt(false, out);
        }
        self.end_turn(out)?;
        let mut message = self.message(Role::User, None);
        let image = |path: Str<'_>| {
            Part::Attachment(Attachment { uri: Some(path.into()), ..Attachment::default() })
        };
        message.parts.extend(List::each(said.local_images()).map(image));
        self.pending = Some(Pending {
            spot: self.line.spot,
            message,
            blocks: None,
            confirmed: Some(text),
            mid_turn: false,
        });
        Ok(())
    }

    /// `overtaken`: another user item follows directly.
    fn flush_prompt(&mut self, overtaken: bool, out: &mut Sink<'_>) -> Result<()> {
        let Some(Pending { spot, mut message, blocks, confirmed, mid_turn }) = self.pending.take()
        else {
            return Ok(());
        };
        let doubted = confirmed.is_none() && self.confirms_prompts && (mid_turn || overtaken);
        let blocks = blocks.unwrap_or_else(|| confirmed.iter().cloned().map(Block).collect());
        let attachments = std::mem::take(&mut message.parts);
        blocks
            .iter()
            .for_each(|block| block.push_parts(confirmed.as_deref(), doubted, &mut message.parts));
        let is_context =
            message.parts.iter().all(|part| part.as_text().is_none()) && confirmed.is_none();
        if !is_context {
            self.turns.push(self.emitted.len());
        }
        message.parts.extend(attachments);
        self.emit(spot, message, out)
    }

    /// The open response, or a new one if the last has ended.
    fn response(&mut self, id: Option<Str<'_>>, out: &mut Sink<'_>) -> Result<&mut Response> {
        let response = match self.response.take_if(|response| !response.is_closed()) {
            Some(mut response) => {
                response.message.refs.extend(self.line.reference.take());
                response
            }
            None => {
                self.flush(out)?;
                let mut message = self.message(Role::Assistant, id);
                (message.model, message.usage) =
                    (self.model.clone(), std::mem::take(&mut self.early_usage));
                Response::new(self.line.spot, message)
            }
        };
        Ok(self.response.insert(response))
    }

    fn item_response(&mut self, id: Option<Str<'_>>, out: &mut Sink<'_>) -> Result<&mut Response> {
        let response = self.response(id, out)?;
        response.has_items = true;
        Ok(response)
    }

    fn words(
        &mut self,
        kind: Words,
        id: Option<Str<'_>>,
        text: String,
        out: &mut Sink<'_>,
    ) -> Result<&mut Vec<Part>> {
        self.stores[kind as usize] = true;
        let response = self.item_response(id, out)?;
        response.stand_ins[kind as usize].clear();
        response.message.parts.extend(kind.part(text));
        Ok(&mut response.message.parts)
    }

    fn stand_in(&mut self, kind: Words, said: Said<'_>, out: &mut Sink<'_>) -> Result<()> {
        if !self.stores[kind as usize] {
            let response = self.response(said.json().peek("id"), out)?;
            response.stand_ins[kind as usize].extend(kind.part(said_text(said)));
        }
        Ok(())
    }

    fn pay(&mut self, usage: Option<Usage>) {
        let Some(mut usage) = usage else { return };
        usage.model = usage.model.or_else(|| self.model.clone());
        (usage.provider, usage.service_tier) = (self.provider.clone(), self.tier.clone());
        match self.response.as_mut().filter(|response| response.message.usage.is_empty()) {
            Some(response) => {
                response.message.usage.push(usage);
                response.paid = response.has_items;
            }
            None => self.early_usage.push(usage),
        }
    }

    fn turn_ended(
        &mut self,
        turn: Turn<'_>,
        status: MessageStatus,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        if let Some(response) = &mut self.response {
            (response.message.status, response.message.duration_ms) =
                (response.message.status.or(Some(status)), turn.duration_ms());
        }
        let error = turn.error().map(|error| error.get("message").unwrap_or(error));
        if error.is_some() {
            self.failed(
                MessageStatus::Error,
                error.and_then(Json::as_str).map(Cow::into_owned),
                out,
            )?;
        } else if status == MessageStatus::Cancelled {
            self.failed(status, None, out)?;
        }
        self.end_turn(out)
    }

    /// Marks the response at hand, or leaves a notice if the model had not begun.
    fn failed(
        &mut self,
        status: MessageStatus,
        error: Option<String>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        if let Some(Response { message, .. }) = &mut self.response {
            (message.status, message.error) = (Some(status), error);
            return Ok(());
        }
        let message = Message { status: Some(status), error, ..self.message(Role::System, None) };
        self.behind_response(message, out)
    }

    fn roll_back(&mut self, turns: u64, out: &mut Sink<'_>) -> Result<()> {
        self.end_turn(out)?;
        let kept = self.turns.len().saturating_sub(usize::try_from(turns).unwrap_or(usize::MAX));
        let Some(start) = self.turns.drain(kept..).next() else { return Ok(()) };
        out.supersede(self.chat, self.emitted.drain(start..).map(|(_, message)| message).collect())
    }
}

fn update(slot: &mut Option<String>, value: Option<Str<'_>>) {
    if let Some(value) = value.filter(|value| slot.as_deref() != Some(value)) {
        *slot = Some(value.into());
    }
}

fn said_text(said: Said<'_>) -> String {
    let plain = said.message().or(said.text()).map(|text| text.get().into());
    let summary =
        || List::each(said.summary_text()).map(Text::get).collect::<Vec<_>>().join("\n\n");
    plain.or_else(|| Some(said.content()?.join(""))).unwrap_or_else(summary)
}
