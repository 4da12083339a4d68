//! The events of a `wire.jsonl` as messages. What stands between two `StepBegin` is one response.

use super::schema::{Answer, Aside, Event, Nested, Record, Status, Timed};
use crate::container::json::{Document, List, Text};
use crate::container::{Hashes, Input, hash, hash_json};
use crate::formats::kimi::content::{self, Outcome};
use crate::formats::support::{ChatNo, Children, MAIN, Resumable, Sink, Thread, paths};
use crate::model::{
    Chat, ChatKind, Detail, DiagnosticCode, FileEdit, Message, MessageStatus, Part, RawJson,
    Result, Role, Usage,
};
use std::collections::BTreeMap;

/// How the client asks a subagent for a longer answer.
const NUDGE: &str = "Your previous response was too brief.";
const DEEPEST: usize = 16;

/// `seed` stands for the session's first event, which a fork copies.
pub(super) fn read(
    input: &Input,
    agent: Agent,
    logged: &Children,
    seed: &mut Option<u64>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let given = (*seed, agent.model.clone(), hash(agent.summaries.join("\0")));
    let mut state = (agent, logged.traced(), *seed);
    let outcome =
        out.log::<Record, _>(input, given, &mut state, |state, out, record, _| match record {
            Record::Event(line) => {
                let (agent, logged, seed) = state;
                let seed = *seed.get_or_insert_with(|| hash_json(line.json()));
                let at = At { line, seed, logged, depth: 0 };
                line.message().map_or(Ok(()), |event| agent.event(out, event, at))
            }
            Record::Metadata(_) => Ok(()),
            Record::Unknown(_) => {
                record.note_unknown();
                Ok(())
            }
        });
    *seed = state.2;
    state.0.finish(out).and(outcome)
}

impl Resumable for (Agent, Children, Option<u64>) {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.1.carry_over(&fresh.1)
    }
}

/// Where an event stands.
#[derive(Clone, Copy)]
struct At<'a> {
    line: Timed<'a>,
    seed: u64,
    /// The subagents that have a log of their own.
    logged: &'a Children,
    depth: usize,
}

#[derive(Clone)]
pub(super) struct Agent {
    thread: Thread,
    name: String,
    /// Whether `name` is the client's id for a subagent.
    has_id: bool,
    pub model: Option<String>,
    /// Of the compactions to come, the first last.
    pub summaries: Vec<String>,
    messages: u64,
    /// The id, name and arguments of a call that may go on.
    call: Option<[String; 3]>,
    billed: Hashes,
    /// Subagents without a log, and questions on the side.
    nested: BTreeMap<String, Agent>,
}

impl Agent {
    pub(super) fn new(chat: ChatNo, name: &str, has_id: bool) -> Self {
        Self {
            thread: Thread::new(chat),
            name: name.to_owned(),
            has_id,
            model: None,
            summaries: Vec::new(),
            messages: 0,
            call: None,
            billed: Hashes::default(),
            nested: BTreeMap::new(),
        }
    }

    fn message(&mut self, out: &Sink<'_>, role: Role, at: At<'_>) -> Message {
        self.messages += 1;
        let (id, time) = (format!("{}-{}", self.name, self.messages), at.line.timestamp());
        // A fork has only the parent's copy of a subagent's events, whose times differ.
        let stamp = time.filter(|_| !self.has_id).map_or(0, |time| time.as_millis());
        Message {
            origin_key: Some(format!("{:016x}/{id}@{stamp}", at.seed)),
            refs: out.reference(at.line.json()).into_iter().collect(),
            ..Message::new(role, id, time)
        }
    }

    fn reply(&mut self, out: &Sink<'_>, at: At<'_>) -> &mut Message {
        let reply = match self.thread.reply.take() {
            Some(mut reply) => {
                reply.refs.extend(out.reference(at.line.json()));
                reply
            }
            None => Message { model: self.model.clone(), ..self.message(out, Role::Assistant, at) },
        };
        self.thread.reply.insert(reply)
    }

    fn end_call(&mut self, detail: Detail) {
        let Some([id, name, arguments]) = self.call.take() else { return };
        let input = || match Document::parse(arguments.as_str().into()) {
            Ok(document) => document.root().to_raw_json(),
            Err(_) if arguments.is_empty() => RawJson::null(),
            Err(_) => RawJson::string(&arguments),
        };
        content::call(&id, &name, detail, input).into_iter().for_each(|it| self.thread.append(it));
    }

