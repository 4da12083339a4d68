//! Prints a session as a tree, with each subagent under the message that started it. Given a
//! message's id, it prints the vendor's own records of that message instead.
//!
//! ```sh
//! cargo run --example subagents -- fixtures/home claude-code:3f6c [MESSAGE]
//! ```

use agentscroll::{Chat, Detail, History, Message, Part, Session};
use std::error::Error;
use std::io::{self, Write};

fn main() -> Result<(), Box<dyn Error>> {
    run(&std::env::args().skip(1).collect::<Vec<_>>(), &mut io::stdout().lock())
}

pub(crate) fn run(arguments: &[String], out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let [home, key, rest @ ..] = arguments else {
        return Err("usage: subagents HOME KEY [MESSAGE]".into());
    };
    let session = History::at(home).detail(Detail::Text).get(key)?;
    let Some(id) = rest.first() else {
        let mut roots = session.chats.iter().filter(|chat| chat.parent.is_none());
        return Ok(roots.try_for_each(|chat| tree(&session, chat, "", out))?);
    };
    let mut messages = session.chats.iter().flat_map(|chat| &chat.messages);
    let message = messages.find(|it| it.id.starts_with(id)).ok_or("no such message")?;
    for reference in &message.refs {
        out.write_all(&agentscroll::raw(reference)?)?;
        writeln!(out)?;
    }
    Ok(())
}

fn tree(session: &Session, chat: &Chat, indent: &str, out: &mut impl Write) -> io::Result<()> {
    let title = chat.title.as_ref().or(session.title.as_ref());
    writeln!(out, "{indent}{}: {}", chat.kind, title.map_or(String::new(), |it| short(it)))?;
    let deeper = format!("{indent}    ");
    let mut children: Vec<_> = session
        .chats
        .iter()
        .filter_map(|child| Some((child, child.parent.as_ref()?)))
        .filter(|(_, parent)| parent.chat_id == chat.id)
        .collect();
    for message in &chat.messages {
        // At this level of detail, a tool's answer has no parts.
        if let Some(gist) = gist(message) {
            writeln!(out, "{indent}  {} {}: {gist}", message.id, message.role)?;
        }
        let id = Some(&message.id);
        for (child, _) in children.extract_if(.., |(_, parent)| parent.message_id.as_ref() == id) {
            tree(session, child, &deeper, out)?;
        }
    }
    // Some stores do not say which message started a chat.
    children.iter().try_for_each(|(child, _)| tree(session, child, &deeper, out))
}

fn gist(message: &Message) -> Option<String> {
    let pieces = message.parts.iter().filter_map(|part| match part {
        Part::Text { text, .. } => Some(short(text)),
        Part::ToolCall(call) => Some(format!("[{}]", short(&call.name))),
        _ => None,
    });
    pieces.reduce(|all, piece| format!("{all} {piece}"))
}

/// A transcript can hold anything, so control characters do not reach the terminal.
fn short(text: &str) -> String {
    text.chars().take(40).map(|it| if it.is_control() { ' ' } else { it }).collect()
}
