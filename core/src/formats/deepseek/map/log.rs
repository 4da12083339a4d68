//! The events of one log.

use super::calls::Calls;
use super::content::{self, Route};
use super::draft::Draft;
use super::task_key;
use crate::container::json::{Decode, List, Str};
use crate::container::{Input, hash};
use crate::formats::deepseek::{
    self as native, Block, Call, Chunk, Envelope, Header, Record, Step, SurfaceOp,
};
use crate::formats::support::{ChatNo, MAIN, Resumable, Sink, origin_key};
use crate::model::{Detail, DiagnosticCode, Fork, Message, MessageStatus, Part, Result, Role};
use std::path::{Path, PathBuf};

/// How the client's addition to the task of a subagent begins.
const BRIEFING: &str = "Your parent agent id is ";

#[derive(Clone)]
pub(super) struct Log {
    /// The agent's folder, if its other files may be read.
    home: Option<PathBuf>,
    chat: ChatNo,
    /// What is copied from the parent: events before this `seq`, and records before this number.
    seed: (u64, u64),
    inherited: bool,
    route: Route,
    system_prompt: Option<u64>,
    draft: Option<Draft>,
    pub calls: Calls,
    pub title: Option<String>,
    pub label: Option<String>,
    pub preset: Option<String>,
    /// The key of its own first prompt.
    pub task: Option<u64>,
}

impl Resumable for Log {}

impl Log {
    pub(super) fn new(input: &Input, chat: ChatNo, copied: u64, out: &Sink<'_>) -> Self {
        let home = input.path().filter(|_| out.cx.companions).and_then(|it| it.ancestors().nth(4));
        Self {
            home: home.map(Path::to_owned),
            chat,
            seed: (0, copied),
            inherited: false,
            route: Route::default(),
            system_prompt: None,
            draft: None,
            calls: Calls::default(),
            title: None,
            label: None,
            preset: None,
            task: None,
        }
    }