    fn end_step(&mut self, out: &mut Sink<'_>, status: Option<MessageStatus>) -> Result<()> {
        self.end_call(out.cx.detail);
        self.thread.reply.iter_mut().for_each(|reply| reply.status = status);
        self.thread.flush(out)
    }

    fn finish(mut self, out: &mut Sink<'_>) -> Result<()> {
        self.end_step(out, None)?;
        self.nested.into_values().try_for_each(|agent| agent.finish(out))
    }

    fn event(&mut self, out: &mut Sink<'_>, event: Event<'_>, at: At<'_>) -> Result<()> {
        let detail = out.cx.detail;
        match event {
            Event::TurnBegin(it) | Event::Steer(it) => {
                if matches!(event, Event::TurnBegin(_)) {
                    self.end_step(out, None)?;
                }
                let mut message = self.message(out, Role::User, at);
                if let Some(input) = it.payload().and_then(|it| it.user_input()) {
                    let first = input.texts().next().filter(|_| self.thread.chat != MAIN);
                    match first.filter(|text| text.starts_with(NUDGE)) {
                        Some(nudge) => message.parts.extend(Part::context(nudge, None)),
                        None => content::prompt(input, 0, detail, &mut message.parts),
                    }
                }
                self.thread.push(out, message)?;
            }
            Event::StepBegin(_) | Event::TurnEnd(_) => {
                self.end_step(out, Some(MessageStatus::Complete))?;
            }
            Event::StepInterrupted(_) => self.end_step(out, Some(MessageStatus::Cancelled))?,
            Event::StepRetry(_) => {
                self.thread.reply.iter_mut().for_each(|reply| reply.superseded = true);
                self.end_step(out, Some(MessageStatus::Error))?;
            }
            Event::Part(it) => {
                self.reply(out, at);
                self.end_call(detail);
                let part = it.payload().and_then(|block| content::part(block, detail));
                part.into_iter().for_each(|part| self.thread.append(part));
            }
            Event::Call(it) => {
                self.reply(out, at);
                self.end_call(detail);
                self.call = it.payload().map(|call| {
                    let function = call.function().unwrap_or(call.flat());
                    let arguments = function.arguments().filter(|_| out.wants(Detail::Text));
                    [call.id(), function.name(), arguments.and_then(|it| it.as_str())]
                        .map(|text| text.unwrap_or_default().into())
                });
            }
            Event::CallPart(it) => {
                let more = it.payload().and_then(|it| it.arguments_part());
                if let Some(([.., arguments], more)) = self.call.as_mut().zip(more)
                    && out.wants(Detail::Text)
                {
                    *arguments += &more.get();
                    self.reply(out, at);
                }
            }
            Event::Result(it) => it.payload().map_or(Ok(()), |it| self.result(out, it, at))?,
            Event::Status(it) => drop(it.payload().and_then(|it| self.bill(out, it, at))),
            Event::Subagent(it) => it.payload().map_or(Ok(()), |it| self.nest(out, it, at))?,
            Event::Aside(it) => it.payload().map_or(Ok(()), |it| self.aside(out, it, at))?,
            Event::CompactionEnd(_) => {
                self.end_step(out, Some(MessageStatus::Complete))?;
                let parts = vec![Part::compaction(self.summaries.pop())];
                let message = Message { parts, ..self.message(out, Role::System, at) };
                self.thread.push(out, message)?;
            }
            Event::Interface(_) => {}
            Event::Unknown(_) => drop(event.note_unknown()),
        }
        Ok(())
    }

