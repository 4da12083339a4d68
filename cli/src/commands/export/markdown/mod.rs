//! Sessions for people to read. What was said is quoted and all else is fenced, so nothing in a
//! transcript can pass for a heading of ours.

mod quote;

use super::spool::Spool;
use super::{Writer, finish};
use crate::commands::{
    attachment_label, chat_title, edit_body, edit_label, message_facts, result_label,
    session_facts, title,
};
use crate::text;
use agentscroll::{Message, Part, Session};
use std::io::{self, Write};

pub struct Markdown<W> {
    out: W,
    /// The title is known only at the end, so all messages wait here.
    spool: Spool,
}

impl<W> Markdown<W> {
    pub fn new(out: W) -> Self {
        Self { out, spool: Spool::default() }
    }
}

impl<W: Write + Send> Writer for Markdown<W> {
    fn start(&mut self, _: &Session) -> io::Result<()> {
        self.spool = Spool::default();
        Ok(())
    }

    fn message(&mut self, chat: &str, message: &Message) -> io::Result<()> {
        let mut body: String = message.parts.iter().map(part).collect();
        body.extend(message.error.iter().map(|error| fenced("Error", "", error)));
        if body.is_empty() {
            return Ok(());
        }
        let facts = Some(message_facts(message)).filter(|facts| !facts.is_empty());
        let facts = facts.map_or(String::new(), |facts| format!(" ({})", escaped(&facts)));
        self.spool.push(chat, format!("\n### {}{facts}\n{body}", message.role).as_bytes())
    }

    fn end(&mut self, header: &Session) -> io::Result<()> {
        writeln!(self.out, "# {}\n", escaped(&title(header)))?;
        for (name, value) in session_facts(header) {
            writeln!(self.out, "- {name}: {}", escaped(&value))?;
        }
        for (index, chat) in header.chats.iter().enumerate() {
            let name =
                if index == 0 { "Conversation".to_owned() } else { escaped(&chat_title(chat)) };
            writeln!(self.out, "\n## {name}")?;
            self.spool.copy(&chat.id, &mut self.out)?;
        }
        finish(&mut self.out, b"\n")
    }
}

fn part(part: &Part) -> String {
    match part {
        Part::Text { text, .. } => quoted(text),
        Part::Reasoning { text, .. } => format!("\n**Reasoning**\n{}", quoted(text)),
        Part::Context { text, label, .. } => {
            fenced(&format!("Context {}", label.as_deref().unwrap_or("")), "", text)
        }
        Part::ToolCall(call) => fenced(&format!("Call {}", call.name), "json", call.input.as_str()),
        Part::ToolResult(result) => {
            fenced(&format!("Result: {}", result_label(result)), "", &result.text)
        }
        Part::FileEdit(edit) => {
            fenced(&format!("Edit: {}", edit_label(edit)), "diff", &edit_body(edit))
        }
        Part::Attachment(attachment) => {
            fenced(&format!("Attachment: {}", attachment_label(attachment)), "", "")
        }
        Part::Compaction { summary, .. } => {
            fenced("Compaction", "", summary.as_deref().unwrap_or(""))
        }
        Part::Other { kind, raw, .. } => fenced(&format!("Other: {kind}"), "json", raw.as_str()),
        _ => String::new(),
    }
}

/// What cannot be made safe as Markdown is shown as it was written.
fn quoted(body: &str) -> String {
    format!("\n{}", quote::rendered(body).unwrap_or_else(|| quote::lines(&fence("", body))))
}

fn fenced(label: &str, language: &str, body: &str) -> String {
    let label = format!("\n**{}**\n", escaped(text::line(label).trim_end()));
    if body.trim().is_empty() { label } else { format!("{label}\n{}", fence(language, body)) }
}

fn fence(language: &str, body: &str) -> String {
    let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    text::lines(body).fold(format!("{fence}{language}\n"), |all, line| all + &line + "\n")
        + &fence
        + "\n"
}

fn escaped(line: &str) -> String {
    line.chars()
        .flat_map(|c| ["\\`*_[]<>&#~$".contains(c).then_some('\\'), Some(c)])
        .flatten()
        .collect()
}
