use super::ledger::Unclaimed;
use super::schema::{
    self, Block, Body, Image, LedgerEvent, Output, Run, SummaryBlock, Thread, Trace,
};
use super::{EVENTS, MESSAGES, TRACES};
use crate::container::hash;
use crate::container::json::{Json, List};
use crate::formats::anthropic::{self, map::push_parts};
use crate::formats::support::{Listed, MAIN, Sink, media, paths};
use crate::model::{
    Attachment, Detail, Fork, Git, Message, MessageStatus, Part, Result, Role, Timestamp,
    ToolCategory, ToolResult, ToolStatus,
};
use std::collections::HashMap;

#[derive(Default)]
struct Mapper {
    ledger: Unclaimed,
    /// By message: when the work on a prompt began, or when a response's tools began and ended.
    traces: HashMap<u64, [Option<Timestamp>; 2]>,
    tools_ended: Option<Timestamp>,
    /// A digest of the messages so far, which a fork shares as far as it is a copy.
    digest: u64,
    is_dated: bool,
}

pub(super) fn thread(listed: &Listed, out: &mut Sink<'_>) -> Result<()> {
    header(listed.head().into(), out);
    out.derive_edits();
    let mut mapper = Mapper::default();
    out.elements::<Trace>(listed, TRACES, |_, trace, _| {
        let id = trace.context().and_then(|context| context.message_id());
        if let Some(id) = id.filter(|_| trace.name().is_some_and(|name| name != "inference")) {
            mapper.traces.entry(id).or_insert([trace.start_time(), trace.end_time()]);
        }
        Ok(())
    })?;
    out.elements::<LedgerEvent>(listed, EVENTS, |out, event, number| {
        mapper.ledger.push(out, event, number);
        Ok(())
    })?;
    out.elements::<schema::Message>(listed, MESSAGES, |out, it, number| {
        mapper.message(out, it, number)
    })?;
    mapper.ledger.emit(out)
}

fn header(thread: Thread<'_>, out: &mut Sink<'_>) {
    let header = &mut out.header;
    header.title = thread.title().map(Into::into);
    (header.created_at, header.archived) = (thread.created(), thread.archived());
    let environment = thread.env().and_then(|env| env.initial());
    let trees = List::each(environment.and_then(|it| it.trees()));
    header.folders = trees.clone().filter_map(|tree| Some(paths::from_uri(&tree.uri()?))).collect();
    header.cwd = header.folders.first().cloned();
    header.git = trees.take(1).find_map(|tree| {
        let repository = tree.repository()?;
        let reference = repository.reference();
        let branch = reference.as_deref().map(|it| it.strip_prefix("refs/heads/").unwrap_or(it));
        Git::known(branch, repository.sha().as_deref(), repository.url().as_deref())
    });
    if let Some(platform) = environment.and_then(|it| it.platform()) {
        header.client = platform.client().map(Into::into);
        header.agent_version = platform.client_version().map(Into::into);
        header.interactive = header.client.as_ref().map(|client| !client.contains("Execute Mode"));
    }
    let fork = List::each(thread.relationships())
        .find(|it| it.kind().as_deref() == Some("fork") && it.role().as_deref() == Some("child"));
    header.forked_from = fork.map(|fork| Fork {
        key: fork.thread_id().map(|id| format!("{}:{id}", header.agent)),
        message_id: None,
    });
}

impl Mapper {
    fn message(
        &mut self,
        out: &mut Sink<'_>,
        stored: schema::Message<'_>,
        number: u64,
    ) -> Result<()> {
        let (role, body) = match stored {
            schema::Message::User(body) => (Role::User, body),
            schema::Message::Assistant(body) => (Role::Assistant, body),
            schema::Message::Info(body) => (Role::System, body),
            schema::Message::Unknown(_) => {
                stored.note_unknown();
                return Ok(());
            }
        };
        let id = body.message_id();
        let time =
            body.meta().and_then(|meta| meta.sent_at()).or_else(|| body.usage()?.timestamp());
        let mut message = Message::new(role, id.unwrap_or(number - 1).to_string(), time);
        message.native_id = id.map(|id| id.to_string());
        message.origin_key = self.origin(body, time);
        message.refs.extend(out.reference(stored.json()));
        let [began, ended] = id.and_then(|id| self.traces.remove(&id)).unwrap_or_default();
        if role == Role::Assistant {
            self.ledger.bill(id, body.usage(), &mut message);
            self.tools_ended = ended;
            outcome(body, &mut message);
        }
        message.timestamp = message.timestamp.or(began);

        let blocks = List::each(body.content());
        let is_result =
            |block: &Block<'_>| role == Role::User && matches!(block, Block::ToolResult(_));
        let others = blocks.clone().filter(|block| !is_result(block));
        if blocks.clone().any(|block| is_result(&block)) {
            let timestamp = self.tools_ended.take().or(message.timestamp);
            let mut answer = Message { role: Role::Tool, timestamp, ..message.clone() };
            blocks.filter(is_result).for_each(|block| push(block, out.cx.detail, &mut answer));
            out.message(MAIN, answer)?;
            if others.clone().next().is_none() {
                return Ok(());
            }
        }
        let detail =
            out.cx.detail.max(if role == Role::User { Detail::Text } else { Detail::Summary });
        others.for_each(|block| push(block, detail, &mut message));
        out.message(MAIN, message)
    }

