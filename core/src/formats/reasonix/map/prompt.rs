//! What the person typed, apart from what the client wrote in their role.

use crate::container::json::{Document, Json, Str};
use crate::formats::reasonix::Message;
use crate::formats::support::{ChatNo, MAIN, Sink, tags};
use crate::model::Part;

#[rustfmt::skip]
const INJECTED: [&str; 20] = [
    "active-goal", "autoresearch-runtime", "available-skills", "background-jobs",
    "capability-route", "completion-contract", "context-budget", "delivery-runtime",
    "execution-policy", "hook-context", "interrupted-turn-recovery", "memory-recall",
    "memory-update", "project-instructions", "reasoning-language", "response-language",
    "session-context", "subagent-context", "workspace", "workspace-context",
];

/// How the client's own turns begin, in versions that do not mark them.
const NUDGES: [&str; 8] = [
    "Continue pursuing the active goal",
    "Goal signaled complete",
    "Host final-answer readiness check",
    "No tool calls in recent turns.",
    "Plan approved — ",
    "The agent signaled goal completion",
    "The previous assistant response ",
    "You are already in the executor phase",
];

const SUMMARIES: [&str; 5] = [
    "<compaction-summary>",
    "\\u003ccompaction-summary\\u003e",
    "Summary of earlier conversation (compacted",
    "Summary of the later conversation (compacted",
    "[CONVERSATION HISTORY SUMMARY",
];

pub(super) fn is_summary(message: Message<'_>) -> bool {
    let text = message.json().get("content").and_then(Json::raw_str).unwrap_or_default();
    SUMMARIES.iter().any(|start| text.starts_with(start.as_bytes()))
        && message.origin().as_deref() != Some("user")
        && message.chat().role().as_deref() != Some("tool")
}

pub(super) fn summary(text: &str) -> Part {
    Part::compaction(Some(tags::inner(text, "compaction-summary").unwrap_or(text).trim()))
}

pub(super) fn push(
    message: Message<'_>,
    content: &str,
    chat: ChatNo,
    parts: &mut Vec<Part>,
    out: &mut Sink<'_>,
) {
    let origin = message.origin();
    if out.header.cwd.is_none() && origin.as_deref() != Some("user") {
        out.header.cwd = workspace(content);
    }
    if origin.as_deref() == Some("host") || message.host_authored() == Some(true) {
        let label = INJECTED.into_iter().find(|tag| tags::opens(content, tag));
        return parts.extend(Part::context(content, label));
    }
    // A subagent's `raw_content` is what its parent was told.
    let raw = message.raw_content().map(|raw| raw.get()).filter(|raw| !raw.is_empty());
    let raw = raw.filter(|raw| chat == MAIN || content.contains(&**raw));
    let compiled = raw.is_none().then(|| compiled_from(content)).flatten();
    let typed = raw.as_deref().or(compiled.as_deref()).unwrap_or(content);
    let sent = message.provider_content().map_or(content.into(), |sent| sent.get());
    let (before, after) = sent.rsplit_once(typed).unwrap_or((&sent, ""));
    parts.extend(Part::context(before.trim(), None));
    let steer = typed.split_once("]\n").filter(|_| typed.starts_with("[Mid-turn steer queued"));
    tags::peel(steer.map_or(typed, |(_, said)| said), &INJECTED, parts);
    parts.extend(Part::context(after.trim(), None));
    for part in parts.iter_mut().filter(|_| origin.is_none()) {
        if let Part::Text { text } = part
            && NUDGES.iter().any(|start| text.starts_with(start))
        {
            *part = Part::Context { text: std::mem::take(text), label: None };
        }
    }
}

/// Up to 1.17, a prompt could be replaced by a plan that quotes it.
fn compiled_from(content: &str) -> Option<String> {
    let plan = Document::parse(tags::inner(content, "memory-compiler-execution")?.into()).ok()?;
    let inner = plan.root().get("planner_ir").into_iter().chain([plan.root()]);
    inner.filter_map(|json| json.peek::<Str<'_>>("source_event")).map(String::from).next()
}

fn workspace(content: &str) -> Option<String> {
    let mut lines = tags::inner(content, "session-context")?.lines();
    let quoted = lines.find_map(|line| line.split_once("Current workspace: "))?.1;
    serde_json::Deserializer::from_str(quoted).into_iter().next()?.ok()
}
