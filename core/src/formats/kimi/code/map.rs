//! Kimi Code's records as messages. Each step of the loop is one response.

use super::header::{header, indexed_cwd};
use super::schema::{self, Envelope, Failure, LoopEvent, Origin, Record, State, Summary};
use crate::container::Input;
use crate::container::json::{Json, List, Owned};
use crate::formats::kimi::Content;
use crate::formats::kimi::content::{self, Outcome};
use crate::formats::kimi::map::Logs;
use crate::formats::support::{Children, MAIN, Resumable, Sink, Thread, origin_key};
use crate::model::{
    ChatKind, ChatParent, Detail, Message, MessageStatus, Part, RawJson, Result, Role, Usage,
};
use std::collections::{HashMap, HashSet};

pub(in crate::formats::kimi) fn session(logs: &Logs<'_>, out: &mut Sink<'_>) -> Result<()> {
    let state = logs.folder.map(|folder| out.document::<State>(&folder.join("state.json")));
    let state = state.transpose()?.flatten();
    let state = state.as_ref().map(Owned::get);
    let is_migrated = logs.folder.zip(state).is_some_and(|(it, state)| header(it, state, out));
    if out.header.cwd.is_none() {
        out.header.cwd = logs.folder.and_then(|folder| indexed_cwd(folder, &out.header.id, out.cx));
    }
    let agents = state.and_then(|state| state.agents()).into_iter().flat_map(|all| all.iter());
    let agents: HashMap<_, _> = agents.collect();
    let agent = |id: &str| agents.get(id).copied();
    let logged: HashSet<_> = logs.inputs.iter().filter_map(|(_, id)| *id).collect();
    let (children, chats) = logs.start_chats(out, |_, _, chat| {
        let parent = agent(&chat.id).and_then(|it| it.parent_agent_id());
        let parent = parent.filter(|id| logged.contains(&**id));
        chat.parent = parent.map(|id| ChatParent { chat_id: id.into(), ..ChatParent::default() });
        if agent(&chat.id).and_then(|it| it.kind()).is_some_and(|kind| kind == "independent") {
            chat.kind = ChatKind::Peer;
        }
        Ok(())
    })?;
    for ((input, id), chat) in logs.inputs.iter().zip(chats) {
        let may_be_fork = state.is_none_or(|state| state.forked_from().is_some());
        let mut mapper = Mapper {
            thread: Thread::new(chat),
            children: children.traced(),
            name: id.unwrap_or("main").to_owned(),
            copied: if may_be_fork { last_fork(input, out)? } else { 0 },
            is_migrated,
            is_seed: id.and_then(agent).is_some_and(|it| it.forked_from().is_some()),
            number: 0,
            request: (None, None),
            prompts: Vec::new(),
        };
        if chat == MAIN && mapper.copied > 0 {
            out.header.forked_from.get_or_insert_default();
        }
        let given = (mapper.copied, is_migrated, mapper.is_seed);
        let outcome =
            out.log::<Record, _>(input, given, &mut mapper, |mapper, out, record, number| {
                mapper.number = number;
                mapper.record(out, record)
            });
        mapper.thread.flush(out)?;
        if chat == MAIN { outcome } else { out.tolerate(outcome).map(drop) }?;
    }
    out.report(state.map(|state| state.json().take_notes()).unwrap_or_default());
    Ok(())
}

/// The number of the last `forked` record, or 0.
fn last_fork(input: &Input, out: &mut Sink<'_>) -> Result<u64> {
    out.glance::<Record, _>(input, |last, record, number| {
        if let Record::Forked(_) = record {
            *last = number;
        }
    })
}

#[derive(Clone)]
struct Mapper {
    thread: Thread,
    children: Children,
    name: String,
    /// Records before this number come from another session.
    copied: u64,
    is_migrated: bool,
    /// A forked agent starts with a copy of another's context.
    is_seed: bool,
    number: u64,
    /// The model and provider of the last request.
    request: (Option<String>, Option<String>),
    /// Where the prompts stand that can be undone.
    prompts: Vec<usize>,
}

impl Resumable for Mapper {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.children.carry_over(&fresh.children)
    }
}

impl Mapper {
    fn message(&self, out: &Sink<'_>, role: Role, json: Json<'_>) -> Message {
        let time = Envelope::from(json).time();
        Message {
            inherited: self.number < self.copied
                || self.is_seed
                || self.is_migrated && time.is_none(),
            refs: out.reference(json).into_iter().collect(),
            ..Message::new(role, format!("{}-{}", self.name, self.number), time)
        }
    }