    fn result(&mut self, out: &mut Sink<'_>, answer: Answer<'_>, at: At<'_>) -> Result<()> {
        let value = answer.return_value();
        let outcome = Outcome {
            call_id: answer.tool_call_id().unwrap_or_default(),
            output: value.and_then(|it| it.output()),
            remark: value.and_then(|it| it.message()),
            failed: value.and_then(|it| it.is_error()),
            duration_ms: None,
        };
        if self.call.as_ref().is_some_and(|[id, ..]| *id == outcome.call_id) {
            self.end_call(out.cx.detail);
        }
        // A subagent without an id goes by its call's, which a later call may have again.
        self.nested.remove(&*outcome.call_id).map_or(Ok(()), |agent| agent.finish(out))?;
        outcome.link(at.logged, &mut self.thread);
        let mut message = self.message(out, Role::Tool, at);
        message.parts = outcome.parts(out.cx.detail);
        let changed = value.filter(|_| out.wants(Detail::Full) && outcome.failed != Some(true));
        for shown in List::each(changed.and_then(|it| it.display())) {
            if let (Some("diff"), Some(path), None | Some(false)) =
                (shown.kind().as_deref(), shown.path(), shown.is_summary())
            {
                let [old, new] =
                    [shown.old_text(), shown.new_text()].map(|it| it.map(|it| it.get().into()));
                let path = paths::resolve(out.header.cwd.as_deref(), &path);
                let call_id = Some(outcome.call_id.to_string());
                let edit = FileEdit { path, call_id, old, new, ..FileEdit::default() };
                message.parts.push(Part::FileEdit(edit));
            }
        }
        self.thread.push(out, message)
    }

    fn bill(&mut self, out: &Sink<'_>, status: Status<'_>, at: At<'_>) -> Option<()> {
        let (it, id) = (status.token_usage()?, status.message_id());
        // Some servers number their responses anew in each run, so the counts are part of the key.
        let key = id.as_ref().map(|id| hash(&**id) ^ hash(it.json().raw()));
        key.is_none_or(|key| self.billed.insert(key)).then_some(())?;
        let counts =
            [it.input_other(), it.input_cache_read(), it.input_cache_creation(), it.output()];
        let reply = self.reply(out, at);
        if id.is_some() && reply.native_id.as_deref() == id.as_deref() {
            reply.usage.pop();
        }
        reply.native_id = id.map(Into::into);
        reply.usage.push(Usage { model: reply.model.clone(), ..content::usage(counts) });
        Some(())
    }

    fn nest(&mut self, out: &mut Sink<'_>, it: Nested<'_>, at: At<'_>) -> Result<()> {
        let call = it.parent_tool_call_id().or_else(|| it.task_tool_call_id()).unwrap_or_default();
        let (id, Some(event)) = (it.agent_id(), it.event()) else { return Ok(()) };
        if let Some(chat) = id.as_ref().and_then(|id| at.logged.get(id)) {
            if matches!(event, Event::TurnBegin(_)) {
                self.thread.spawned(chat, &call);
            }
            return Ok(());
        }
        if at.depth >= DEEPEST {
            it.json().note(DiagnosticCode::LimitExceeded, "subagents are nested too deeply");
            return Ok(());
        }
        let name = id.as_ref().unwrap_or(&call);
        if !self.nested.contains_key(&**name) {
            let mut chat = Chat::new(ChatKind::Subagent, &**name);
            chat.agent_name = it.subagent_type().map(Into::into);
            let chat = self.adopt(out, chat, id.is_some())?;
            self.thread.spawned(chat, &call);
        }
        let at = At { depth: at.depth + 1, ..at };
        self.nested.get_mut(&**name).map_or(Ok(()), |agent| agent.event(out, event, at))
    }

    fn adopt(&mut self, out: &mut Sink<'_>, mut chat: Chat, has_id: bool) -> Result<ChatNo> {
        chat.parent = Some(out.spawned_by(None));
        let (name, number) = (chat.id.clone(), out.chat(chat)?);
        self.nested.insert(name, Self::new(number, &out.chat_mut(number).id, has_id));
        Ok(number)
    }

    fn aside(&mut self, out: &mut Sink<'_>, it: Aside<'_>, at: At<'_>) -> Result<()> {
        let name = format!("btw-{}", it.id().unwrap_or_default());
        if !self.nested.contains_key(&name) {
            self.adopt(out, Chat::new(ChatKind::Side, &name), false)?;
        }
        let Some(agent) = self.nested.get_mut(&name) else { return Ok(()) };
        let role = if it.question().is_some() { Role::User } else { Role::Assistant };
        let mut message = agent.message(out, role, at);
        message.parts.extend(it.question().or(it.response()).map(Text::get).and_then(Part::text));
        message.error = it.error().map(Into::into);
        message.status = message.error.is_some().then_some(MessageStatus::Error);
        agent.thread.push(out, message)
    }
}
