//! Updates to messages, in one pass. Only the message at hand is held.

use super::sent::{self, Places, Sent};
use super::tools::{self, Calls};
use super::usage::Counted;
use super::{Log, Spawn, Spawns, prompt};
use crate::container::json::Text;
use crate::container::{Input, hash};
use crate::formats::grok::{Chunk, Meta, Record, Subagent, ToolCall, TurnCompleted, Update};
use crate::formats::support::{MAIN, MessageNo, Resumable, Sink, is_uuid};
use crate::model::{
    ChatParent, Detail, Fork, Message, MessageStatus, Part, Ref, Result, Role, Timestamp,
};

pub(super) fn read(log: &Log<'_>, spawns: &mut Spawns, out: &mut Sink<'_>) -> Result<()> {
    let (context, sent) = Places::of(log.folder, out)?;
    let (context, forked_at) = (context.as_ref(), log.summary.and_then(|it| it.forked_at()));
    let mut state = State { sent, spawns: std::mem::take(spawns).traced(), ..State::default() };
    let given = (forked_at, log.summary.is_some(), log.is_billed);
    let outcome =
        out.log::<Record, _>(log.input, given, &mut state, |state, out, record, number| {
            let notification = record.params().unwrap_or(record.bare());
            let Some(update) = notification.update() else {
                record.json().note_unknown("line", "method");
                return Ok(());
            };
            let meta = notification.meta();
            let (event, made) =
                (meta.and_then(|it| it.event_id()), meta.and_then(|it| it.agent_timestamp_ms()));
            // A fork's copy of a line keeps the event's id, which starts with that of its session.
            let maker = event.as_deref().and_then(|id| id.rsplit_once('-')?.0.get(..36));
            let maker = maker.filter(|id| is_uuid(id));
            let is_copy = maker.map(|id| !log.id.starts_with(id));
            let is_copy = is_copy.or(made.zip(forked_at).map(|(made, forked)| made < forked));
            state.is_own |= is_copy == Some(false);
            let inherited = !state.is_own && is_copy.unwrap_or(state.at.inherited);
            if let Some(parent) =
                maker.filter(|_| inherited && log.chat == MAIN && log.summary.is_none())
            {
                out.header.forked_from = Some(Fork::of(&out.header.agent, parent));
            }
            state.at = At {
                number,
                time: made.or_else(|| record.timestamp()),
                origin: event.zip(made).map(|(id, made)| format!("{id}@{}", made.as_millis())),
                stream: meta.and_then(|it| it.stream_start_ms()),
                reference: out.reference(record.json()),
                inherited,
            };
            Updates { log, context, state, out }.update(update)
        });
    *spawns = std::mem::take(&mut state.spawns);
    outcome?;
    Updates { log, context, state: &mut state, out }.flush()
}

/// The line at hand.
#[derive(Clone, Default)]
struct At {
    number: u64,
    time: Option<Timestamp>,
    origin: Option<String>,
    stream: Option<Timestamp>,
    reference: Option<Ref>,
    inherited: bool,
}

#[derive(Clone, Default)]
struct State {
    at: At,
    /// Whether a fork's copy has ended.
    is_own: bool,
    held: Option<Message>,
    /// Of the held message: its number if it is a prompt, its model call if it is a response.
    prompt_index: Option<u64>,
    stream: Option<Timestamp>,
    /// The messages that stand, and where each prompt that a rewind counts begins among them.
    live: Vec<MessageNo>,
    prompts: Vec<usize>,
    has_indexes: bool,
    model: Option<String>,
    error: Option<String>,
    /// Whether nothing has been said since a compaction, which two updates tell of.
    is_compacted: bool,
    /// The subagents of this turn, and whether each has finished.
    children: Vec<(u64, bool)>,
    calls: Calls,
    counted: Counted,
    sent: Places,
    spawns: Spawns,
}

impl Resumable for State {
    fn is_revised(&self) -> bool {
        true
    }

    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.sent.carry_over(&fresh.sent) && self.spawns.carry_over(&fresh.spawns)
    }
}

struct Updates<'a, 'b> {
    log: &'a Log<'a>,
    context: Option<&'a Input>,
    state: &'a mut State,
    out: &'a mut Sink<'b>,
}

impl Updates<'_, '_> {
    fn flush(&mut self) -> Result<()> {
        let state = &mut *self.state;
        let Some(mut message) = state.held.take() else { return Ok(()) };
        message.parts.retain(|part| match part {
            Part::Text { text } | Part::Reasoning { text } | Part::Context { text, .. } => {
                !text.trim_start().is_empty()
            }
            _ => true,
        });
        if let Some(index) = state.prompt_index.take() {
            Sent(self.context, &mut state.sent).add_context(index, &mut message.parts);
        }
        state.live.push(self.out.tracked(self.log.chat, message)?);
        Ok(())
    }

