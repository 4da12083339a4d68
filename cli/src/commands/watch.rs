use crate::report::Report;
use crate::{Outcome, output, text};
use agentscroll::{History, Message, Part, Update, WatchOptions};
use std::io::Write;

pub fn watch(history: &History, options: WatchOptions, json: bool, report: &mut Report) -> Outcome {
    // A bar that never ends would only get between the lines.
    let updates = history.clone().on_progress(drop).watch_with(options)?;
    report.end_progress();
    let mut last = String::new();
    for update in updates {
        let update = update?;
        if let Update::Diagnostic { diagnostic, .. } = &update {
            report.problems([diagnostic]);
        }
        if json {
            output::json(&update)?;
        } else if let Some(line) = line(&update).filter(|line| *line != last) {
            let mut out = output::styled();
            writeln!(out, "{line}")?;
            out.flush()?;
            last = line;
        }
    }
    Ok(())
}

fn line(update: &Update) -> Option<String> {
    let (session, what) = match update {
        Update::Upsert { session, message, .. } if !message.inherited => {
            let time = text::time(message.timestamp, text::MINUTE);
            (session, format!("{time}  {}: {}", message.role, gist(message)?))
        }
        Update::Superseded { session, ids, .. } => {
            (session, format!("{} superseded", text::count(ids.len() as u64, "message")))
        }
        Update::Reset { session, .. } => (session, "rewritten".to_owned()),
        Update::Removed { session, .. } => (session, "removed".to_owned()),
        _ => return None,
    };
    Some(text::line(&format!("{session}  {what}")))
}

/// The start of what was said, and the tools that were called.
fn gist(message: &Message) -> Option<String> {
    let piece = |part: &Part| match part {
        Part::Text { text, .. } => Some(text.trim().lines().next()?.chars().take(120).collect()),
        Part::ToolCall(call) => Some(format!("[{}]", call.name)),
        _ => None,
    };
    let pieces: Vec<String> = message.parts.iter().filter_map(piece).collect();
    (!pieces.is_empty()).then(|| pieces.join(" "))
}
