//! The content of a message, in any chat.

use super::schema::{self, Block, Entry};
use crate::container::json::{Document, List, Str};
use crate::formats::anthropic::{self, map::push_parts};
use crate::formats::openai_chat::Url;
use crate::formats::support::{ChatNo, Resumable, Sink, edits, media, patch, paths, tags};
use crate::model::{
    Detail, FileEdit, Message, MessageStatus, Part, RawJson, Result, Role, ToolCall, ToolCategory,
    ToolResult, ToolStatus,
};
use std::collections::HashMap;

#[derive(Clone)]
pub(super) struct Mapper {
    chat: ChatNo,
    model: Option<String>,
    /// The subagents that no result has named yet.
    pub unclaimed: Vec<String>,
    /// For the others, the call whose result did.
    pub spawns: HashMap<String, String>,
}

impl Resumable for Mapper {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.model == fresh.model
    }
}

impl Mapper {
    pub(super) fn new(chat: ChatNo, model: Option<Str<'_>>) -> Self {
        let model = model.filter(|model| !matches!(&**model, "" | "auto")).map(Into::into);
        Self { chat, model, unclaimed: Vec::new(), spawns: HashMap::new() }
    }

    pub(super) fn entry(
        &mut self,
        out: &mut Sink<'_>,
        entry: Entry<'_>,
        mut message: Message,
    ) -> Result<()> {
        let stored = schema::TextEntry::from(entry.json());
        let text = || {
            stored
                .text()
                .or(stored.content())
                .or(stored.summary())
                .map(|it| it.get())
                .unwrap_or_default()
        };
        match entry {
            Entry::Message(it) => {
                return it.message().map_or(Ok(()), |it| self.message(out, it, message));
            }
            Entry::User(_) => {
                message.role = Role::User;
                push_prompt(&text(), &mut message.parts);
            }
            Entry::Assistant(_) => {
                message.role = Role::Assistant;
                message.parts.extend(Part::text(text()));
            }
            Entry::Compaction(_) => message.parts.push(Part::compaction(Some(text()))),
            Entry::System(_) | Entry::BranchSummary(_) => {
                message.parts.extend(Part::context(text(), entry.tag().as_deref()));
            }
            Entry::Unknown(_) => {
                entry.note_unknown();
                return Ok(());
            }
        }
        message.refs.extend(out.reference(entry.json()));
        self.emit(out, message)
    }

    /// The parts that `message` comes with go last.
    pub(super) fn message(
        &mut self,
        out: &mut Sink<'_>,
        stored: schema::Message<'_>,
        mut message: Message,
    ) -> Result<()> {
        let role = stored.role().unwrap_or_default();
        message.role = match &*role {
            "user" => Role::User,
            "assistant" | "assistant_interrupted" => Role::Assistant,
            "system" | "developer" => Role::System,
            _ => {
                stored.json().note_unknown("role", "role");
                return Ok(());
            }
        };
        message.status = (role == "assistant_interrupted").then_some(MessageStatus::Cancelled);
        message.refs.extend(out.reference(stored.json()));
        let attached = std::mem::take(&mut message.parts);
        let blocks = List::each(stored.content());
        let is_result = |block: &Block<'_>| role == "user" && matches!(block, Block::ToolResult(_));
        let others = blocks.clone().filter(|block| !is_result(block));
        if blocks.clone().any(|block| is_result(&block)) {
            let mut answer = Message { role: Role::Tool, ..message.clone() };
            blocks.filter(is_result).for_each(|block| self.push(out, block, &mut answer));
            self.emit(out, answer)?;
            if others.clone().next().is_none() {
                return Ok(());
            }
        }
        others.for_each(|block| self.push(out, block, &mut message));
        if message.role == Role::User && matches!(message.parts[..], [Part::Compaction { .. }]) {
            message.role = Role::System;
        }
        message.parts.extend(attached);
        self.emit(out, message)
    }

    pub(super) fn emit(&self, out: &mut Sink<'_>, mut message: Message) -> Result<()> {
        message.model = self.model.clone().filter(|_| message.role == Role::Assistant);
        out.message(self.chat, message)
    }