    fn record(&mut self, out: &mut Sink<'_>, record: Record<'_>) -> Result<()> {
        let json = record.json();
        match record {
            Record::Metadata(it) if self.thread.chat == MAIN => {
                out.header.created_at = out.header.created_at.or(it.created_at());
            }
            Record::Prompt(_) => self.is_seed = false,
            Record::Message(it) => it.message().map_or(Ok(()), |it| self.whole(out, it, json))?,
            Record::Loop(it) => it.event().map_or(Ok(()), |it| self.event(out, it, json))?,
            Record::Usage(it) => self.usage(out, it)?,
            Record::Request(it) => {
                self.request = (it.model().map(Into::into), it.provider().map(Into::into));
                if it.kind().is_some_and(|kind| kind == "compaction") {
                    self.thread.flush(out)?;
                } else if let Some(reply) = &mut self.thread.reply {
                    reply.model.clone_from(&self.request.0);
                }
            }
            Record::Config(it) => {
                if out.header.cwd.is_none() {
                    out.header.cwd = it.cwd().or_else(|| it.environment()?.cwd()).map(Into::into);
                }
                if let Some(name) = it.profile_name().filter(|_| self.thread.chat != MAIN) {
                    out.chat_mut(self.thread.chat).agent_name = Some(name.into());
                }
            }
            Record::Compaction(it) => {
                let summary =
                    it.summary().filter(|_| out.wants(Detail::Full)).and_then(|it| match it {
                        Summary::Text(text) => Some(text.get().into_owned()),
                        Summary::Message(message) => Some(message.content()?.texts().collect()),
                    });
                let parts = vec![Part::compaction(summary)];
                self.prompts.clear();
                self.thread
                    .push(out, Message { parts, ..self.message(out, Role::System, json) })?;
            }
            Record::Undo(it) => {
                let count = it.count().unwrap_or(0).try_into().unwrap_or(usize::MAX);
                let first = self.prompts.drain(self.prompts.len().saturating_sub(count)..).next();
                first.map_or(Ok(()), |position| self.thread.rewind(out, position))?;
            }
            Record::Clear(_) => self.prompts.clear(),
            Record::Forked(_) => self.thread.flush(out)?,
            Record::TurnEnd(it) => {
                if let Some(reply) = &mut self.thread.reply {
                    reply.duration_ms = it.duration_ms();
                    reply.error = it.error().and_then(|error| match error {
                        Failure::Text(text) => Some(text.get().into()),
                        Failure::Details(details) => details.message().map(Into::into),
                    });
                    reply.status = match it.reason().as_deref() {
                        Some("cancelled") => Some(MessageStatus::Cancelled),
                        Some("failed" | "blocked") => Some(MessageStatus::Error),
                        _ => reply.status,
                    };
                }
                self.thread.flush(out)?;
            }
            Record::TurnCancel(it) => {
                let is_active = it.target().is_none_or(|target| target != "queued");
                if let Some(reply) = self.thread.reply.as_mut().filter(|_| is_active) {
                    reply.status.get_or_insert(MessageStatus::Cancelled);
                }
            }
            Record::Spawned(it) => {
                if let Some(child) = it.subagent_id().and_then(|id| self.children.get(&id)) {
                    out.chat_mut(child).title = it.description().map(Into::into);
                    self.thread.spawned(child, &it.parent_tool_call_id().unwrap_or_default());
                }
            }
            Record::Metadata(_) | Record::State(_) => {}
            Record::Unknown(_) => drop(record.note_unknown()),
        }
        Ok(())
    }

    fn event(&mut self, out: &mut Sink<'_>, event: LoopEvent<'_>, json: Json<'_>) -> Result<()> {
        let (detail, step) = (
            out.cx.detail,
            match event {
                LoopEvent::StepBegin(it) | LoopEvent::StepEnd(it) => it.uuid(),
                LoopEvent::Part(it) => it.step_uuid(),
                LoopEvent::Call(it) => it.step_uuid(),
                LoopEvent::Result(it) => {
                    let result = it.result();
                    let outcome = Outcome {
                        call_id: it.tool_call_id().unwrap_or_default(),
                        output: result.and_then(|it| it.output()),
                        remark: result.and_then(|it| it.message()),
                        failed: result.and_then(|it| it.is_error()),
                        duration_ms: result.and_then(|it| it.duration_ms()),
                    };
                    outcome.link(&self.children, &mut self.thread);
                    let parts = outcome.parts(out.cx.detail);
                    return self
                        .thread
                        .push(out, Message { parts, ..self.message(out, Role::Tool, json) });
                }
                LoopEvent::Unknown(_) => {
                    event.note_unknown();
                    return Ok(());
                }
            },
        );
        let is_open =
            |it: &&mut Message| step.is_none() || it.native_id.as_deref() == step.as_deref();
        match (event, self.thread.reply.as_mut().filter(is_open)) {
            (LoopEvent::StepEnd(it), reply) => {
                if let Some(reply) = reply {
                    reply.status = Some(match it.finish_reason().as_deref() {
                        Some("interrupted") => MessageStatus::Cancelled,
                        Some("error") => MessageStatus::Error,
                        _ => MessageStatus::Complete,
                    });
                    reply.refs.extend(out.reference(json));
                }
            }
            (LoopEvent::StepBegin(_), _) | (_, None) => {
                self.thread.flush(out)?;
                self.is_seed = false;
                let mut reply = self.message(out, Role::Assistant, json);
                reply.origin_key = step.as_ref().and_then(|id| origin_key(id, reply.timestamp));
                reply.native_id = step.map(Into::into);
                self.thread.reply = Some(reply);
            }
            (_, Some(reply)) => reply.refs.extend(out.reference(json)),
        }
        let part = match event {
            LoopEvent::Part(it) => it.part().and_then(|block| content::part(block, detail)),
            LoopEvent::Call(it) => {
                let [id, name] = [it.tool_call_id(), it.name()].map(Option::unwrap_or_default);
                let input = || it.args().map_or_else(RawJson::null, Json::to_arguments);
                content::call(&id, &name, detail, input)
            }
            _ => None,
        };
        part.into_iter().for_each(|part| self.thread.append(part));
        Ok(())
    }

