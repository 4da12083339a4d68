//! Events to messages, in one pass. Only the response at hand is held.

mod calls;
mod fork;
mod ledger;
mod parts;

pub(super) use ledger::{Bill, Spend};

use super::index::Rows;
use super::{Envelope, Record, Subagent, WorkingDirectory, folder, workspace};
use crate::container::json::{Json, Str};
use crate::container::{HashedMap, Hashes, Input, hash};
use crate::formats::support::{ChatNo, MAIN, Place, Resumable, Sink, origin_key};
use crate::model::{
    Chat, ChatKind, Detail, Fork, Git, Message, MessageStatus, Part, Result, Role, Session,
};
use calls::{Recorded, Response};
use ledger::Ledger;
use parts::Parts;

pub(super) fn session(place: &Place, input: &Input, out: &mut Sink<'_>) -> Result<()> {
    let mut log = Log {
        copied: fork::copied(place, input, out)?,
        rows: Rows::of(input.path(), out),
        lanes: vec![Lane::new(MAIN)],
        ..Log::default()
    };
    out.log::<Record, _>(input, log.copied, &mut log, |log, out, record, number| {
        log.number = number;
        log.event(record, out)
    })?;
    log.settle(Message::new(Role::System, "usage", None), Ledger::close, out)?;
    folder(input).map_or(Ok(()), |folder| workspace::describe(folder, out))
}

#[derive(Clone, Default)]
struct Log {
    /// Of the event at hand, and of the last that a fork has copied.
    number: u64,
    copied: u64,
    /// The main agent, then each subagent, which its id and its call's id both lead to.
    lanes: Vec<Lane>,
    lane_by_id: HashedMap<usize>,
    held: Option<Response>,
    parts: Parts,
    ledger: Ledger,
    rows: Rows,
    /// Whether this run writes usage records.
    has_records: bool,
    /// The marks of those records, and of the last compaction, which may have one too.
    billed: Hashes,
    summary: Option<u64>,
}

#[derive(Clone)]
struct Lane {
    chat: ChatNo,
    model: Option<String>,
    recorded: Option<Recorded>,
    /// The hash of its system prompt, which is stored again before each prompt.
    instructions: u64,
}

impl Lane {
    fn new(chat: ChatNo) -> Self {
        Self { chat, model: None, recorded: None, instructions: 0 }
    }

    fn choose(&mut self, model: Option<Str<'_>>) {
        if let Some(model) = model {
            self.model = (model != "auto").then(|| model.into());
        }
    }
}

impl Resumable for Log {
    fn is_revised(&self) -> bool {
        true
    }

    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.rows.carry_over(&fresh.rows)
    }
}

impl Log {
    fn message(&self, role: Role, json: Json<'_>, out: &Sink<'_>) -> Message {
        let envelope = Envelope::from(json);
        let (id, time) = (envelope.id().unwrap_or_default(), envelope.timestamp());
        let own = if id.is_empty() { self.number.to_string() } else { id.to_string() };
        Message {
            origin_key: origin_key(&id, time),
            inherited: self.number <= self.copied,
            refs: out.reference(json).into_iter().collect(),
            ..Message::new(role, own, time)
        }
    }

