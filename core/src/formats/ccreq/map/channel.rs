//! The lines of the output channel.

use super::{history, start_chat};
use crate::formats::ccreq::OutputLine;
use crate::formats::support::{MAIN, Sink};
use crate::model::{ChatKind, Message, MessageStatus, Result, Role};
use std::collections::HashMap;

/// The output channel has a response's model, duration and end, and nothing that was said.
pub(in crate::formats::ccreq) fn output(
    lines: impl Iterator<Item = Result<OutputLine>>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut chats = HashMap::new();
    for line in lines {
        let line = line?;
        let (Some(id), Some(name), Some(status)) = (line.uri.id(), line.name, line.status) else {
            continue;
        };
        let (name, kind) = history::purpose(&name);
        let chat = match (kind.unwrap_or(ChatKind::Side), chats.get(name)) {
            (ChatKind::Main, _) => MAIN,
            (_, Some(chat)) => *chat,
            (kind, None) => {
                *chats.entry(name.to_owned()).or_insert(start_chat(kind, name, name, out)?)
            }
        };
        let mut message = Message::new(Role::Assistant, id, None);
        (message.model, message.duration_ms) =
            (line.resolved_model.or(line.model), line.duration_ms);
        (message.status, message.error) = match &*status {
            "success" => (Some(MessageStatus::Complete), None),
            "cancelled" => (Some(MessageStatus::Cancelled), None),
            _ => (Some(MessageStatus::Error), Some(status)),
        };
        out.message(chat, message)?;
    }
    Ok(())
}
