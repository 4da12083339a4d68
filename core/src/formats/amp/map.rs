use super::ledger::Unclaimed;
use super::schema::{
    self, Block, Body, Image, LedgerEvent, Output, Run, SummaryBlock, Thread, Trace,
};
use super::{EVENTS, MESSAGES, TRACES, id_of, layout};
use crate::container::json::{Json, List};
use crate::container::{hash, hash_json};
use crate::formats::anthropic::{self, map::push_parts};
use crate::formats::support::{ChatNo, Listed, MAIN, Sink, media, paths};
use crate::model::{
    Attachment, Chat, ChatKind, Detail, Fork, Git, Message, MessageStatus, Part, Result, Role,
    Timestamp, ToolCategory, ToolResult, ToolStatus,
};
use std::collections::HashMap;

/// The ids of the subagents' threads still to be read, each with the call that started it.
type Threads = HashMap<String, Option<String>>;

/// A thread's id is `T-` and a UUID.
const MAX_ID: usize = 64;

struct Mapper<'a> {
    chat: ChatNo,
    /// Sets a subagent's message ids apart.
    prefix: String,
    threads: &'a mut Threads,
    ledger: Unclaimed,
    /// By message: when the work on a prompt began, or when a response's tools began and ended.
    traces: HashMap<u64, [Option<Timestamp>; 2]>,
    tools_ended: Option<Timestamp>,
    /// A digest of the messages so far, which a fork shares as far as it is a copy.
    digest: u64,
    is_dated: bool,
}

pub(super) fn session(files: &[Listed], out: &mut Sink<'_>) -> Result<()> {
    out.derive_edits();
    let ids = files.iter().map(id_of).collect::<Result<Vec<_>>>()?;
    let mut threads: Threads = ids.iter().map(|id| (id.clone(), None)).collect();
    let mut chats: HashMap<&str, ChatNo> = HashMap::new();
    for (listed, id) in files.iter().zip(&ids) {
        let (thread, call) = (Thread::from(listed.head()), threads.remove(id).flatten());
        let (chat, prefix) = if *id == out.header.id {
            header(thread, out);
            (MAIN, String::new())
        } else {
            let above = layout::main_thread(listed).and_then(|id| chats.get(id.as_str()).copied());
            let call = Some(out.spawned_by(call.as_deref())).filter(|it| it.tool_call_id.is_some());
            let title = thread.title().map(Into::into);
            let chat = Chat { title, ..Chat::new(ChatKind::Subagent, id) };
            (out.chat_under(above.unwrap_or(MAIN), call, chat)?, format!("{id}/"))
        };
        chats.insert(id, chat);
        let (ledger, traces, tools_ended, digest, is_dated) = Default::default();
        let threads = &mut threads;
        Mapper { chat, prefix, threads, ledger, traces, tools_ended, digest, is_dated }
            .thread(listed, out)?;
    }
    Ok(())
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

impl Mapper<'_> {
    fn thread(mut self, listed: &Listed, out: &mut Sink<'_>) -> Result<()> {
        out.elements::<Trace>(listed, TRACES, |_, trace, _| {
            let id = trace.context().and_then(|context| context.message_id());
            if let Some(id) = id.filter(|_| trace.name().is_some_and(|name| name != "inference")) {
                self.traces.entry(id).or_insert([trace.start_time(), trace.end_time()]);
            }
            Ok(())
        })?;
        out.elements::<LedgerEvent>(listed, EVENTS, |out, event, number| {
            match self.threads.get_mut(&*event.subagent_thread_id().unwrap_or_default()) {
                // The subagent's own thread has the same calls.
                Some(call) => *call = event.tool_use_id().map(Into::into),
                None => self.ledger.push(out, event, format!("{}ledger-{number}", self.prefix)),
            }
            Ok(())
        })?;
        out.elements::<schema::Message>(listed, MESSAGES, |out, it, number| {
            self.message(out, it, number)
        })?;
        self.ledger.emit(self.chat, out)
    }

    /// The result of a call names the thread that it started.
    fn link(&mut self, block: Block<'_>) {
        let Block::ToolResult(result) = block else { return };
        let text = if self.threads.is_empty() { &[] } else { result.json().raw() };
        for start in memchr::memmem::find_iter(text, "T-") {
            let is_id = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'-';
            let len = text[start..].iter().take(MAX_ID).take_while(is_id).count();
            let id = str::from_utf8(&text[start..][..len]).unwrap_or_default();
            if let Some(call @ None) = self.threads.get_mut(id) {
                *call = result.tool_use_id().map(Into::into);
            }
        }
    }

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
        let mut message =
            Message::new(role, format!("{}{}", self.prefix, id.unwrap_or(number - 1)), time);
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
        blocks.clone().for_each(|block| self.link(block));
        let is_result =
            |block: &Block<'_>| role == Role::User && matches!(block, Block::ToolResult(_));
        let others = blocks.clone().filter(|block| !is_result(block));
        if blocks.clone().any(|block| is_result(&block)) {
            let timestamp = self.tools_ended.take().or(message.timestamp);
            let mut answer = Message { role: Role::Tool, timestamp, ..message.clone() };
            blocks.filter(is_result).for_each(|block| push(block, out.cx.detail, &mut answer));
            out.message(self.chat, answer)?;
            if others.clone().next().is_none() {
                return Ok(());
            }
        }
        let is_needed = role == Role::User || !self.threads.is_empty();
        let detail = out.cx.detail.max(if is_needed { Detail::Text } else { Detail::Summary });
        others.for_each(|block| push(block, detail, &mut message));
        if let Some(label) =
            body.source().and_then(|it| it.kind()).filter(|it| it == "course-correction")
        {
            let context = |part: Part| match part {
                Part::Text { text } => Part::context(text, Some(&*label)),
                part => Some(part),
            };
            message.parts = message.parts.into_iter().filter_map(context).collect();
        }
        out.message(self.chat, message)
    }

    /// Without a time, two threads that merely begin alike would pass for copies.
    fn origin(&mut self, body: Body<'_>, time: Option<Timestamp>) -> Option<String> {
        let content = body.content().map_or(0, |content| hash_json(content.json()));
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
    let status = match run.status().as_deref() {
        Some("done") => Some(ToolStatus::Ok),
        Some("error") => Some(ToolStatus::Error),
        Some("cancelled") => Some(ToolStatus::Cancelled),
        Some("rejected-by-user") => Some(ToolStatus::Denied),
        None if run.result().is_some() || run.error().is_some() => None,
        _ => return None,
    };
    let value = run.result().filter(|value| !value.is_null());
    let output = value.map(Output::from);
    let members = output.into_iter().flat_map(|it| [it.output(), it.content(), it.diff(), value]);
    let text = (run.error().and_then(|error| error.message()))
        .or_else(|| members.flatten().find_map(Json::as_str))
        .or_else(|| value.map(|value| value.to_raw_json().to_string().into()))
        .or_else(|| run.reason());
    let mut result = ToolResult { status, ..ToolResult::new("", text.unwrap_or_default(), None) };
    result.exited(output.and_then(|output| output.exit_code()));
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
