//! Tells what the person typed from what the client added.

use crate::formats::support::tags;
use crate::model::Part;

const INJECTED: [&str; 15] = [
    "system-reminder",
    "system_reminder",
    "command-name",
    "command-message",
    "command-args",
    "local-command-stdout",
    "local-command-stderr",
    "bash-input",
    "bash-stdout",
    "teammate-message",
    "task-notification",
    "cb_summary",
    "user_info",
    "additional_data",
    "project_context",
];

/// Adds one block of a user message.
pub(super) fn push(text: &str, parts: &mut Vec<Part>) {
    let mut peeled = Vec::new();
    tags::peel(text, &INJECTED, &mut peeled);
    let is_wrapped = peeled.len() > 1;
    for part in peeled {
        let Some(rest) = part.as_text().map(str::trim_start) else {
            parts.push(part);
            continue;
        };
        // A person who only quotes the wrapper starts with words of their own.
        if (is_wrapped || rest.starts_with('<')) && tags::unwrap(rest, "user_query", parts) {
            continue;
        }
        match INJECTED.iter().find(|tag| tags::opens(rest, tag)) {
            Some(tag) => parts.extend(Part::context(rest, Some(tag))),
            None => parts.push(part),
        }
    }
}