    pub(super) fn record(
        &mut self,
        record: Record<'_>,
        number: u64,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let at = Envelope::from(record.json());
        let is_seed = |seq| seq < self.seed.0;
        self.inherited =
            number < self.seed.1 || at.seq().or_else(|| at.seq0()).is_some_and(is_seed);
        if let Some(SurfaceOp::Replace(_)) = at.surface_op() {
            return Ok(());
        }
        macro_rules! need {
            ($data:expr) => {{
                let Some(data) = $data else {
                    record.json().note(DiagnosticCode::BadField, "an event lacks its data");
                    return Ok(());
                };
                data
            }};
        }
        match record {
            Record::Header(header) => self.header(header, out),
            Record::User(it) => self.input(Role::User, need!(it.data()), at, out)?,
            Record::System(it) => {
                let data = need!(it.data().and_then(Step::message));
                self.input(Role::System, data, at, out)?;
            }
            Record::Assistant(it) => self.response(need!(it.data()), at, out)?,
            Record::Chunk(it) => {
                let chunk = need!(it.data().and_then(Step::chunk));
                self.draft(at, out)?.add(chunk);
            }
            Record::Packed(it) => {
                let (kind, data) = need!(Chunk::decode(it.json()).zip(it.data()));
                self.draft(at, out)?.extend(kind, data);
            }
            Record::Attempt(it) => {
                let draft = self.draft(at, out)?;
                List::each(it.data().and_then(Step::stream)).for_each(|chunk| draft.add(chunk));
                draft.has_failed = true;
            }
            Record::Retry(_) => self.flush(true, out)?,
            Record::StepStart(_) => self.flush(false, out)?,
            Record::TurnEnd(it) => {
                let reason = it.data().and_then(|data| data.reason());
                if self.draft.is_none()
                    && reason.and_then(|it| it.kind()).as_deref() == Some("error")
                {
                    self.draft(at, out)?;
                }
                self.draft.iter_mut().for_each(|draft| draft.end(reason));
                self.flush(false, out)?;
            }
            Record::ToolCall(it) | Record::DispatchStart(it) => {
                let call = need!(it.data());
                self.call(call, at, out)?;
            }
            Record::Dispatch(it) => {
                let call = need!(it.data());
                self.call(call, at, out)?;
                self.result(call.json().into(), at, out)?;
            }
            Record::ToolResult(it) => self.result(need!(it.data()), at, out)?,
            Record::JobSettled(it) => _ = it.data().and_then(|job| self.calls.settled(job)),
            Record::Approval(it) => _ = it.data().and_then(|data| self.calls.approval(data)),
            Record::Request(it) => {
                let header = need!(it.data().and_then(|it| it.header()));
                self.flush(true, out)?;
                self.route = self.route.with(header.config());
                let Some(prompt) = header.system() else { return Ok(()) };
                let key = hash(prompt.undecoded());
                if self.system_prompt.replace(key) != Some(key) {
                    let mut message = self.message(Role::System, None, at, out);
                    let text = out.wants(Detail::Full).then(|| prompt.get());
                    message
                        .parts
                        .extend(text.and_then(|it| Part::context(it, Some("system-prompt"))));
                    out.message(self.chat, message)?;
                }
            }
            Record::Compaction(it) => {
                let data = need!(it.data());
                self.flush(true, out)?;
                let mut message = self.message(Role::System, data.compaction_id(), at, out);
                let summary = out.wants(Detail::Full).then(|| content::text(data.summary()));
                message.parts.push(Part::compaction(summary));
                let tokens = data.usage().map(content::tokens);
                message.usage.extend(self.route.with(Some(data.route())).bill(tokens));
                out.message(self.chat, message)?;
            }
            Record::Command(it) => {
                let data = need!(it.data());
                let mut message = self.message(Role::System, data.command_id(), at, out);
                let [name, args] = [data.name(), data.args()].map(Option::unwrap_or_default);
                let line = format!("/{name} {}", args.trim());
                message.parts.extend(Part::context(line.trim_end(), Some("command")));
                out.message(self.chat, message)?;
            }
            Record::Title(it) if self.chat == MAIN || !self.inherited => {
                self.title = it.data().and_then(|data| data.title()).map(String::from);
            }
            Record::Descriptor(it) if !self.inherited => {
                self.label = it.data().and_then(|data| data.label()).map(String::from);
            }
            Record::Title(_) | Record::Descriptor(_) | Record::EndSeed(_) | Record::Other(_) => {}
            Record::Unknown(_) => drop(record.note_unknown()),
        }
        Ok(())
    }

    fn header(&mut self, header: Header<'_>, out: &mut Sink<'_>) {
        self.calls.cwd = header.cwd().map(String::from);
        self.preset = header.agent_preset().map(String::from);
        self.seed.0 = header.seed_length().unwrap_or(0);
        if out.header.cwd.is_none() {
            out.header.cwd.clone_from(&self.calls.cwd);
        }
        if self.chat == MAIN {
            out.header.created_at = header.created_at();
            out.header.forked_from = header.parent_session().map(|id| Fork::of(out.cx.agent, &id));
        }
    }

    fn message(
        &self,
        role: Role,
        id: Option<Str<'_>>,
        at: Envelope<'_>,
        out: &Sink<'_>,
    ) -> Message {
        let (time, id) = (at.time().or_else(|| at.time0()), id.filter(|id| !id.is_empty()));
        let by_place = || format!("event-{}", at.seq().or_else(|| at.seq0()).unwrap_or(0));
        Message {
            origin_key: id.as_ref().and_then(|id| origin_key(id, time)),
            native_id: id.as_deref().map(str::to_owned),
            inherited: self.inherited,
            refs: Vec::from_iter(out.reference(at.json())),
            ..Message::new(role, id.map_or_else(by_place, String::from), time)
        }
    }

    /// The response being streamed. A chunk after the end of one starts another try.
    fn draft(&mut self, at: Envelope<'_>, out: &mut Sink<'_>) -> Result<&mut Draft> {
        if self.draft.as_ref().is_some_and(Draft::has_ended) {
            self.flush(true, out)?;
        }
        let new = |log: &Self| {
            Draft::new(log.message(Role::Assistant, None, at, out), out.wants(Detail::Text))
        };
        let draft = self.draft.take().unwrap_or_else(|| new(self));
        Ok(self.draft.insert(draft))
    }

