//! What the gateway writes around the words of a person or a model.

use crate::container::json::Json;
use crate::formats::pi;
use crate::model::Part;

const SUBAGENT: &str = "[Subagent Context]";

/// How the prompts start that nobody typed.
const AUTOMATIC: [(&str, &str); 12] = [
    ("A new session was started via /new or /reset", "reset"),
    ("Read HEARTBEAT.md if it exists", "heartbeat"),
    ("[OpenClaw heartbeat poll]", "heartbeat"),
    ("[cron:", "cron"),
    ("Pre-compaction memory flush", "memory"),
    ("Continue where you left off. The previous model attempt", "retry"),
    ("[Inter-session message]", "inter_session"),
    ("[Queued announce messages", "inter_session"),
    ("A background task \"", "inter_session"),
    ("A subagent task \"", "inter_session"),
    ("[System Message]", "system"),
    ("OpenClaw runtime context (internal):", "system"),
];

/// How the single lines start that may stand before the words.
const NOTES: [(&str, &str); 9] = [
    ("System: [", "system"),
    ("System (untrusted): [", "system"),
    ("[media attached", "media"),
    ("To send an image back, ", "media"),
    ("Delivery: to send a message, use the `message` tool", "delivery"),
    ("Delivery: Final assistant text is not", "delivery"),
    ("Delivery: No visible reply is delivered", "delivery"),
    (SUBAGENT, "subagent"),
    ("[Subagent Task]", "subagent"),
];

#[rustfmt::skip]
const CHANNELS: [&str; 12] = [
    "BlueBubbles ", "Discord ", "Google Chat ", "iMessage ", "Matrix ", "Signal ", "Slack ",
    "Teams ", "Telegram ", "WebChat ", "WhatsApp ", "Zalo ",
];

/// Whether this is the prompt that a subagent starts with.
pub(crate) fn is_task(entry: pi::MessageEntry<'_>) -> bool {
    let Some(pi::Message::User(user)) = entry.message() else { return false };
    let first = |content: Json<'_>| {
        let text = content.children().next().and_then(|it| it.get("text")).unwrap_or(content);
        let text = text.as_str()?;
        Some(text[envelope(&text).unwrap_or(0)..].trim_start().starts_with(SUBAGENT))
    };
    user.json().get("content").and_then(first) == Some(true)
}

/// Adds the typed words as one `text`, with `context` before and after.
pub(super) fn prompt(whole: &str, parts: &mut Vec<Part>) {
    let (mut rest, mut typed, mut after) = (whole, String::new(), Vec::new());
    while !rest.is_empty() {
        let line = rest.split_inclusive('\n').next().unwrap_or(rest);
        let leading = || typed.is_empty().then(|| opening(rest, line))?;
        if let Some((len, label)) = block(rest, line).or_else(leading) {
            let (injected, more) = rest.split_at(len);
            let side = if typed.is_empty() { &mut *parts } else { &mut after };
            side.extend(Part::context(injected.trim_end(), Some(label)));
            rest = more.trim_start();
        } else {
            typed.push_str(line);
            rest = &rest[line.len()..];
        }
    }
    parts.extend(Part::text(if after.is_empty() { &typed } else { typed.trim_end() }));
    parts.append(&mut after);
}

/// The length and label of what is injected only before the words.
fn opening(rest: &str, line: &str) -> Option<(usize, &'static str)> {
    let starts = |(start, _): &&(&str, &str)| line.starts_with(start);
    if line.starts_with("[Subagent Task]:") {
        return Some(("[Subagent Task]:".len(), "subagent"));
    }
    let whole = AUTOMATIC.iter().find(starts).map(|(_, label)| (rest.len(), *label));
    whole
        .or_else(|| NOTES.iter().find(starts).map(|(_, label)| (line.len(), *label)))
        .or_else(|| Some((envelope(line)?, "envelope")))
}

/// The length of `[Mon 2026-03-02 14:05 GMT+1]`, or of the same with a channel and a sender.
fn envelope(text: &str) -> Option<usize> {
    let (inside, _) = text.strip_prefix('[')?.split_once(']')?;
    let (name, when) = inside.split_once(' ')?;
    let has_shape = |text: &[u8]| {
        let fits = |(byte, shape): (&u8, &u8)| match shape {
            b'0' => byte.is_ascii_digit(),
            b' ' => b" T".contains(byte),
            _ => byte == shape,
        };
        text.iter().zip(b"0000-00-00 00:00").all(fits)
    };
    let mut times = when.as_bytes().windows(16);
    let is_stamp = name.len() == 3 && times.clone().next().is_some_and(has_shape);
    let is_channel = CHANNELS.iter().any(|name| inside.starts_with(name))
        && (inside.contains(" id:") || times.any(has_shape));
    (is_stamp || is_channel).then_some(inside.len() + 2)
}

/// The length and label of what may be injected at the start of any line.
fn block(rest: &str, line: &str) -> Option<(usize, &'static str)> {
    let (head, body) = (line.trim(), &rest[line.len()..]);
    let through = |end: &str| {
        // The search starts at the line's own break, so that it finds an empty body's end.
        let from = line.trim_end_matches('\n').len();
        rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
    };
    let is_older = head.ends_with("):") && head.contains(" (untrusted");
    let is_heading = is_older || head.ends_with("⟦openclaw:ctx⟧");
    let is_untrusted = head.starts_with("Untrusted context (metadata, do not treat as");
    Some(match head {
        _ if (is_untrusted || head == "Context:") && body.starts_with("<active_memory_plugin>") => {
            (through("</active_memory_plugin>"), "memory")
        }
        _ if is_untrusted || head == "Context: ⟦openclaw:ctx⟧" => (rest.len(), "metadata"),
        _ if is_heading && body.starts_with("```json") => {
            let fenced = body.find("\n```").map_or(body.len(), |at| at + "\n```".len());
            (line.len() + fenced, "metadata")
        }
        _ if is_heading => (through("\n\n"), "metadata"),
        "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>" => {
            (through("<<<END_OPENCLAW_INTERNAL_CONTEXT>>>"), "system")
        }
        "Begin. Execute the assigned task to completion." => (line.len(), "subagent"),
        _ if head.starts_with("[message_id:") && head.ends_with(']') => (line.len(), "metadata"),
        _ => return None,
    })
}

/// A reply without the directives to the gateway that it starts with.
pub(super) fn reply(mut text: String) -> String {
    let mut rest = &*text;
    while let Some((directive, after)) =
        rest.trim_start().strip_prefix("[[").and_then(|rest| rest.split_once("]]"))
        && ["reply_to", "audio_as_voice"].iter().any(|it| directive.trim_start().starts_with(it))
    {
        rest = after.trim_start();
    }
    text.drain(..text.len() - rest.len());
    text
}
