//! The events of one stream as messages. Those with one `response_id` are one response.

use super::parts::{parts, usage};
use crate::container::json::{Document, Json, List, Text};
use crate::container::{HashedMap, hash};
use crate::formats::muse::schema::{Answer, ApprovalEvent, Envelope, Event, Fact};
use crate::formats::muse::{Payload, Record, Report};
use crate::formats::support::{ChatNo, Children, MAIN, Sink, Thread, origin_key};
use crate::model::{
    ChatKind, Detail, Fork, Git, Message, MessageStatus, Part, Ref, Result, Role, Timestamp,
    ToolResult, ToolStatus, Usage,
};

/// Where an event stands.
#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub envelope: Envelope<'a>,
    pub line: Json<'a>,
    pub number: u64,
    pub children: &'a Children,
}

impl At<'_> {
    fn time(self) -> Option<Timestamp> {
        self.envelope.recorded_at()
    }

    fn reference(self, out: &Sink<'_>) -> Option<Ref> {
        out.reference(self.line)
    }

    fn message(self, out: &Sink<'_>, role: Role, parts: impl IntoIterator<Item = Part>) -> Message {
        let id = self.envelope.id().map_or_else(|| self.number.to_string(), Into::into);
        let stream = self.envelope.stream().and_then(|it| it.id()).unwrap_or_default();
        Message {
            origin_key: origin_key(&format!("{stream}/{id}"), self.time()),
            parts: parts.into_iter().collect(),
            refs: self.reference(out).into_iter().collect(),
            ..Message::new(role, id, self.time())
        }
    }
}

#[derive(Clone)]
pub(super) struct Mapper {
    pub thread: Thread,
    model: Option<String>,
    provider: Option<String>,
    /// Where the last run began.
    run: usize,
    /// Whether the calls of the open response have been answered.
    is_answered: bool,
    /// How calls ended, until their results come.
    statuses: HashedMap<ToolStatus>,
    /// The calls that wait for permission, by the request's id.
    requests: HashedMap<u64>,
}

impl Mapper {
    pub(super) fn new(chat: ChatNo) -> Self {
        Self {
            thread: Thread::new(chat),
            model: None,
            provider: None,
            run: 0,
            is_answered: false,
            statuses: HashedMap::default(),
            requests: HashedMap::default(),
        }
    }

    pub(super) fn record(
        &mut self,
        out: &mut Sink<'_>,
        record: Record<'_>,
        at: At<'_>,
    ) -> Result<()> {
        match record {
            Record::Session(it) => match it.payload() {
                Some(Payload::Run(run)) => {
                    run.event().map_or(Ok(()), |it| self.event(out, it, at))?
                }
                Some(Payload::Approval(it)) => {
                    it.event().map_or(Ok(()), |event| self.approval(out, event, at))?;
                }
                Some(payload @ Payload::Unknown(_)) => drop(payload.note_unknown()),
                Some(Payload::Work(_)) | None => {}
            },
            Record::Shell(it) => {
                let text = it.fact().and_then(|it| it.command_text().or(it.visible_output()));
                let part = text.and_then(|text| Part::context(text.get(), record.tag().as_deref()));
                self.thread.push(out, at.message(out, Role::User, part))?;
            }
            Record::Workspace(it)
            | Record::Name(it)
            | Record::Model(it)
            | Record::Effect(it)
            | Record::Spawn(it)
            | Record::Fork(it) => {
                it.fact().into_iter().for_each(|it| self.fact(out, record, it, at))
            }
            Record::State(_) | Record::Marker(_) => {}
            Record::Frame(_) | Record::Unknown(_) => drop(record.note_unknown()),
        }
        Ok(())
    }

