//! A prompt as the model saw it: what was typed, among what Cursor added.

use crate::formats::support::tags;
use crate::model::{Message, Part, Timestamp};

const INJECTED: &[&str] = &[
    "agent_notification",
    "agent_requestable_workspace_rules",
    "agent_skills",
    "agent_transcripts",
    "always_applied_workspace_rules",
    "attached_files",
    "available_skills",
    "cloud_instructions",
    "cloud_task_instructions",
    "cursor_rules_context",
    "git_status",
    "instructions_update",
    "mcp_file_system",
    "mcp_file_system_servers",
    "mcp_instructions",
    "open_and_recently_viewed_files",
    "project_layout",
    "rules",
    "system-reminder",
    "system_notification",
    "system_reminder",
    "task_notification",
    "timestamp",
    "user_info",
    "user_rules",
];

pub(super) const QUERY: &str = "user_query";

/// Adds the parts of a user's text, and the time that it names. True if it had the wrapper.
pub(super) fn push(text: &str, message: &mut Message) -> bool {
    let (mut peeled, mut is_wrapped) = (Vec::new(), false);
    tags::peel(text, INJECTED, &mut peeled);
    let first = message.parts.len();
    for part in peeled {
        match part.as_text() {
            Some(rest) if tags::unwrap(rest, QUERY, &mut message.parts) => is_wrapped = true,
            Some(rest) if tags::opens(text, "user_info") => {
                message.parts.extend(Part::context(rest, None))
            }
            _ => message.parts.push(part),
        }
    }
    let stamped = message.parts[first..].iter().find_map(|part| match part {
        Part::Context { text, .. } => time(tags::inner(text, "timestamp")?),
        _ => None,
    });
    message.timestamp = message.timestamp.or(stamped);
    is_wrapped
}

/// Turns the text of a message that nobody typed into context.
pub(super) fn disown(message: &mut Message) {
    for part in &mut message.parts {
        if let Part::Text { text } = part {
            *part = Part::Context { text: std::mem::take(text), label: None };
        }
    }
}

/// `Monday, Mar 2, 2026, 9:05 AM (UTC+5:30)`.
fn time(text: &str) -> Option<Timestamp> {
    let (local, zone) = text.split_once(", ")?.1.split_once(" (UTC")?;
    let local = local.replace('\u{202f}', " ");
    let local = jiff::civil::DateTime::strptime("%b %d, %Y, %I:%M %p", local).ok()?;
    let zone = zone.trim_end().strip_suffix(')')?;
    let (sign, offset) = zone.split_at_checked(1).unwrap_or(("+", "0"));
    let (hours, minutes) = offset.split_once(':').unwrap_or((offset, "0"));
    Timestamp::parse(format!("{local}{sign}{hours:0>2}:{minutes:0>2}").as_bytes())
}
