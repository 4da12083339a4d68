//! Lines to messages, in one pass. Only the message at hand is held.

use super::{Line, Record, SubagentMeta, layout};
use crate::container::json::List;
use crate::container::{Hashes, Input, hash};
use crate::formats::gemini::calls::{Calls, Outcome};
use crate::formats::gemini::prompt;
use crate::formats::gemini_parts::Parts;
use crate::formats::gemini_parts::map::{Counters, push_rest, push_said};
use crate::formats::support::{ChatNo, MAIN, Resumable, Sink, Tree, origin_key};
use crate::model::{
    Chat, ChatKind, Detail, Fork, Git, Message, Part, Result, Role, ToolStatus, Usage,
};
use std::borrow::Cow;
use std::path::PathBuf;

/// Subtypes that say nothing about the conversation, or repeat it.
#[rustfmt::skip]
const BOOKKEEPING: [&str; 24] = [
    "agent_bootstrap", "agent_launch_prompt", "agent_retry", "agent_session_ready", "at_command",
    "attribution_snapshot", "background_task_completed", "branch_checkpoint", "cron",
    "file_history_snapshot", "goal_runtime", "goal_state", "goal_turn_end", "notification",
    "omni_recall", "parent_session", "realtime_message", "rewind", "session_model",
    "session_source", "slash_command", "turn_result", "ui_telemetry", "user_text_elements",
];

/// The starts of subtypes that are written beside the conversation, and so never end a branch.
const BESIDE: [&str; 3] = ["session_artifact_", "session_sources_snapshot", "managed_session_"];

const MID_TURN: &str = "[User message received during tool execution]:";

pub(super) fn session(first: &Input, others: &[PathBuf], out: &mut Sink<'_>) -> Result<()> {
    out.header.archived = first.path().is_some_and(layout::is_archived).then_some(true);
    let mut spawned = Vec::from_iter(Transcript::read(first, others.is_empty(), out)?);
    for path in others {
        let input = out.cx.open_file(path);
        let outcome = input.and_then(|input| Transcript::read(&input, false, out));
        spawned.extend(out.tolerate(outcome)?.flatten());
    }
    // A subagent's call may lie in the file of another that was read after it.
    for (chat, call_id) in spawned {
        let parent = out.spawned_by(Some(&call_id));
        if parent.chat_id != out.chat_mut(chat).id {
            out.chat_mut(chat).parent = Some(parent);
        }
    }
    Ok(())
}

/// A line's id and its parent's.
type Link = (String, Option<String>);

#[derive(Clone, Default)]
struct Transcript {
    /// Known from the first line on.
    chat: Option<ChatNo>,
    call_id: Option<String>,
    /// A subagent's lines do not name it.
    model: Option<String>,
    /// No subagent has a file, so only telemetry tells what they spent.
    is_alone: bool,
    calls: Calls,
    tree: Tree,
    leaf: Option<String>,
    /// The message that may still get fragments, and the lines that came after it.
    held: Option<(Message, Link)>,
    waiting: Vec<Link>,
    /// The ids of the messages so far, and of those with usage.
    seen: Hashes,
    paid: Hashes,
}

impl Resumable for Transcript {}

impl Transcript {
    /// Gives a subagent's chat with the id of its call.
    fn read(input: &Input, is_alone: bool, out: &mut Sink<'_>) -> Result<Option<(ChatNo, String)>> {
        let mut this = Self { is_alone, ..Self::default() };
        let outcome =
            out.log::<Record, _>(input, is_alone, &mut this, |this, out, record, number| {
                if this.chat.is_none() {
                    this.chat = Some(this.start(record.json().into(), input, out)?);
                }
                this.record(record, number, out)
            });
        this.flush(out)?;
        outcome?;
        out.supersede(this.chat.unwrap_or(MAIN), this.tree.abandoned(this.leaf.as_deref()))?;
        Ok(this.chat.zip(this.call_id))
    }

    fn start(&mut self, line: Line<'_>, input: &Input, out: &mut Sink<'_>) -> Result<ChatNo> {
        let own = line.agent_id().filter(|_| line.is_sidechain() == Some(true));
        let Some(id) = own.as_deref().or(input.path().and_then(layout::agent_id)) else {
            return Ok(MAIN);
        };
        let mut chat = Chat::new(ChatKind::Subagent, id);
        chat.agent_name = line.agent_name().map(Cow::into_owned);
        // As a rule, the id is the agent's name and the call's id.
        let rest = chat.agent_name.as_ref().and_then(|name| id.strip_prefix(name)?.get(1..));
        self.call_id = rest.map(str::to_owned);
        if let Some(path) = input.path()
            && let Some(meta) = out.document::<SubagentMeta>(&path.with_extension("meta.json"))?
        {
            let meta = meta.get();
            self.call_id = meta.tool_use_id().map(Cow::into_owned).or(self.call_id.take());
            self.model = meta.model().map(Cow::into_owned);
            chat.title = meta.description().map(Cow::into_owned);
            chat.agent_name = chat.agent_name.or_else(|| Some(meta.agent_type()?.into()));
            out.report(meta.json().take_notes());
        }
        chat.parent = Some(out.spawned_by(self.call_id.as_deref()));
        out.chat(chat)
    }