    fn fact(&mut self, out: &mut Sink<'_>, record: Record<'_>, fact: Fact<'_>, at: At<'_>) {
        if let Record::Workspace(_) | Record::Model(_) = record {
            let settings = fact.effective().unwrap_or(fact);
            let model = settings.model_id().filter(|id| !id.is_empty());
            self.model = model.map(Into::into).or(self.model.take());
            self.provider = settings.provider_id().map(Into::into).or(self.provider.take());
        }
        let header = &mut out.header;
        match record {
            Record::Effect(_) => {
                let status = match fact.outcome().and_then(|it| it.kind()).as_deref() {
                    Some("failed") => ToolStatus::Error,
                    Some("cancelled") => ToolStatus::Cancelled,
                    _ => return,
                };
                self.statuses.entry(hash(&*fact.call_id().unwrap_or_default())).or_insert(status);
            }
            Record::Spawn(_) => {
                let child = fact.subagent_session_id().and_then(|id| at.children.get(&id));
                if let Some((child, call)) = child.zip(fact.dispatched_via_tool_call_id()) {
                    self.thread.spawned(child, &call);
                }
            }
            _ if self.thread.chat != MAIN => {}
            Record::Workspace(_) => {
                header.created_at = header.created_at.or(at.time());
                let version = fact.build().and_then(|it| it.semver());
                let root = fact.workspace_root().or_else(|| fact.cwd()).map(Into::into);
                if header.cwd.is_none() || version.is_some() && root.is_some() {
                    header.cwd = root;
                }
                header.agent_version = version.map(Into::into).or(header.agent_version.take());
                let branch =
                    fact.reference().filter(|it| it.kind().is_some_and(|it| it == "branch"));
                let git = Git::known(branch.and_then(|it| it.name()), fact.commit(), None);
                header.git = git.or(header.git.take());
            }
            Record::Name(_) => header.title = fact.new_name().map(Into::into),
            Record::Fork(_) => {
                let source = fact.source_session_id().filter(|id| *id != header.id);
                header.forked_from = source.map(|id| Fork::of(&header.agent, &id));
            }
            _ => {}
        }
    }

    fn approval(&mut self, out: &mut Sink<'_>, event: ApprovalEvent<'_>, at: At<'_>) -> Result<()> {
        let request = hash(&*event.pending_action_id().unwrap_or_default());
        self.requests.extend(event.tool_call_id().map(|call| (request, hash(&*call))));
        if let Some(decision) = event.decision()
            && let Some(call) = self.requests.remove(&request)
            && (decision.starts_with("den") || decision.starts_with("reject"))
        {
            self.statuses.insert(call, ToolStatus::Denied);
        }
        let Some(usage) = event.usage().and_then(usage) else { return Ok(()) };
        self.thread.push(out, Message { usage: vec![usage], ..at.message(out, Role::System, None) })
    }

    /// The open response, or a new one if `is_over` says so of it.
    fn reply(
        &mut self,
        out: &mut Sink<'_>,
        at: At<'_>,
        is_over: impl FnOnce(&Message) -> bool,
    ) -> Result<&mut Message> {
        if std::mem::take(&mut self.is_answered) || self.thread.reply.as_ref().is_some_and(is_over)
        {
            self.thread.flush(out)?;
        }
        self.thread.reply.iter_mut().for_each(|reply| reply.refs.extend(at.reference(out)));
        let new =
            || Message { model: self.model.clone(), ..at.message(out, Role::Assistant, None) };
        Ok(self.thread.reply.get_or_insert_with(new))
    }