    fn push(&mut self, out: &mut Sink<'_>, block: Block<'_>, message: &mut Message) {
        let (detail, parts) = (out.cx.detail, &mut message.parts);
        match block {
            Block::Text(it) if message.role == Role::Assistant => {
                push_parts(anthropic::Block::Text(it), detail, parts)
            }
            Block::Text(it) => match it.text().map(|text| text.get()).unwrap_or_default() {
                text if message.role == Role::User => push_prompt(&text, parts),
                text if is_summary(&text) => parts.push(Part::compaction(Some(text))),
                text => parts.extend(Part::context(text, None)),
            },
            Block::Thinking(it) => push_parts(anthropic::Block::Thinking(it), detail, parts),
            Block::ToolUse(it) => {
                push_parts(anthropic::Block::ToolUse(it), detail, parts);
                if let Some(Part::ToolCall(call)) = parts.last_mut() {
                    complete_call(call, out);
                }
            }
            Block::ToolResult(it) => {
                let names = |id: &mut String| {
                    memchr::memmem::find(it.json().raw(), id.as_bytes()).is_some()
                };
                let call = it.tool_use_id().unwrap_or_default();
                self.spawns
                    .extend(self.unclaimed.extract_if(.., names).map(|id| (id, call.to_string())));
                let at = parts.len();
                push_parts(anthropic::Block::ToolResult(it), detail, parts);
                if let Some(Part::ToolResult(result)) = parts.get_mut(at) {
                    complete_result(result);
                }
            }
            Block::ServerToolResult(it) => {
                push_parts(anthropic::Block::ServerToolResult(it), detail, parts)
            }
            Block::Image(it) => {
                let url = match it.image_url() {
                    Some(Url::Bare(url)) => Some(url),
                    Some(Url::Wrapped(wrapped)) => wrapped.url(),
                    None => None,
                };
                parts.push(Part::Attachment(
                    url.filter(|_| detail == Detail::Full).map(media::from_url).unwrap_or_default(),
                ));
            }
            Block::Unknown(json) => parts.push(json.to_other(block.note_unknown())),
        }
    }
}

fn is_summary(text: &str) -> bool {
    let start = text.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
    start.starts_with("Another language model started to solve this problem")
        || start.starts_with("Conversation Summary (Auto-Generated)")
}

fn push_prompt(text: &str, parts: &mut Vec<Part>) {
    const MENTIONS: &str = "Local context from @mentions:";
    const DONE: &str = "</codewhale:subagent.done>";
    if is_summary(text) {
        return parts.push(Part::compaction(Some(text)));
    }
    if text.starts_with("[Codewhale restored ") || text.trim_end().ends_with(DONE) {
        return parts.extend(Part::context(text, Some("subagent")));
    }
    let rule = text
        .match_indices(MENTIONS)
        .find_map(|(at, _)| text[..at].trim_end().strip_suffix("\n---"));
    let (typed, mentions) = text.split_at(rule.unwrap_or(text).len());
    let typed = if mentions.is_empty() { typed } else { typed.trim_end() };
    tags::peel(typed, &["turn_meta", "codewhale:runtime_event"], parts);
    parts.extend(Part::context(mentions.trim_start(), Some("mentions")));
}

fn complete_call(call: &mut ToolCall, out: &mut Sink<'_>) {
    if call.name.starts_with("terminal/") {
        call.category = ToolCategory::Shell;
    }
    if call.category != ToolCategory::Edit || !out.wants(Detail::Full) {
        return;
    }
    let Ok(input) = Document::parse(call.input.as_str().into()) else { return };
    let (input, cwd) = (input.root(), out.header.cwd.as_deref());
    let whole =
        input.get("replace").or(input.get("changes")).into_iter().flat_map(|it| it.children());
    let whole = whole.filter_map(|file| {
        let (path, new) = (file.peek::<Str>("path")?, file.peek::<Str>("content").map(Into::into));
        Some(FileEdit { path: paths::resolve(cwd, &path), new, ..FileEdit::default() })
    });
    let mut found: Vec<_> = whole.collect();
    found
        .extend(input.peek::<Str>("patch").into_iter().flat_map(|diff| patch::unified(&diff, cwd)));
    if found.is_empty() {
        // Models sometimes write the list as JSON inside a string.
        let unquoted =
            input.get("edits").zip(input.get("path")).filter(|(it, _)| it.raw_str().is_some());
        let unquoted = unquoted.map(|(edits, path)| ToolCall {
            input: RawJson::object([("path", path.to_raw_json()), ("edits", edits.to_arguments())]),
            ..call.clone()
        });
        found = edits::of_call(unquoted.as_ref().unwrap_or(call), cwd);
    }
    out.expect_edits(&call.id, found);
}

/// Exit codes and refusals are only in the text.
fn complete_result(result: &mut ToolResult) {
    let (first, last) = (result.text.lines().next(), result.text.lines().next_back());
    let is_denied =
        first.is_some_and(|it| it.contains("Tool '") && it.contains("' denied by user"));
    let code = last.and_then(|line| line.strip_prefix("Command exited with code ")).or_else(|| {
        let rest = first?.strip_prefix("Command failed (exit code")?;
        rest.split(|c: char| !c.is_ascii_digit() && c != '-').find(|it| !it.is_empty())
    });
    if let Some(code) = code.and_then(|code| code.trim().parse().ok()) {
        result.exited(Some(code));
    } else if is_denied {
        result.status = Some(ToolStatus::Denied);
    }
}
