//! Entries to messages.

use super::entry::Entry;
use super::schema::{Delegation, Outcome};
use crate::container::json::{Document, List};
use crate::container::{HashedMap, hash};
use crate::formats::support::{ChatNo, Resumable, Sink};
use crate::model::{
    ChatParent, Message, Part, Result, Role, Timestamp, ToolCategory, ToolResult, ToolStatus,
};
use std::collections::VecDeque;

#[derive(Clone, Default)]
pub(super) struct Mapper {
    pub model: Option<String>,
    /// The calls of the last response that were stored without an id, and have no answer yet.
    unnamed: VecDeque<String>,
    /// The calls that handed out each goal. A subagent's row names none.
    goals: HashedMap<Vec<(Option<Timestamp>, ChatParent)>>,
}

impl Resumable for Mapper {}

impl Mapper {
    pub(super) fn entry(&mut self, out: &mut Sink<'_>, chat: ChatNo, entry: Entry) -> Result<()> {
        let Entry { mut message, answer, summary, trace } = entry;
        if summary.is_some() {
            let id = format!("{}-summary", message.id);
            let notice = Message {
                parts: vec![Part::compaction(summary)],
                refs: message.refs.clone(),
                inherited: message.inherited,
                ..Message::new(Role::System, id, message.timestamp)
            };
            out.message(chat, notice)?;
        }
        if trace.key.is_none() {
            return Ok(());
        }
        out.derive_edits();
        message.origin_key = message.native_id.as_ref().map(|uid| format!("hermes:{uid}"));
        if let Some((text, call_id)) = answer {
            let call_id = self.unnamed.pop_front().unwrap_or(call_id);
            message.parts.insert(0, Part::ToolResult(result(call_id, text)));
        } else if message.role == Role::Assistant {
            message.model.clone_from(&self.model);
            self.unnamed.clear();
        }
        let mut goals = Vec::new();
        for part in &mut message.parts {
            let Part::ToolCall(call) = part else { continue };
            if call.id.is_empty() {
                // Other calls are left out of a summary, and must not move the ids of these.
                let name = hash([&call.name, call.input.as_str()].concat()) as u32;
                call.id = format!("{}-{name:08x}", message.id);
                self.unnamed.push_back(call.id.clone());
            }
            if call.category == ToolCategory::Agent
                && let Ok(input) = Document::parse(call.input.as_str().into())
            {
                let input = Delegation::from(input.root());
                let all = List::each(input.tasks()).chain([input]).filter_map(Delegation::goal);
                goals.extend(all.map(|goal| (hash(goal.trim()), call.id.clone())));
            }
        }
        let time = message.timestamp;
        out.message(chat, message)?;
        for (goal, call_id) in goals {
            self.goals.entry(goal).or_default().push((time, out.spawned_by(Some(&call_id))));
        }
        Ok(())
    }

    /// The last call that gave this goal before `start`.
    pub(super) fn caller(&self, goal: &str, start: Option<Timestamp>) -> Option<ChatParent> {
        let calls = self.goals.get(&hash(goal.trim()))?;
        let before = calls.iter().filter(|(time, _)| *time <= start).max_by_key(|(time, _)| *time);
        before.or(calls.first()).map(|(_, call)| call.clone())
    }
}

pub(super) fn client(out: &mut Sink<'_>, source: &str) {
    out.header.interactive = match source {
        "" | "unknown" => return,
        "cron" | "batch" | "tool" | "subagent" | "webhook" => Some(false),
        _ => None,
    };
    out.header.client = Some(source.to_owned());
}

/// Hermes has no flag for failure. Most tools answer with a line of JSON, which hints may follow.
fn result(call_id: String, text: String) -> ToolResult {
    let parse = |json: &str| json.starts_with('{').then(|| Document::parse(json.into()).ok())?;
    let (line, hints) = text.split_at(text.find('\n').unwrap_or(text.len()));
    let parsed = parse(line).map(|it| (it, hints)).or_else(|| Some((parse(&text)?, "")));
    let Some((document, hints)) = parsed else {
        let status = [
            ("Error executing tool", ToolStatus::Error),
            ("Error: ", ToolStatus::Error),
            ("[Tool execution cancelled", ToolStatus::Cancelled),
            ("[Tool execution skipped", ToolStatus::Denied),
        ];
        let status = status.into_iter().find(|(start, _)| text.starts_with(start)).map(|it| it.1);
        return ToolResult { status, ..ToolResult::new(call_id, text, None) };
    };
    let outcome = Outcome::from(document.root());
    let error = outcome.error().filter(|it| !matches!(it.raw(), b"\"\"" | b"false"));
    let shown = outcome.exit_code().and(outcome.output()).map(|output| {
        let pieces = [output.get(), error.and_then(|it| it.as_str()).unwrap_or_default()];
        pieces.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n") + hints
    });
    let failed = error.is_some() || outcome.success() == Some(false);
    let mut result = ToolResult::new(call_id, shown.unwrap_or(text), Some(failed));
    match outcome.status().as_deref() {
        Some("blocked") if failed => result.status = Some(ToolStatus::Denied),
        Some("cancelled") if failed => result.status = Some(ToolStatus::Cancelled),
        _ => result.exited(outcome.exit_code()),
    }
    result
}
