use crate::args::Options;
use crate::report::Report;
use crate::text::{self, ASSISTANT, BOLD, DIM, ERROR, TOOL, USER, paint};
use crate::{Outcome, output};
use agentscroll::{History, Message, Part, Reader, Role, Session, ToolStatus};
use anstyle::Style;
use std::io::{self, Write};
use std::path::Path;

/// How much of a tool's input and output is shown unless expanded.
const LINES: usize = 6;
const WIDTH: usize = 200;

pub fn show(
    history: &History,
    options: &Options,
    target: &Path,
    json: bool,
    expand: bool,
    report: &mut Report,
) -> Outcome {
    let looks_like_path = target.components().count() > 1
        || (target.extension().is_some() && !target.to_string_lossy().contains(':'));
    let session = if target.exists() || looks_like_path {
        let reader = Reader::new()
            .detail(options.detail.unwrap_or_default())
            .limits(options.limits())
            .threads(options.threads.unwrap_or(0));
        options.agent.iter().fold(reader, Reader::agent).read(target)?
    } else {
        history.get(&target.to_string_lossy())?
    };
    report.end_progress();
    report.problems(&session.diagnostics);
    if json {
        return output::json(&session);
    }
    let mut page = Page { out: output::styled(), expand };
    page.session(&session)?;
    Ok(page.out.flush()?)
}

struct Page<W> {
    out: W,
    expand: bool,
}

impl<W: Write> Page<W> {
    fn session(&mut self, session: &Session) -> io::Result<()> {
        writeln!(self.out, "{}", paint(BOLD, super::title(session)))?;
        for (name, value) in super::session_facts(session) {
            writeln!(self.out, "{}", paint(DIM, format!("{name}: {value}")))?;
        }
        for (index, chat) in session.chats.iter().enumerate() {
            if index > 0 {
                writeln!(
                    self.out,
                    "\n{}",
                    paint(BOLD, format!("── {} ──", super::chat_title(chat)))
                )?;
            }
            let inherited =
                chat.messages.iter().filter(|message| message.inherited && !self.expand).count();
            if inherited > 0 {
                writeln!(
                    self.out,
                    "\n{}",
                    paint(DIM, format!("({})", text::count(inherited as u64, "inherited message")))
                )?;
            }
            let mut speaker = None;
            for message in &chat.messages {
                self.message(message, &mut speaker)?;
            }
        }
        Ok(())
    }

    /// `speaker` is that of the last heading. An answer's steps share one.
    fn message(&mut self, message: &Message, speaker: &mut Option<(Role, bool)>) -> io::Result<()> {
        let expand = self.expand;
        let parts: Vec<_> = message
            .parts
            .iter()
            .filter(|part| expand || !matches!(part, Part::Context { .. } | Part::Other { .. }))
            .collect();
        let ended_badly =
            message.status.is_some_and(|status| status != agentscroll::MessageStatus::Complete);
        if (message.inherited && !expand) || (parts.is_empty() && !ended_badly) {
            return Ok(());
        }
        let role = if message.role == Role::Tool { Role::Assistant } else { message.role };
        if speaker.replace((role, message.superseded)) != Some((role, message.superseded))
            || role != Role::Assistant
            || ended_badly
        {
            let style = match role {
                Role::User => USER,
                Role::Assistant => ASSISTANT,
                _ => BOLD,
            };
            writeln!(
                self.out,
                "\n{} {}",
                paint(style, role),
                paint(DIM, super::message_facts(message))
            )?;
        }
        parts.into_iter().try_for_each(|part| self.part(part))?;
        message.error.iter().try_for_each(|error| self.block("  ", ERROR, error, true))
    }

    fn part(&mut self, part: &Part) -> io::Result<()> {
        let (style, label, body) = match part {
            Part::Text { text, .. } => return self.block("  ", Style::new(), text, true),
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
        writeln!(self.out, "  {}", paint(style, text::line(label.trim_end())))?;
        self.block("    ", DIM, body, self.expand)
    }

    fn block(&mut self, indent: &str, style: Style, body: &str, whole: bool) -> io::Result<()> {
        let (most, width) = if whole { (usize::MAX, usize::MAX) } else { (LINES, WIDTH) };
        let mut lines = text::lines(body);
        for line in lines.by_ref().take(most) {
            let line = if line.len() > width {
                console::truncate_str(&line, width, "…")
            } else {
                line.as_str().into()
            };
            writeln!(self.out, "{indent}{}", paint(style, line))?;
        }
        match lines.count() {
            0 => Ok(()),
            more => writeln!(
                self.out,
                "{indent}{}",
                paint(DIM, format!("… {}", text::count(more as u64, "more line")))
            ),
        }
    }
}