    fn holds(&self, role: Role) -> bool {
        let State { held, at, .. } = &*self.state;
        held.as_ref().is_some_and(|held| held.role == role && held.inherited == at.inherited)
    }

    /// The message that this line adds to: the held one if it `goes_on`, else a new one.
    fn message(&mut self, role: Role, goes_on: bool) -> Result<&mut Message> {
        if !(goes_on && self.holds(role)) {
            self.flush()?;
        }
        let State { held, at, model, is_compacted, .. } = &mut *self.state;
        *is_compacted &= role == Role::System;
        let message = held.get_or_insert_with(|| Message {
            origin_key: at.origin.clone(),
            inherited: at.inherited,
            model: model.clone().filter(|_| role == Role::Assistant),
            ..Message::new(role, self.log.message_id(at.number), at.time)
        });
        message.refs.extend(at.reference.take());
        Ok(message)
    }

    fn response(&mut self) -> Result<&mut Message> {
        let State { stream, at, .. } = &mut *self.state;
        let goes_on = stream.zip(at.stream).is_none_or(|(held, new)| held == new);
        *stream = at.stream;
        self.message(Role::Assistant, goes_on)
    }

    fn update(&mut self, update: Update<'_>) -> Result<()> {
        match update {
            Update::UserChunk(chunk) => self.user(chunk)?,
            Update::AgentChunk(chunk) => self.agent(chunk, Part::Text { text: String::new() })?,
            Update::ThoughtChunk(chunk) => {
                self.agent(chunk, Part::Reasoning { text: String::new() })?
            }
            Update::ToolCall(call) | Update::ToolCallUpdate(call) if tools::is_by_person(call) => {
                if let Some(output) = tools::command_output(call) {
                    let output = self.out.wants(Detail::Full).then(|| output.get());
                    let part = output.and_then(|it| Part::context(it, Some("bash_output")));
                    self.message(Role::User, true)?.parts.extend(part);
                    self.flush()?;
                }
            }
            Update::ToolCall(call) => {
                if !self.state.calls.is_open(call) {
                    let part = self.state.calls.call(call, self.state.at.time, self.out.cx.detail);
                    self.response()?.parts.extend(part);
                }
                self.progress(call)?;
            }
            Update::ToolCallUpdate(call) => self.progress(call)?,
            Update::TurnCompleted(turn) => self.end_turn(turn)?,
            Update::Rewind(rewind) => {
                self.flush()?;
                let State { prompts, live, .. } = &mut *self.state;
                let target = rewind.target_prompt_index().and_then(|it| usize::try_from(it).ok());
                if let Some((target, start)) = target.and_then(|it| Some((it, *prompts.get(it)?))) {
                    prompts.truncate(target);
                    self.out.supersede(self.log.chat, live.split_off(start))?;
                }
            }
            Update::Compaction(update) => {
                let part = sent::compaction(update, self.log.folder, self.out)?;
                let again = std::mem::replace(&mut self.state.is_compacted, true);
                let parts = &mut self.message(Role::System, again)?.parts;
                // The checkpoint has the whole summary, and the other update its start.
                let length = |part: &Part| match part {
                    Part::Compaction { summary } => summary.as_ref().map(String::len),
                    _ => None,
                };
                *parts = parts.drain(..).chain([part]).max_by_key(length).into_iter().collect();
            }
            Update::SubagentSpawned(child) => self.spawn(child)?,
            Update::SubagentFinished(child) => {
                let id = child_key(child);
                self.state.children.iter_mut().for_each(|it| it.1 |= it.0 == id);
            }
            Update::ModelChanged(change) => {
                self.state.model = change.model_id().or(change.new_model_id()).map(String::from);
            }
            Update::Retry(retry) => {
                self.state.error = retry.message().or(retry.reason()).map(String::from);
            }
            Update::State(_) => {}
            Update::Unknown(_) => drop(update.note_unknown()),
        }
        Ok(())
    }

