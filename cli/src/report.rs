//! Standard error: progress and warnings, and the exit status that follows from them.

use crate::Outcome;
use crate::text::{self, ERROR, WARNING, paint};
use agentscroll::{Diagnostic, History, Location, Redactions, Redactor, Severity};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, IsTerminal, Write};
use std::path::{MAIN_SEPARATOR, MAIN_SEPARATOR_STR, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

/// More are only counted.
const SHOWN: u64 = 10;

pub struct Report {
    bar: ProgressBar,
    /// The paths that were asked for by name. If one of them fails, so does the job.
    named: Vec<PathBuf>,
    problems: u64,
    failed: bool,
    /// The command prints its problems itself.
    pub silent: bool,
}

impl Report {
    pub fn new(named: &[PathBuf]) -> Self {
        let style = ProgressStyle::with_template("{wide_bar:.cyan/blue} {percent:>3}% {msg}");
        Self {
            bar: ProgressBar::no_length()
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())),
            named: named.iter().filter_map(|path| std::path::absolute(path).ok()).collect(),
            problems: 0,
            failed: false,
            silent: false,
        }
    }

    pub fn track(&self, history: History) -> History {
        if !io::stderr().is_terminal() {
            return history;
        }
        let (bar, start) = (self.bar.clone(), Instant::now());
        history.on_progress(move |progress| {
            // A quick job needs no bar.
            if start.elapsed() > Duration::from_millis(150) && !bar.is_finished() {
                bar.set_length(progress.bytes_total);
                bar.set_position(progress.bytes_done);
            }
        })
    }

    pub fn end_progress(&self) {
        if self.bar.length().is_some() {
            self.bar.finish_and_clear();
        } else {
            self.bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
        }
    }

    pub fn say(&self, message: &str) {
        let write = || writeln!(anstream::stderr(), "{message}").ok();
        if self.bar.length().is_some() {
            self.bar.suspend(write)
        } else {
            write()
        };
    }

    pub fn problems<'a>(&mut self, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
        for diagnostic in diagnostics.into_iter().filter(|diagnostic| diagnostic.is_problem()) {
            let is_named = diagnostic.path.as_ref().is_some_and(|path| self.named.contains(path));
            let is_fatal = is_named && diagnostic.severity == Severity::Error;
            self.failed |= is_fatal;
            self.problems += 1;
            if !self.silent && (self.problems <= SHOWN || is_fatal) {
                self.say(&describe(diagnostic));
            }
        }
    }

    /// Diagnostics will come redacted, and a named path must still be known in them.
    pub fn expect_redacted(&mut self, redactor: &Redactor) {
        for path in &mut self.named {
            *path = redactor.text(&path.to_string_lossy()).0.as_ref().into();
        }
    }

    pub fn redactions(&self, found: &Redactions) {
        self.end_progress();
        self.say(&format!("Redacted: {found}"));
    }

    /// Explains an empty result.
    pub fn nothing_found(&self, history: &History) -> Outcome {
        self.end_progress();
        let locations = history.locations()?;
        if self.failed {
            return Ok(());
        }
        match locations.iter().map(|location| location.files).sum() {
            0 => self.say(&format!("No history found. Looked in:\n{}", places(&locations))),
            files => self.say(&format!(
                "No session to show: found {}, empty or left out by the filters.",
                text::count(files, "file")
            )),
        }
        Ok(())
    }

    pub fn finish(self, strict: bool) -> ExitCode {
        if self.problems > SHOWN && !self.silent {
            self.say(&format!(
                "… and {} more; `agentscroll doctor` lists them",
                self.problems - SHOWN
            ));
        }
        if self.failed || (strict && self.problems > 0) {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        }
    }
}

pub fn describe(diagnostic: &Diagnostic) -> String {
    let label = match diagnostic.severity {
        Severity::Error => paint(ERROR, "error:"),
        Severity::Warning => paint(WARNING, "warning:"),
        _ => paint(text::DIM, "note:"),
    };
    let code = diagnostic.error.map_or(diagnostic.code.as_str(), |code| code.as_str());
    format!("{label} {} [{code}]", text::line(&diagnostic.to_string()))
}

/// One on each line. Neighbours that differ in one name share a line: `.config/{Code,VSCodium}/User`.
pub fn places<'a>(locations: impl IntoIterator<Item = &'a Location>) -> String {
    let mut rows: Vec<(&str, Vec<Vec<String>>)> = Vec::new();
    for location in locations {
        let (agent, path) =
            (location.agent.as_deref().unwrap_or(""), text::line(&location.path.to_string_lossy()));
        let names: Vec<_> = path.split(MAIN_SEPARATOR).map(|name| vec![name.to_owned()]).collect();
        let last =
            rows.last_mut().filter(|(owner, row)| *owner == agent && row.len() == names.len());
        let mut different: Vec<_> =
            last.into_iter().flat_map(|(_, row)| row).zip(&names).filter(|(a, b)| a != b).collect();
        match &mut different[..] {
            [(choices, name)] => choices.extend_from_slice(name),
            _ => rows.push((agent, names)),
        }
    }
    let name = |choices: &Vec<String>| match &choices[..] {
        [only] => only.clone(),
        _ => format!("{{{}}}", choices.join(",")),
    };
    let line = |(agent, names): &(&str, Vec<_>)| {
        format!(
            "  {agent:<13} {}",
            names.iter().map(name).collect::<Vec<_>>().join(MAIN_SEPARATOR_STR)
        )
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