    fn usage(&mut self, out: &mut Sink<'_>, record: schema::UsageRecord<'_>) -> Result<()> {
        let Some(it) = record.usage() else { return Ok(()) };
        let counts =
            [it.input_other(), it.input_cache_read(), it.input_cache_creation(), it.output()];
        let (model, provider) = self.request.clone();
        let model = model.or_else(|| record.model().map(Into::into));
        let usage = Usage { model, provider, ..content::usage(counts) };
        let is_errand = record.usage_scope().is_some_and(|scope| scope == "session");
        let Some(reply) = self.thread.reply.as_mut().filter(|_| !is_errand) else {
            let message = self.message(out, Role::System, record.json());
            return self.thread.push(out, Message { usage: vec![usage], ..message });
        };
        reply.model.clone_from(&usage.model);
        reply.usage.push(usage);
        reply.refs.extend(out.reference(record.json()));
        Ok(())
    }

    fn whole(&mut self, out: &mut Sink<'_>, it: schema::Message<'_>, json: Json<'_>) -> Result<()> {
        let mut message = self.message(out, content::role(it.role().as_deref()), json);
        message.native_id = it.id().map(Into::into);
        let origin = it.origin().filter(|_| message.role == Role::User);
        let is_prompt = if let Some((origin, content)) = origin.zip(it.content()) {
            if origin.variant().is_some_and(|it| it == "btw") && self.thread.chat != MAIN {
                out.chat_mut(self.thread.chat).kind = ChatKind::Side;
            }
            by_origin(origin, content, out.cx.detail, &mut message)
        } else {
            let (call_id, failed) = (it.tool_call_id().unwrap_or_default(), it.is_error());
            let outcome =
                Outcome { call_id, output: it.content(), remark: None, failed, duration_ms: None };
            content::whole(out, &mut message, &outcome, it.tool_calls());
            message.role == Role::User
        };
        if is_prompt {
            self.prompts.push(self.thread.position());
        } else if message.parts.iter().any(|part| matches!(part, Part::Compaction { .. })) {
            self.prompts.clear();
        }
        self.thread.push(out, message)
    }
}

/// Fills in a user message. True if an undo counts it.
fn by_origin(origin: Origin<'_>, content: Content<'_>, detail: Detail, into: &mut Message) -> bool {
    let (kind, parts) = (origin.kind(), &mut into.parts);
    let text = || (detail == Detail::Full).then(|| content.texts().collect::<String>());
    let is_task = origin.name().is_some_and(|name| name == "subagent");
    let command = match kind.as_deref() {
        Some("compaction_summary") => {
            into.role = Role::System;
            parts.push(Part::compaction(text()));
            return false;
        }
        kind if is_task || matches!(kind, None | Some("user")) => {
            content::prompt(
                content,
                origin.skill_activations().map_or(0, List::len),
                detail,
                parts,
            );
            return !is_task;
        }
        _ if origin.trigger().is_none_or(|trigger| trigger != "user-slash") => None,
        Some("plugin_command") => {
            Some([origin.plugin_id(), origin.command_name(), origin.command_args()])
        }
        _ => Some([Some("skill".into()), origin.skill_name(), origin.skill_args()]),
    };
    let typed = command.map(|words| words.map(Option::unwrap_or_default)).and_then(
        |[space, name, arguments]| Part::text(format!("/{space}:{name} {arguments}").trim_end()),
    );
    let is_typed = typed.is_some();
    parts.extend(typed);
    parts.extend(text().and_then(|text| Part::context(text, origin.variant().or(kind).as_deref())));
    parts.extend(content.extras(detail));
    is_typed
}
