//! Tells what was typed from what Hermes put around it.

use crate::model::Part;

/// How the messages start that Hermes writes in the person's place.
const INJECTED: [(&str, &str); 8] = [
    ("[ASYNC DELEGATION ", "delegation"),
    ("[IMPORTANT: Background process ", "process"),
    ("[SYSTEM: Background process ", "process"),
    ("[IMPORTANT: MCP servers have been reloaded", "system"),
    ("[SYSTEM: MCP servers have been reloaded", "system"),
    ("[System: ", "system"),
    ("You've reached the maximum number of tool-calling iterations", "system"),
    ("[Your active task list was preserved", "todo"),
];

/// How the notes start that it puts before a prompt.
const NOTES: [&str; 6] = [
    "[System note: ",
    "[Note: model was just switched",
    "[IMPORTANT: You are running as a scheduled cron job",
    "[SYSTEM: You are running as a scheduled cron job",
    "[The user sent a",
    "[The user attached an image",
];

const APPENDED: [&str; 2] = ["\n\n--- Context Warnings ---", "\n\n--- Attached Context ---"];

pub(super) fn push(mut text: &str, parts: &mut Vec<Part>) {
    while NOTES.iter().any(|start| text.starts_with(start)) {
        let (note, rest) = text.split_at(text.find("]\n\n").map_or(text.len(), |at| at + 1));
        parts.extend(Part::context(note, Some("note")));
        text = rest.trim_start();
    }
    if let Some((_, label)) = INJECTED.iter().find(|(start, _)| text.starts_with(start)) {
        parts.extend(Part::context(text, Some(label)));
    } else if let Some(command) = skill_command(text) {
        parts.extend(Part::text(command).into_iter().chain(Part::context(text, Some("skill"))));
    } else {
        let end = APPENDED.iter().filter_map(|header| text.find(header)).min();
        let (typed, added) = text.split_at(end.unwrap_or(text.len()));
        parts.extend(Part::text(typed));
        parts.extend(Part::context(added.trim_start(), Some("references")));
    }
}

/// The slash command that a skill's text stands for.
fn skill_command(text: &str) -> Option<String> {
    let rest = text.strip_prefix("[IMPORTANT: ").or_else(|| text.strip_prefix("[SYSTEM: "))?;
    let (name, rest) = rest.strip_prefix("The user has invoked the \"")?.split_once('"')?;
    let (found, end) = if rest.starts_with(" skill,") {
        (rest.rsplit_once("instruction alongside the skill invocation: "), "\n\n[Runtime note:")
    } else {
        (rest.split_once("\nUser instruction: "), "\n\n[Loaded as part of the ")
    };
    let words = found.and_then(|(_, words)| words.split(end).next()).unwrap_or_default();
    Some(format!("/{} {words}", name.trim_start_matches('/')).trim_end().to_owned())
}

/// The summary in a text, and the message that it was merged into.
pub(super) fn split_summary(text: &str) -> (Option<&str>, &str) {
    let merged = text.strip_prefix("[PRIOR CONTEXT").and_then(|rest| {
        let (kept, rest) = rest.split_once(']')?.1.rsplit_once("[END OF PRIOR CONTEXT")?;
        Some((kept, rest.split_once(']')?.1.trim_start()))
    });
    let (before, rest) = merged.unwrap_or(("", text));
    let body = match rest.strip_prefix("[CONTEXT COMPACTION") {
        // The first line only tells the model how to treat the summary.
        Some(rest) => rest.split_once(']').map_or(rest, |(_, rest)| match rest.split_once('\n') {
            Some((first, body)) if first.trim_end().ends_with(':') => body,
            _ => rest,
        }),
        None => match rest.strip_prefix("[CONTEXT SUMMARY]:") {
            Some(body) => body,
            None if merged.is_some() => rest,
            None => return (None, text),
        },
    };
    let (summary, end) = body.split_once("--- END OF CONTEXT SUMMARY").unwrap_or((body, ""));
    let after = end.split_once('\n').map_or("", |(_, after)| after);
    (Some(summary.trim()), if merged.is_some() { before } else { after }.trim())
}