    /// Emits a response that no message has taken the place of.
    pub(super) fn flush(&mut self, retried: bool, out: &mut Sink<'_>) -> Result<()> {
        let Some(draft) = self.draft.take() else { return Ok(()) };
        out.message(self.chat, draft.finish(&self.route, retried))
    }

    fn input(
        &mut self,
        role: Role,
        stored: native::Message<'_>,
        at: Envelope<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let mut message = self.message(role, stored.id(), at, out);
        let label = stored.source().and_then(|source| source.plugin().or_else(|| source.kind()));
        let is_typed = role == Role::User && label.as_deref() == Some("user");
        for block in List::each(stored.content()).filter(|_| is_typed || out.wants(Detail::Full)) {
            let Block::Text(block) = block else {
                message.parts.extend(content::extra(block, self.home.as_deref()));
                continue;
            };
            let text = block.text().map(|text| text.get()).unwrap_or_default();
            let part = if !is_typed {
                Part::context(text, label.as_deref())
            } else if self.chat != MAIN && text.starts_with(BRIEFING) {
                Part::context(text, None)
            } else {
                self.task = self.task.or_else(|| (!self.inherited).then(|| task_key(&text)));
                Part::text(text)
            };
            content::join(&mut message.parts, part);
        }
        out.message(self.chat, message)
    }

    fn response(&mut self, data: Step<'_>, at: Envelope<'_>, out: &mut Sink<'_>) -> Result<()> {
        let streamed = self.draft.take_if(|draft| !draft.has_failed).and_then(|draft| draft.tokens);
        self.flush(true, out)?;
        let stored = data.message();
        let mut message = self.message(Role::Assistant, stored.and_then(|it| it.id()), at, out);
        for block in List::each(stored.and_then(|it| it.content())) {
            let part = match block {
                Block::ToolCall(call) => self.calls.open(call, out),
                _ if !out.wants(Detail::Text) => None,
                Block::Text(it) => it.text().and_then(|text| Part::text(text.get())),
                Block::Reasoning(it) => it.text().and_then(|text| Part::reasoning(text.get())),
                _ => content::extra(block, self.home.as_deref()),
            };
            content::join(&mut message.parts, part);
        }
        let was_stopped = data.interrupted() == Some(true);
        message.status =
            Some(if was_stopped { MessageStatus::Cancelled } else { MessageStatus::Complete });
        let route = self.route.with(stored.and_then(|it| it.source()).map(|it| it.route()));
        message.model.clone_from(&route.model);
        message.usage.extend(route.bill(data.usage().map(content::tokens).or(streamed)));
        self.calls.emit(self.chat, message, out)
    }

    /// A call that no response holds: a script made it, or the response is lost.
    fn call(&mut self, call: Call<'_>, at: Envelope<'_>, out: &mut Sink<'_>) -> Result<()> {
        if self.calls.is_open(call) {
            return Ok(());
        }
        let mut message = self.message(Role::Assistant, None, at, out);
        message.parts.extend(self.calls.open(call, out));
        self.calls.emit(self.chat, message, out)
    }

    fn result(&mut self, data: Step<'_>, at: Envelope<'_>, out: &mut Sink<'_>) -> Result<()> {
        let mut message = self.message(Role::Tool, data.message().and_then(|it| it.id()), at, out);
        message.parts = self.calls.close(data, self.home.as_deref(), out);
        out.message(self.chat, message)
    }
}

/// The number of the record that ends the copy. A fork of a fork has its parent's mark too.
pub(super) fn last_seed_mark(input: &Input, out: &mut Sink<'_>) -> Result<u64> {
    out.glance::<Record, _>(input, |last, record, number| {
        if let Record::EndSeed(it) = record
            && it.data().and_then(|it| it.inherited()) == Some(true)
        {
            *last = number;
        }
    })
}