    /// Without a time, two threads that merely begin alike would pass for copies.
    fn origin(&mut self, body: Body<'_>, time: Option<Timestamp>) -> Option<String> {
        let content = body.content().map_or(0, |content| hash(content.json().raw()));
        let millis = time.map_or(0, |time| time.as_millis() as u64);
        self.digest = hash([self.digest, content, millis].map(u64::to_le_bytes).as_flattened());
        self.is_dated |= time.is_some();
        self.is_dated.then(|| format!("{:016x}", self.digest))
    }
}

fn outcome(body: Body<'_>, message: &mut Message) {
    message.duration_ms = body.turn_elapsed_ms().map(|millis| millis as u64);
    let Some(state) = body.state() else { return };
    message.error = state.error().and_then(|error| error.message()).map(Into::into);
    message.status = match state.kind().as_deref() {
        Some("complete") => Some(MessageStatus::Complete),
        Some("streaming") => Some(MessageStatus::InProgress),
        Some("cancelled") => Some(MessageStatus::Cancelled),
        Some("error") => Some(MessageStatus::Error),
        _ => None,
    };
}

fn push(block: Block<'_>, detail: Detail, message: &mut Message) {
    let parts = &mut message.parts;
    match block {
        Block::Unknown(json) if !json.has("summary") => {
            let kind = block.note_unknown();
            parts.extend((detail == Detail::Full).then(|| json.to_other(kind)));
        }
        _ if detail == Detail::Summary => {}
        Block::Text(text) if message.role == Role::System => {
            parts.extend(text.text().and_then(|text| Part::context(text.get(), Some("info"))));
        }
        Block::Text(text) => parts.extend(text.text().and_then(|text| Part::text(text.get()))),
        Block::Thinking(it) => push_parts(anthropic::Block::Thinking(it), detail, parts),
        Block::ToolUse(it) => {
            push_parts(anthropic::Block::ToolUse(it), detail, parts);
            if let Some(Part::ToolCall(call)) = parts.last_mut()
                && matches!(&*call.name, "oracle" | "librarian")
            {
                call.category = ToolCategory::Agent;
            }
        }
        _ if detail == Detail::Text => {}
        Block::ToolResult(it) => {
            let call_id = it.tool_use_id().unwrap_or_default().into();
            let ended = it.run().and_then(result);
            parts.extend(ended.map(|result| Part::ToolResult(ToolResult { call_id, ..result })));
        }
        Block::Image(image) => parts.push(Part::Attachment(attachment(image))),
        Block::ManualCommand(it) => {
            let command = it.args().and_then(|args| args.cmd()).unwrap_or_default();
            let output = it.tool_run().and_then(result).unwrap_or_default().text;
            parts.extend(Part::context(format!("{command}\n{output}"), block.tag().as_deref()));
        }
        Block::Summary(_) | Block::Unknown(_) => {
            let summary = SummaryBlock::from(block.json()).summary().and_then(|it| it.summary());
            parts.push(Part::compaction(summary.map(|text| text.get())));
        }
    }
}

/// Absent while the tool has not ended.
fn result(run: Run<'_>) -> Option<ToolResult> {
    let status = match &*run.status()? {
        "done" => ToolStatus::Ok,
        "error" => ToolStatus::Error,
        "cancelled" => ToolStatus::Cancelled,
        "rejected-by-user" => ToolStatus::Denied,
        _ => return None,
    };
    let value = run.result().filter(|value| !value.is_null());
    let output = value.map(Output::from);
    let members = output.into_iter().flat_map(|it| [it.output(), it.content(), it.diff(), value]);
    let text = (run.error().and_then(|error| error.message()))
        .or_else(|| members.flatten().find_map(Json::as_str))
        .or_else(|| value.map(|value| value.to_raw_json().to_string().into()))
        .or_else(|| run.reason());
    let mut result =
        ToolResult { status: Some(status), ..ToolResult::new("", text.unwrap_or_default(), None) };
    if let Some(code) = output.and_then(|output| output.exit_code()) {
        result.exited(code);
    }
    Some(result)
}

fn attachment(image: Image<'_>) -> Attachment {
    let content = image.source().and_then(|source| match source.data() {
        Some(data) => Some(media::from_base64(data, source.media_type())),
        None => source.url().map(media::from_url),
    });
    let content = content.unwrap_or_default();
    Attachment {
        uri: image.source_path().map(|path| paths::from_uri(&path)).or(content.uri),
        ..content
    }
}