    /// Emits a message that one event makes.
    fn emit(
        &mut self,
        role: Role,
        json: Json<'_>,
        out: &mut Sink<'_>,
        fill: impl FnOnce(&mut Self, &mut Message, &Sink<'_>),
    ) -> Result<()> {
        self.flush(out)?;
        let (lane, mut message) = (self.lane(json, out)?, self.message(role, json, out));
        fill(self, &mut message, out);
        out.message(self.lanes[lane].chat, message)
    }

    fn event(&mut self, record: Record<'_>, out: &mut Sink<'_>) -> Result<()> {
        let json = record.json();
        // An event without its data is seen as one whose members are all absent.
        let data = json.get("data").unwrap_or(json);
        let is_main = || !json.has("agentId");
        match record {
            Record::Start(line) | Record::Resume(line) if is_main() => {
                self.flush(out)?;
                self.has_records = false;
                let Some(start) = line.data() else { return Ok(()) };
                let header = &mut out.header;
                header.created_at = header.created_at.or(start.start_time());
                let version = start.copilot_version().map(String::from);
                header.agent_version = header.agent_version.take().or(version);
                start.context().into_iter().for_each(|it| locate(it, header));
                self.lanes[0].choose(start.selected_model());
            }
            Record::ContextChanged(_) if is_main() => locate(data.into(), &mut out.header),
            Record::TitleChanged(line) => {
                out.header.title = line.data().and_then(|it| it.title()).map(String::from);
            }
            Record::ModelChange(line) => {
                self.flush(out)?;
                let lane = self.lane(json, out)?;
                self.lanes[lane]
                    .choose(line.data().and_then(|it| it.chosen_model().or(it.new_model())));
            }
            Record::Info(_) => {
                if let Some(parent) = fork::parent(record) {
                    out.header.forked_from = Some(Fork::of(&out.header.agent, &parent));
                    self.settle(self.message(Role::System, json, out), Ledger::close, out)?;
                }
            }
            Record::Error(line) => self.emit(Role::System, json, out, |_, message, _| {
                message.status = Some(MessageStatus::Error);
                message.error = line.data().and_then(|it| it.message()).map(String::from);
            })?,
            Record::Abort(_) => self.emit(Role::System, json, out, |_, message, _| {
                message.status = Some(MessageStatus::Cancelled);
            })?,
            Record::Compaction(_) => self.emit(Role::System, json, out, |log, message, out| {
                log.compaction(data.into(), message, out);
            })?,
            Record::UsageRecord(line) => {
                let lane = self.lane(json, out)?;
                if let Some(usage) = line.data().and_then(|it| it.usage()) {
                    self.usage_record(json, usage, lane, out)?;
                }
            }
            Record::UsageCheckpoint(_) if is_main() => self.ledger.checkpoint(data.into()),
            Record::Shutdown(_) if is_main() => {
                let message = self.message(Role::System, json, out);
                self.settle(message, |ledger| ledger.shutdown(data.into()), out)?;
            }
            Record::BinaryAsset(_) if out.wants(Detail::Full) => self.parts.keep_asset(data.into()),
            Record::UserMessage(line) => {
                let is_main = self.lane(json, out)? == 0;
                self.emit(Role::User, json, out, |log, message, out| {
                    message.native_id =
                        line.data().and_then(|it| it.message_id()).map(String::from);
                    message.parts = log.parts.prompt(data.into(), is_main, out);
                })?;
            }
            Record::Injected(line) => {
                let Some(text) = line.data().and_then(|it| it.content()) else { return Ok(()) };
                let (lane, kind) = (self.lane(json, out)?, record.tag());
                if kind.as_deref() == Some("system.message") {
                    let new = hash(text.undecoded());
                    if std::mem::replace(&mut self.lanes[lane].instructions, new) == new {
                        return Ok(());
                    }
                }
                self.emit(Role::System, json, out, |_, message, out| {
                    let text = out.wants(Detail::Full).then(|| text.get());
                    message.parts.extend(text.and_then(|it| Part::context(it, kind.as_deref())));
                })?;
            }
            Record::Turn(_) => self.flush(out)?,
            Record::Reasoning(line) => {
                let lane = self.lane(json, out)?;
                self.reasoning(json, line.data().and_then(|it| it.content()), lane, out)?;
            }
            Record::AssistantMessage(_) => {
                let lane = self.lane(json, out)?;
                self.answer(json, data.into(), lane, out)?;
            }
            Record::UserTool(line) => self.emit(Role::User, json, out, |log, message, _| {
                message.parts.extend(line.data().and_then(|it| log.parts.command(it)));
            })?,
            Record::ToolStart(line) => {
                let time = line.envelope().timestamp();
                if !self.parts.start(data.into(), time) {
                    self.emit(Role::Assistant, json, out, |log, message, out| {
                        message.parts.extend(log.parts.unannounced(data.into(), time, out));
                    })?;
                }
            }
            Record::ToolComplete(_) if self.parts.ends_command(data.into()) => {
                self.emit(Role::User, json, out, |_, message, out| {
                    let output = out.wants(Detail::Full).then(|| parts::output(data.into()));
                    message
                        .parts
                        .extend(output.and_then(|it| Part::context(it, Some("shell_output"))));
                })?;
            }
            Record::ToolComplete(_) => self.emit(Role::Tool, json, out, |log, message, out| {
                message.parts = log.parts.result(data.into(), message.timestamp, out);
            })?,
            Record::PermissionCompleted(_) => self.parts.decided(data.into()),
            Record::SubagentStarted(line) => self.spawn(line.envelope(), data.into(), out)?,
            Record::SubagentEnded(_) => self.ended(json, data.into(), out)?,
            Record::Unknown(_) => drop(record.note_unknown()),
            _ => {}
        }
        Ok(())
    }

    /// Whose event it is. Older versions name a subagent only by the call that started it.
    fn lane(&mut self, json: Json<'_>, out: &mut Sink<'_>) -> Result<usize> {
        let call = json.get("data").and_then(|data| data.peek::<Str<'_>>("parentToolCallId"));
        let ids = [Envelope::from(json).agent_id(), call];
        let ids = ids.each_ref().map(|id| id.as_deref().filter(|id| !id.is_empty()));
        match self.find(ids) {
            None if ids == [None, None] => Ok(0),
            None => self.open(ids, out),
            Some(lane) => Ok(lane),
        }
    }

    fn find(&self, ids: [Option<&str>; 2]) -> Option<usize> {
        ids.into_iter().flatten().find_map(|id| self.lane_by_id.get(&hash(id)).copied())
    }

    fn open(
        &mut self,
        ids @ [agent, call]: [Option<&str>; 2],
        out: &mut Sink<'_>,
    ) -> Result<usize> {
        self.flush(out)?;
        let mut chat = Chat::new(ChatKind::Subagent, agent.or(call).unwrap_or("subagent"));
        chat.parent = Some(out.spawned_by(call.or(agent)));
        let lane = self.lanes.len();
        self.lanes.push(Lane::new(out.chat(chat)?));
        self.lane_by_id.extend(ids.into_iter().flatten().map(|id| (hash(id), lane)));
        Ok(lane)
    }

    fn spawn(
        &mut self,
        envelope: Envelope<'_>,
        data: Subagent<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let (agent, call) = (envelope.agent_id(), data.tool_call_id());
        let lane = match self.find([agent.as_deref().or(call.as_deref()), None]) {
            Some(lane) => lane,
            None => self.open([agent.as_deref(), call.as_deref()], out)?,
        };
        self.lanes[lane].choose(data.model());
        let chat = out.chat_mut(self.lanes[lane].chat);
        chat.agent_name = data.agent_name().map(String::from);
        chat.title = data.agent_display_name().map(String::from);
        Ok(())
    }

    fn ended(&mut self, json: Json<'_>, data: Subagent<'_>, out: &mut Sink<'_>) -> Result<()> {
        let error = data.error().map(String::from);
        let status = match (&error, data.cancelled()) {
            (Some(_), _) => MessageStatus::Error,
            (None, Some(true)) => MessageStatus::Cancelled,
            (None, _) => return Ok(()),
        };
        self.flush(out)?;
        let ids = [Envelope::from(json).agent_id(), data.tool_call_id()];
        let ids = ids.each_ref().map(Option::as_deref);
        let lane = self.find(ids).map_or_else(|| self.open(ids, out), Ok)?;
        let message =
            Message { status: Some(status), error, ..self.message(Role::System, json, out) };
        out.message(self.lanes[lane].chat, message)
    }
}

/// The session stays where it began; later places are added to its folders.
fn locate(place: WorkingDirectory<'_>, header: &mut Session) {
    let Some(cwd) = place.cwd().map(String::from).filter(|cwd| !cwd.is_empty()) else { return };
    if *header.cwd.get_or_insert_with(|| cwd.clone()) == cwd {
        header.project = place.git_root().map(String::from).or(header.project.take());
        let remote = place.repository_host().zip(place.repository());
        let remote = remote.map(|(host, name)| format!("https://{host}/{name}").into());
        header.git = Git::known(place.branch(), place.head_commit(), remote).or(header.git.take());
    }
    if !header.folders.contains(&cwd) {
        header.folders.push(cwd);
    }
}