    fn record(&mut self, record: Record<'_>, number: u64, out: &mut Sink<'_>) -> Result<()> {
        let line = Line::from(record.json());
        self.header(line, out);
        let subtype = line.subtype().unwrap_or_default();
        let id = line.uuid().map_or_else(|| format!("line-{number}"), Cow::into_owned);
        // An unknown parent stands for the line before. Only a prompt or a rewind starts afresh.
        let is_root = line.json().get("parentUuid").is_some_and(|it| it.is_null())
            && (subtype == "rewind" || matches!(record, Record::User(_)));
        let parent = line.parent_uuid().map(Cow::into_owned).or((!is_root).then(String::new));
        let is_beside = BESIDE.iter().any(|start| subtype.starts_with(start));
        if !is_beside {
            self.leaf = Some(id.clone());
        }
        let may_bill = subtype == "ui_telemetry" && self.is_alone && self.chat == Some(MAIN);
        let spent = may_bill.then(|| subagents_call(line)).flatten();
        let role = match (record, &*subtype) {
            _ if spent.is_some() => Role::System,
            (Record::User(_), _) => Role::User,
            (Record::Assistant(_), _) => Role::Assistant,
            (Record::ToolResult(_), _) => Role::Tool,
            (Record::System(_), "chat_compression") => Role::System,
            _ => {
                if let Record::Unknown(_) = record {
                    record.note_unknown();
                } else if subtype == "custom_title" {
                    let title = line.system_payload().and_then(|it| it.custom_title());
                    out.header.title = title.map(Cow::into_owned);
                } else if !is_beside && !BOOKKEEPING.contains(&&*subtype) {
                    line.json().note_unknown("system record", "subtype");
                }
                self.waiting.push((id, parent));
                return Ok(());
            }
        };
        let (mut message, link) = self.open(role, line, (id, parent), out)?;
        message.timestamp = message.timestamp.max(line.timestamp());
        message.refs.extend(out.reference(line.json()));
        let content = line.message().and_then(|message| message.parts());
        match role {
            Role::User => message.parts.append(&mut user(line, content, out.cx.detail)),
            Role::Assistant => self.response(line, content, &mut message, out),
            Role::Tool => self.results(line, content, &mut message.parts, out),
            _ => match spent {
                Some(usage) => (message.model, message.usage) = (usage.model.clone(), vec![usage]),
                None => message.parts.push(compaction(line, out.cx.detail)),
            },
        }
        self.held = Some((message, link));
        Ok(())
    }

    /// The message that a line adds to, new or held.
    fn open(
        &mut self,
        role: Role,
        line: Line<'_>,
        mut link: Link,
        out: &mut Sink<'_>,
    ) -> Result<(Message, Link)> {
        // A subagent's calls follow their response on lines of their own.
        let is_call = role == Role::Assistant
            && self.chat != Some(MAIN)
            && line.usage_metadata().is_none()
            && link.1.as_ref()
                == self.waiting.last().or(self.held.as_ref().map(|it| &it.1)).map(|it| &it.0);
        let goes_on = |(message, own): &mut (Message, Link)| {
            message.role == role && (own.0 == link.0 || is_call)
        };
        if let Some(held) = self.held.take_if(goes_on) {
            self.waiting.extend((held.1.0 != link.0).then_some(link));
            return Ok(held);
        }
        self.flush(out)?;
        let mut message = Message::new(role, &link.0, None);
        message.native_id = line.uuid().map(Cow::into_owned);
        message.origin_key = line.uuid().and_then(|id| origin_key(&id, line.timestamp()));
        message.inherited = line.forked_from().is_some();
        if !self.seen.insert(hash(&link.0)) {
            // A late fragment starts no branch.
            link.1 = Some(String::new());
        }
        Ok((message, link))
    }

    fn flush(&mut self, out: &mut Sink<'_>) -> Result<()> {
        if let Some((mut message, (id, parent))) = self.held.take() {
            if !message.usage.is_empty() && !self.paid.insert(hash(&id)) {
                message.usage.clear();
            }
            message.usage.iter_mut().for_each(|usage| usage.model.clone_from(&message.model));
            let before = self.tree.enter(&id, parent.as_deref());
            message.parent_id = before.map(|before| out.id_of(before).to_owned());
            self.tree.emitted(out.tracked(self.chat.unwrap_or(MAIN), message)?);
        }
        for (id, parent) in self.waiting.drain(..) {
            self.tree.enter(&id, parent.as_deref());
        }
        Ok(())
    }

