//! One file for each command.

mod doctor;
mod export;
mod index;
mod list;
mod mcp;
mod scan;
mod search;
mod show;
mod transcript;
mod usage;
mod watch;

pub use doctor::doctor;
pub use export::{Redaction, export};
pub use index::{IndexAction, index};
pub use list::list;
pub use mcp::mcp;
pub use scan::scan;
pub use search::{Search, search};
pub use show::show;
pub use usage::usage;
pub use watch::watch;

use crate::text;
use agentscroll::{Chat, FileEdit, Message, Session, TextEdit, ToolResult};

/// The facts under a session's title.
fn session_facts(session: &Session) -> Vec<(&'static str, String)> {
    let facts = [
        ("Session", Some(session.key.clone())),
        ("Project", session.project.clone()),
        ("Branch", session.git.as_ref().and_then(|git| git.branch.clone())),
        ("Started", session.created_at.map(|time| text::time(Some(time), text::MINUTE))),
        ("Forked from", session.forked_from.as_ref().and_then(|fork| fork.key.clone())),
        ("Usage", session.usage.as_ref().map(text::usage).filter(|usage| !usage.is_empty())),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name, text::line(&value?)))).collect()
}

fn title(session: &Session) -> String {
    text::line(session.title.as_deref().unwrap_or("(untitled)"))
}

fn chat_title(chat: &Chat) -> String {
    let names: Vec<_> = chat.agent_name.iter().chain(&chat.title).map(String::as_str).collect();
    text::line(&format!(
        "{}: {}",
        chat.kind,
        if names.is_empty() { chat.id.clone() } else { names.join(", ") }
    ))
}

/// The facts beside a message's role.
fn message_facts(message: &Message) -> String {
    let facts = [
        message.timestamp.map(|time| text::time(Some(time), text::MINUTE)),
        message.model.clone(),
        message
            .status
            .filter(|status| *status != agentscroll::MessageStatus::Complete)
            .map(|status| status.to_string()),
        message.superseded.then(|| "superseded".to_owned()),
        message.inherited.then(|| "inherited".to_owned()),
    ];
    text::line(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
}

fn result_label(result: &ToolResult) -> String {
    let status = result.status.map_or("result", |status| status.as_str());
    result
        .exit_code
        .filter(|code| *code != 0)
        .map_or(status.to_owned(), |code| format!("{status}, exit {code}"))
}

fn edit_label(edit: &FileEdit) -> String {
    let from = edit.old_path.as_ref().map_or(String::new(), |old| format!("{old} to "));
    text::line(&format!("{} {from}{}", edit.op, edit.path))
}

/// What an edit changed, in the manner of a diff, from whichever form the store has.
fn edit_body(edit: &FileEdit) -> String {
    let marked = |mark: char, text: &str| {
        text.lines().map(|line| format!("{mark}{line}\n")).collect::<String>()
    };
    match (&edit.diff, &edit.old, &edit.new) {
        (Some(diff), ..) => diff.clone(),
        (None, None, None) => {
            let hunk = |edit: &TextEdit| {
                format!("@@ line {} @@\n{}", edit.range.start.line, marked('+', &edit.text))
            };
            edit.edits.iter().map(hunk).collect()
        }
        (None, old, new) => {
            marked('-', old.as_deref().unwrap_or("")) + &marked('+', new.as_deref().unwrap_or(""))
        }
    }
}

fn attachment_label(attachment: &agentscroll::Attachment) -> String {
    let name =
        attachment.uri.as_ref().or(attachment.name.as_ref()).or(attachment.media_type.as_ref());
    text::line(name.map_or("(unnamed)", String::as_str))
}
