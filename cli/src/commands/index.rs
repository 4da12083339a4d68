use super::search::title;
use crate::args::Options;
use crate::report::Report;
use crate::{Outcome, output, text};
use agentscroll::{History, Index, IndexStatus, IndexUpdate, IndexedSession};
use serde::Serialize;
use std::io::Write;

#[derive(clap::Subcommand)]
pub enum IndexAction {
    /// What the index holds, and where it is
    Status,
    /// Removes a session's text, and keeps it out from now on
    Forget {
        /// A key from `search`; its start is enough
        key: String,
    },
    /// Takes a forgotten session in again
    Remember {
        /// The key that was forgotten; its start is enough
        key: String,
    },
    /// Removes the sessions whose source is gone
    Prune,
}

pub fn index(
    history: &History,
    options: &Options,
    action: Option<&IndexAction>,
    json: bool,
    report: &mut Report,
) -> Outcome {
    let index = &options.index(history.clone())?;
    match action {
        Some(IndexAction::Status) => print(&index.status()?, json, report, status),
        Some(IndexAction::Forget { key }) => print(&index.forget(key)?, json, report, |session| {
            format!("Forgot {}\nThe agent's own files are as they were.", named(session))
        }),
        Some(IndexAction::Prune) => print(&index.prune()?, json, report, |sessions| {
            let names: String = sessions.iter().map(|it| format!("\n  {}", named(it))).collect();
            format!("Removed {}.{names}", text::count(sessions.len() as u64, "missing session"))
        }),
        Some(IndexAction::Remember { key }) => {
            index.remember(key)?;
            update(index, history, json, report)
        }
        None => update(index, history, json, report),
    }
}

fn update(index: &Index, history: &History, json: bool, report: &mut Report) -> Outcome {
    let update = index.update()?;
    report.end_progress();
    report.problems(&update.diagnostics);
    print(&update, json, report, summary)?;
    if update.sessions == 0 { report.nothing_found(history) } else { Ok(()) }
}

fn print<T: Serialize>(value: &T, json: bool, report: &Report, words: fn(&T) -> String) -> Outcome {
    report.end_progress();
    if json {
        return output::json(value);
    }
    let mut out = output::styled();
    writeln!(out, "{}", words(value))?;
    Ok(out.flush()?)
}

fn named(session: &IndexedSession) -> String {
    format!("{}  {}", text::line(&session.key), title(session))
}

fn summary(update: &IndexUpdate) -> String {
    let [added, changed, missing] =
        [update.added, update.changed, update.missing].map(text::number);
    let (sessions, files) =
        (text::count(update.sessions, "session"), text::count(update.files_read, "file"));
    let mut words =
        format!("{sessions} in the index: {added} new, {changed} changed; {files} read.");
    if update.missing > 0 {
        words +=
            &format!("\n{missing} without a source, searchable until `agentscroll index prune`.");
    }
    words
}

fn status(status: &IndexStatus) -> String {
    let facts = [
        ("Index", text::line(&status.path.to_string_lossy())),
        ("Size", indicatif::DecimalBytes(status.size).to_string()),
        ("Format", status.version.to_string()),
        ("Changed", text::time(status.updated_at, text::MINUTE)),
        ("Sessions", text::number(status.sessions)),
        ("Passages", text::number(status.passages)),
        ("Missing", text::number(status.missing)),
        ("Forgotten", text::number(status.forgotten)),
    ];
    let line =
        |(name, value)| format!("{}  {value}", text::paint(text::BOLD, format!("{name:<9}")));
    facts.map(line).join("\n")
}