    fn header(&self, line: Line<'_>, out: &mut Sink<'_>) {
        let header = &mut out.header;
        header.cwd = header.cwd.take().or_else(|| Some(line.cwd()?.into()));
        header.agent_version = header.agent_version.take().or_else(|| Some(line.version()?.into()));
        header.git = header.git.take().or_else(|| Git::known(line.git_branch(), None, None));
        if let Some(source) = line.forked_from().filter(|_| self.chat == Some(MAIN)) {
            let key = source.session_id().map(|id| format!("{}:{id}", header.agent));
            let message_id = source.message_uuid().map(Cow::into_owned);
            header.forked_from = Some(Fork { key, message_id });
        }
    }

    fn response(
        &mut self,
        line: Line<'_>,
        content: Option<Parts<'_>>,
        message: &mut Message,
        out: &Sink<'_>,
    ) {
        let model = || line.model().map(Cow::into_owned).or_else(|| self.model.clone());
        message.model = message.model.take().or_else(model);
        if let Some(usage) = line.usage_metadata().and_then(|it| Counters::from(it).usage(false)) {
            message.usage = vec![usage];
        }
        for piece in Parts::each(content) {
            push_said(piece, out.cx.detail, &mut message.parts);
            push_rest(piece, out.cx.detail, &mut message.parts);
            let call = piece.part().and_then(|part| part.function_call());
            message.parts.extend(call.and_then(|call| self.calls.call(call, false, out)));
        }
    }

    fn results(
        &mut self,
        line: Line<'_>,
        content: Option<Parts<'_>>,
        parts: &mut Vec<Part>,
        out: &Sink<'_>,
    ) {
        if !out.wants(Detail::Full) {
            return;
        }
        let mut ends: Vec<_> = Parts::responses(content).map(Outcome::from).collect();
        let stored = line.tool_call_result();
        if let Some(stored) = stored {
            if ends.is_empty() {
                ends.push(Outcome::default());
            }
            let id = stored.call_id();
            let is_its = |end: &&mut Outcome<'_>| id.is_none() || end.id.is_none() || end.id == id;
            if let Some(end) = ends.iter_mut().find(is_its) {
                (end.status, end.display) = (stored.status(), stored.result_display());
                end.duration_ms = stored.duration_ms().map(|millis| millis as u64);
                end.id = end.id.take().or(id);
            }
        }
        let first = parts.len();
        ends.into_iter().for_each(|end| self.calls.result(end, out, parts));
        if stored.and_then(|it| it.error_type()).is_some_and(|kind| kind == "execution_denied")
            && let Some(Part::ToolResult(result)) = parts.get_mut(first)
        {
            result.status = Some(ToolStatus::Denied);
        }
        parts.extend(Part::context(Parts::text(content), Some("tool_output")));
        Parts::each(content).for_each(|piece| push_rest(piece, Detail::Full, parts));
    }
}

fn user(line: Line<'_>, content: Option<Parts<'_>>, detail: Detail) -> Vec<Part> {
    let (subtype, provenance) = (line.subtype(), line.provenance());
    let injected = match (subtype.as_deref(), provenance.as_deref()) {
        (Some("mid_turn_user_message" | "realtime_message"), _) | (None, Some("real_user")) => None,
        (subtype, provenance) => subtype.or(provenance.filter(|_| line.is_sidechain().is_none())),
    };
    let shown = line.system_payload().and_then(|it| it.display_text()).map(|text| text.get());
    let mut parts = prompt::parts(content, shown.as_deref().filter(|_| injected.is_none()), detail);
    if let Some(label) = injected {
        prompt::demote(&mut parts, label);
    } else if let Some(Part::Text { text }) = parts.first_mut()
        && let Some(typed) = text.trim_start().strip_prefix(MID_TURN)
    {
        *text = typed.trim_start().to_owned();
    }
    parts
}

/// The usage in a telemetry line, if a subagent made the call.
fn subagents_call(line: Line<'_>) -> Option<Usage> {
    let event = line.system_payload()?.ui_event()?;
    // The id of a prompt is `<session>########<n>`, or `<session>#<subagent>#<n>`.
    let is_subagents = event.name()? == "qwen-code.api_response"
        && event.prompt_id()?.split('#').nth(1).is_some_and(|id| !id.is_empty());
    let counters = is_subagents.then(|| Counters {
        prompt: event.input_token_count(),
        cached: event.cached_content_token_count(),
        candidates: event.output_token_count(),
        thoughts: event.thoughts_token_count(),
        tool_prompt: None,
        total: event.total_token_count(),
    })?;
    Some(Usage { model: event.model().map(Cow::into_owned), ..counters.usage(false)? })
}

fn compaction(line: Line<'_>, detail: Detail) -> Part {
    let history = line.system_payload().and_then(|it| it.compressed_history());
    let first = List::each(history).next().filter(|_| detail == Detail::Full);
    Part::compaction(first.map(|content| Parts::text(content.parts())))
}
