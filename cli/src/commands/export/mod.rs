//! Writes sessions as their events go by, so that none is ever whole in memory.

mod jsonl;
mod markdown;
mod parquet;
mod spool;

use super::usage::read_prices;
use crate::args::{Args, Format};
use crate::report::Report;
use crate::{Outcome, output};
use agentscroll::{Event, History, Message, Session};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

trait Writer {
    fn start(&mut self, header: &Session) -> io::Result<()>;
    fn message(&mut self, chat: &str, message: &Message) -> io::Result<()>;
    fn end(&mut self, header: &Session) -> io::Result<()>;
}

pub fn export(
    history: &History,
    format: Format,
    folder: Option<&Path>,
    prices: Option<&Path>,
    report: &mut Report,
) -> Outcome {
    match (format, folder) {
        (Format::Parquet, Some(folder)) => {
            parquet::write(history, read_prices(prices)?, folder, report)
        }
        (Format::Parquet, None) | (_, Some(_)) => {
            Args::refuse("--output and --format parquet go together")
        }
        (Format::Jsonl, None) => run(history, jsonl::Jsonl::new(output::json_writer()), report),
        (Format::Markdown, None) => {
            run(history, markdown::Markdown::new(BufWriter::new(io::stdout().lock())), report)
        }
    }
}

fn run(history: &History, mut writer: impl Writer, report: &mut Report) -> Outcome {
    let mut is_empty = true;
    for event in history.stream() {
        match event? {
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
    }
    if is_empty { report.nothing_found(history) } else { Ok(()) }
}

/// Ends a session's output. Flushing here reports a failed write, which dropping would not.
fn finish(out: &mut impl Write, tail: &[u8]) -> io::Result<()> {
    out.write_all(tail).and_then(|()| out.flush())
}