    fn event(&mut self, out: &mut Sink<'_>, event: Event<'_>, at: At<'_>) -> Result<()> {
        match event {
            Event::Started(it) => {
                self.thread.flush(out)?;
                self.run = self.thread.position();
                if let Some(text) = it.prompt().and_then(|text| Part::text(text.get())) {
                    self.thread.push(out, at.message(out, Role::User, [text]))?;
                }
            }
            Event::Reasoning(it) | Event::Text(it) | Event::Calls(it) => {
                let (id, parts) = (it.response_id(), parts(out, event, it));
                let differs = |reply: &Message| {
                    reply.native_id.as_ref().zip(id.as_ref()).is_some_and(|(old, new)| old != new)
                };
                let reply = self.reply(out, at, differs)?;
                reply.native_id = id.map(Into::into).or(reply.native_id.take());
                reply.parts.extend(parts);
            }
            Event::Completed(it) => {
                let provider = self.provider.clone();
                let reply = self.reply(out, at, |reply| reply.status.is_some())?;
                (reply.status, reply.duration_ms) =
                    (Some(MessageStatus::Complete), it.duration_ms());
                reply.model = it.model().map(Into::into).or(reply.model.take());
                let (model, usage) = (reply.model.clone(), it.usage().and_then(usage));
                reply.usage.extend(usage.map(|usage| Usage { model, provider, ..usage }));
            }
            Event::Results(it) => {
                let single = it.results().is_none().then(|| it.single());
                let answers = List::each(it.results()).chain(single);
                let parts: Vec<_> = answers.filter_map(|it| self.result(out, it, at)).collect();
                self.is_answered = true;
                self.thread.push(out, at.message(out, Role::Tool, parts))?;
            }
            Event::Terminal(it) => {
                let status = match it.terminal().as_deref() {
                    Some("failed") => Some(MessageStatus::Error),
                    Some("cancelled") => Some(MessageStatus::Cancelled),
                    _ => None,
                };
                if status.is_some() {
                    let reply = self.reply(out, at, |_| false)?;
                    (reply.status, reply.error) = (status, it.reason().map(Into::into));
                }
                self.thread.flush(out)?;
            }
            Event::Inbox(it) => {
                let source = it.source().and_then(|it| it.source());
                let text = it.payload().and_then(|it| it.prompt()).or_else(|| it.body());
                let part = text.and_then(|text| match source.as_deref() {
                    Some("user_steer") => Part::text(text.get()),
                    label => Part::context(text.get(), label),
                });
                self.thread.push(out, at.message(out, Role::User, part))?;
            }
            Event::Compaction(it) => {
                let summary = it.replacement().filter(|_| out.wants(Detail::Full));
                let part = Part::compaction(summary.and_then(|it| it.text()).map(Text::get));
                let usage = it.summarizer_usage().and_then(usage).into_iter().collect();
                self.thread
                    .push(out, Message { usage, ..at.message(out, Role::System, [part]) })?;
            }
            Event::Observer(it) => {
                if let Some(child) = it.child_session_id().and_then(|id| at.children.get(&id)) {
                    let chat = out.chat_mut(child);
                    chat.kind = ChatKind::Side;
                    chat.agent_name = it.reminder_agent_id().map(Into::into);
                }
            }
            Event::Retracted(_) => self.thread.rewind(out, self.run)?,
            Event::State(_) => {}
            Event::Unknown(_) => drop(event.note_unknown()),
        }
        Ok(())
    }

    fn result(&mut self, out: &Sink<'_>, answer: Answer<'_>, at: At<'_>) -> Option<Part> {
        let id = answer.tool_call_id().or_else(|| answer.call_id()).unwrap_or_default();
        let status = self.statuses.remove(&hash(&*id));
        let names_child = |text: &Text<'_>| {
            let head = text.undecoded().get(..200).unwrap_or(text.undecoded());
            memchr::memmem::find(head, b"subagent_id").is_some()
        };
        let text = answer.text().filter(|text| out.wants(Detail::Full) || names_child(text));
        let text = text.map(Text::get).unwrap_or_default();
        let document = text.starts_with('{').then(|| Document::parse(text.as_bytes().into()).ok());
        let report = document.as_ref().and_then(Option::as_ref).map(|it| Report::from(it.root()));
        let child = report.filter(|_| answer.text().as_ref().is_some_and(names_child));
        if let Some(child) = child.and_then(|it| at.children.get(&it.subagent_id()?)) {
            self.thread.spawned(child, &id);
        }
        out.wants(Detail::Full).then_some(())?;
        let failed = text.starts_with("tool failed:");
        let command = report.filter(|it| it.terminal_status().is_some());
        let text = command.and_then(|it| it.output()).map_or(text, Text::get);
        let mut result = ToolResult::new(id, text, Some(failed));
        result.status = status.or(result.status);
        result.exited(command.and_then(|it| it.exit_code()));
        Some(Part::ToolResult(result))
    }
}
