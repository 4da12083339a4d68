//! Writes sessions as their events go by, so that none is ever whole in memory.

mod jsonl;
mod markdown;
mod parquet;
mod spool;

use super::usage::read_prices;
use crate::args::{Args, Format};
use crate::report::Report;
use crate::{Failure, Outcome, output};
use agentscroll::tables::Tables;
use agentscroll::{Event, History, Message, Redactions, Redactor, Session};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

trait Writer: Send {
    fn start(&mut self, header: &Session) -> io::Result<()>;
    fn message(&mut self, chat: &str, message: &Message) -> io::Result<()>;
    fn end(&mut self, header: &Session) -> io::Result<()>;
}

#[derive(clap::Args)]
pub struct Redaction {
    /// Replace keys, tokens and passwords by markers, as far as they can be recognised
    #[arg(long)]
    redact: bool,
    /// --redact, and also what this matches, or its group named `secret`; can be repeated
    #[arg(long, value_name = "[KIND=]REGEX")]
    redact_pattern: Vec<String>,
}

impl Redaction {
    fn redactor(&self) -> Option<Redactor> {
        let add = |redactor: Redactor, pattern: &String| {
            let (kind, regex) = pattern.split_once('=').unwrap_or(("custom", pattern));
            redactor.pattern(kind, regex).unwrap_or_else(|error| {
                Args::refuse(&format!("--redact-pattern [KIND=]REGEX: {error}"))
            })
        };
        (self.redact || !self.redact_pattern.is_empty())
            .then(|| self.redact_pattern.iter().fold(Redactor::new(), add))
    }
}

pub fn export(
    history: &History,
    format: Format,
    folder: Option<&Path>,
    prices: Option<&Path>,
    redaction: &Redaction,
    report: &mut Report,
) -> Outcome {
    let redactor = redaction.redactor();
    let redactor = redactor.as_ref().inspect(|redactor| report.expect_redacted(redactor));
    let found = match (format, folder) {
        (Format::Parquet, Some(folder)) => {
            let tables = history.tables().prices(read_prices(prices)?);
            let tables = redactor.cloned().into_iter().fold(tables, Tables::redact);
            parquet::write(history, &tables, folder, report)?
        }
        (Format::Parquet, None) | (_, Some(_)) => {
            Args::refuse("--output and --format parquet go together")
        }
        (Format::Jsonl, None) => {
            run(history, jsonl::Jsonl::new(output::json_writer()), redactor, report)?
        }
        (Format::Markdown, None) => {
            let writer = markdown::Markdown::new(BufWriter::new(io::stdout()));
            run(history, writer, redactor, report)?
        }
    };
    if redactor.is_some() {
        report.redactions(&found);
    }
    Ok(())
}

fn run(
    history: &History,
    mut writer: impl Writer,
    redactor: Option<&Redactor>,
    report: &mut Report,
) -> Result<Redactions, Failure> {
    let (mut is_empty, mut found) = (true, Redactions::default());
    history.stream().visit(|mut event| -> Outcome {
        if let Some(redactor) = redactor {
            found += redactor.event(&mut event);
        }
        match event {
            Event::SessionStart { header, .. } => {
                if std::mem::take(&mut is_empty) && io::stdout().is_terminal() {
                    report.end_progress();
                }
                writer.start(&header)?;
            }
            Event::Message { chat, message, .. } => writer.message(&chat, &message)?,
            Event::SessionEnd { header, .. } => writer.end(&header)?,
            Event::Diagnostic { diagnostic, .. } => report.problems([&diagnostic]),
            _ => {}
        }
        Ok(())
    })?;
    if is_empty {
        report.nothing_found(history)?;
    }
    Ok(found)
}

/// Ends a session's output. Flushing here reports a failed write, which dropping would not.
fn finish(out: &mut impl Write, tail: &[u8]) -> io::Result<()> {
    out.write_all(tail).and_then(|()| out.flush())
}