    fn user(&mut self, chunk: Chunk<'_>) -> Result<()> {
        let (meta, block) = (Meta::from(chunk.meta().unwrap_or(chunk.json())), chunk.content());
        let (index, is_host) = (meta.prompt_index(), meta.host_turn() == Some(true));
        let is_interjection = index.is_none()
            && block.and_then(|it| it.text()).is_some_and(|it| prompt::is_wrapped(&it.get()));
        let goes_on =
            self.holds(Role::User) && self.state.prompt_index == index && !is_interjection;
        let hidden = (meta.hide_from_scrollback() == Some(true)).then_some("hidden");
        let (injected, detail) = (is_host.then_some("host_turn").or(hidden), self.out.cx.detail);
        let parts = &mut self.message(Role::User, goes_on)?.parts;
        block.into_iter().for_each(|block| prompt::block(block, injected, detail, parts));
        let state = &mut *self.state;
        state.prompt_index = index;
        state.model = meta.model_id().map(String::from).or(state.model.take());
        state.has_indexes |= index.is_some();
        if !goes_on && !is_host && (index.is_some() || !state.has_indexes) {
            state.prompts.push(state.live.len());
        }
        Ok(())
    }

    /// Adds a piece to the last part, or to `empty` if that is of another kind.
    fn agent(&mut self, chunk: Chunk<'_>, mut empty: Part) -> Result<()> {
        let block = chunk.content().filter(|_| self.out.wants(Detail::Text));
        let message = if chunk.meta().and_then(|it| Meta::from(it).host_turn()) == Some(true) {
            empty = Part::Context { text: String::new(), label: Some("host_turn".to_owned()) };
            self.message(Role::System, false)?
        } else {
            self.response()?
        };
        let (Some(block), parts) = (block, &mut message.parts) else { return Ok(()) };
        let Some(piece) = block.text().map(Text::get) else {
            parts.push(Part::Attachment(block.to_attachment()));
            return Ok(());
        };
        if parts.last().map(std::mem::discriminant) != Some(std::mem::discriminant(&empty)) {
            parts.push(empty);
        }
        if let Some(Part::Text { text } | Part::Reasoning { text } | Part::Context { text, .. }) =
            parts.last_mut()
        {
            text.push_str(&piece);
        }
        Ok(())
    }

    fn progress(&mut self, call: ToolCall<'_>) -> Result<()> {
        let State { calls, at, sent, .. } = &mut *self.state;
        if let Some(parts) =
            calls.update(call, at.time, Sent(self.context, sent), self.out.cx.detail)
        {
            self.message(Role::Tool, false)?.parts = parts;
        }
        Ok(())
    }

    /// The update does not name the call, but both have the description.
    fn spawn(&mut self, child: Subagent<'_>) -> Result<()> {
        self.flush()?;
        let (title, calls) =
            (child.description().map(String::from), &mut self.state.calls.spawning);
        let call = calls.iter().position(|call| call.1 == title).map(|at| calls.remove(at).0);
        let parent = match call {
            None if self.log.chat != MAIN => {
                ChatParent { chat_id: self.log.id.to_owned(), ..ChatParent::default() }
            }
            call => self.out.spawned_by(call.as_deref()),
        };
        let kind = child.subagent_type().map(String::from);
        self.state.spawns.insert(
            child_key(child),
            Spawn { parent: Some(parent), title, kind, is_billed: false },
        );
        self.state.children.push((child_key(child), false));
        Ok(())
    }

    fn end_turn(&mut self, turn: TurnCompleted<'_>) -> Result<()> {
        let State { counted, children, calls, model, error, spawns, .. } = &mut *self.state;
        let stored = turn.usage();
        let is_whole = stored.is_some_and(|it| it.usage_is_incomplete() != Some(true));
        for (child, has_finished) in children.drain(..) {
            let is_billed = is_whole || (stored.is_some() && has_finished);
            spawns.update(child, Spawn::default, |spawn| spawn.is_billed = is_billed);
        }
        calls.spawning.clear();
        let prompt = turn.prompt_id().filter(|id| !id.is_empty());
        let usage = stored.filter(|_| !self.log.is_billed);
        let usage = usage
            .map(|it| counted.add(prompt.as_deref(), it, model.as_deref()))
            .unwrap_or_default();
        let status = turn.stop_reason().map(|reason| match &*reason {
            "cancelled" => MessageStatus::Cancelled,
            "error" | "rate_limit" => MessageStatus::Error,
            _ => MessageStatus::Complete,
        });
        let error = error.take().or_else(|| turn.agent_result().map(|it| it.get().into()));
        let role = if self.holds(Role::Assistant) { Role::Assistant } else { Role::System };
        if role == Role::Assistant
            || !usage.is_empty()
            || status.is_some_and(|it| it != MessageStatus::Complete)
        {
            let message = self.message(role, role == Role::Assistant)?;
            message.error = error.filter(|_| status == Some(MessageStatus::Error));
            (message.usage, message.status, message.duration_ms) =
                (usage, status, turn.elapsed_ms());
        }
        self.flush()
    }
}

fn child_key(child: Subagent<'_>) -> u64 {
    hash(&*child.child_session_id().or(child.subagent_id()).unwrap_or_default())
}
