//! A conversation as styled lines, for `show` and for the full-screen search.

use crate::text::{self, ASSISTANT, BOLD, DIM, ERROR, TOOL, USER};
use agentscroll::{Chat, Message, MessageStatus, Part, Passage, PassageKind, Role, ToolStatus};
use anstyle::Style;
use std::io;

/// How much of a tool's input and output is shown unless expanded.
const LINES: usize = 6;
const WIDTH: usize = 200;

/// Takes lines whose text is safe to print. A note follows its text, dimmed.
pub trait Sheet {
    fn line(&mut self, indent: u8, style: Style, text: &str, note: &str) -> io::Result<()>;

    fn heading(&mut self, style: Style, text: &str, note: &str) -> io::Result<()> {
        self.line(0, Style::new(), "", "")?;
        self.line(0, style, text, note)
    }
}

pub struct Transcript<S> {
    pub sheet: S,
    /// Also shows injected context and inherited messages.
    expand: bool,
    /// The role of the last heading, and whether it is superseded. An answer's steps share one.
    speaker: Option<(Role, bool)>,
}

impl<S: Sheet> Transcript<S> {
    pub fn new(sheet: S, expand: bool) -> Self {
        Self { sheet, expand, speaker: None }
    }

    pub fn chat(&mut self, chat: &Chat) -> io::Result<()> {
        self.speaker = None;
        self.sheet.heading(BOLD, &format!("── {} ──", super::chat_title(chat)), "")
    }

    /// With `whole`, nothing is cut short.
    pub fn message(&mut self, message: &Message, whole: bool) -> io::Result<()> {
        let expand = self.expand;
        let parts: Vec<_> = message
            .parts
            .iter()
            .filter(|part| expand || !matches!(part, Part::Context { .. } | Part::Other { .. }))
            .collect();
        let ended_badly = message.status.is_some_and(|status| status != MessageStatus::Complete);
        if (message.inherited && !whole) || (parts.is_empty() && !ended_badly) {
            return Ok(());
        }
        self.speak(message.role, message.superseded, ended_badly, &super::message_facts(message))?;
        parts.into_iter().try_for_each(|part| self.part(part, whole))?;
        message.error.iter().try_for_each(|error| self.block(2, ERROR, error, true))
    }

    pub fn passage(&mut self, passage: &Passage) -> io::Result<()> {
        let time = passage.timestamp.map(|time| text::time(Some(time), text::MINUTE));
        let facts = [time.as_deref(), passage.superseded.then_some("superseded")];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        self.speak(passage.role.unwrap_or(Role::System), passage.superseded, false, &facts)?;
        let (style, mark) = match passage.kind {
            PassageKind::Command => (TOOL, "$ "),
            PassageKind::Path => (TOOL, "edit "),
            PassageKind::Failure => (ERROR, "← "),
            _ => (Style::new(), ""),
        };
        self.block(2, style, &format!("{mark}{}", passage.text), true)
    }

    fn speak(&mut self, role: Role, superseded: bool, anew: bool, facts: &str) -> io::Result<()> {
        let role = if role == Role::Tool { Role::Assistant } else { role };
        let is_same = self.speaker.replace((role, superseded)) == Some((role, superseded));
        match role {
            Role::Assistant if is_same && !anew => Ok(()),
            Role::Assistant => self.sheet.heading(ASSISTANT, role.as_str(), facts),
            Role::User => self.sheet.heading(USER, role.as_str(), facts),
            _ => self.sheet.heading(BOLD, role.as_str(), facts),
        }
    }

    fn part(&mut self, part: &Part, whole: bool) -> io::Result<()> {
        let (style, label, body) = match part {
            Part::Text { text, .. } => return self.block(2, Style::new(), text, true),
            Part::Reasoning { text, .. } => (DIM, "reasoning".to_owned(), text.as_str()),
            Part::Context { text, label, .. } => {
                (DIM, format!("context {}", label.as_deref().unwrap_or("")), text.as_str())
            }
            Part::ToolCall(call) => (TOOL, format!("→ {}", call.name), call.input.as_str()),
            Part::ToolResult(result) => {
                let style = if result.status == Some(ToolStatus::Error) { ERROR } else { TOOL };
                (style, format!("← {}", super::result_label(result)), result.text.as_str())
            }
            Part::FileEdit(edit) => (TOOL, super::edit_label(edit), &*super::edit_body(edit)),
            Part::Attachment(attachment) => {
                (TOOL, format!("attached {}", super::attachment_label(attachment)), "")
            }
            Part::Compaction { summary, .. } => {
                (DIM, "compaction".to_owned(), summary.as_deref().unwrap_or(""))
            }
            Part::Other { kind, raw, .. } => (DIM, kind.clone(), raw.as_str()),
            _ => return Ok(()),
        };
        self.sheet.line(2, style, &text::line(label.trim_end()), "")?;
        self.block(4, DIM, body, whole)
    }

    fn block(&mut self, indent: u8, style: Style, body: &str, whole: bool) -> io::Result<()> {
        let (most, width) = if whole { (usize::MAX, usize::MAX) } else { (LINES, WIDTH) };
        for line in text::lines(body).take(most) {
            let line = if line.len() > width {
                console::truncate_str(&line, width, "…")
            } else {
                line.as_str().into()
            };
            self.sheet.line(indent, style, &line, "")?;
        }
        match body.trim_end().lines().skip(most).count() as u64 {
            0 => Ok(()),
            more => {
                self.sheet.line(indent, DIM, &format!("… {}", text::count(more, "more line")), "")
            }
        }
    }
}
