//! The `agentscroll` command.

mod args;
mod commands;
mod output;
mod report;
#[cfg(test)]
mod surface;
mod table;
mod text;

use agentscroll::ErrorCode;
use args::{Args, Command};
use report::Report;
use std::fmt;
use std::io::{self, Write};
use std::process::ExitCode;

/// Why a command stopped.
enum Failure {
    Read(agentscroll::Error),
    Write(io::Error),
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(error) => write!(out, "{error} [{}]", error.code()),
            Self::Write(error) => write!(out, "cannot write the output: {error}"),
        }
    }
}

impl From<agentscroll::Error> for Failure {
    fn from(error: agentscroll::Error) -> Self {
        Self::Read(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Write(error)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::Write(error.into())
    }
}

type Outcome = Result<(), Failure>;

fn main() -> ExitCode {
    let Args { command, options } = Args::read();
    if options.home.is_some() && !command.paths().is_empty() {
        Args::refuse("--home and PATH cannot be used together; --root adds a folder to a home");
    }
    let mut report = Report::new(&[command.paths(), &options.root].concat());
    let history = options.history(command.paths(), &report);
    let outcome = match &command {
        Command::Scan { json, .. } => commands::scan(&history, *json, &mut report),
        Command::List { json, .. } => commands::list(&history, *json, &mut report),
        Command::Show { session, json, expand, .. } => {
            commands::show(&history, &options, session, *json, *expand, &mut report)
        }
        Command::Export { format, output, prices, redaction, .. } => {
            let (output, prices) = (output.as_deref(), prices.as_deref());
            commands::export(&history, *format, output, prices, redaction, &mut report)
        }
        Command::Usage { by, prices, json, .. } => {
            commands::usage(&history, *by, prices.as_deref(), *json, &mut report)
        }
        Command::Watch { json, from_now, poll, .. } => {
            let options = agentscroll::WatchOptions::new().from_now(*from_now).poll(*poll);
            commands::watch(&history, options, *json, &mut report)
        }
        Command::Search(search) => commands::search(&history, &options, search, &mut report),
        Command::Index { action, json } => {
            commands::index(&history, &options, action.as_ref(), *json, &mut report)
        }
        Command::Doctor { json, .. } => commands::doctor(&history, *json, &mut report),
        Command::Mcp => commands::mcp(&history, &options, &report),
        Command::Completions { shell } => Args::completions(*shell),
    };
    report.end_progress();
    let is_show = matches!(command, Command::Show { .. });
    let message = match outcome {
        Ok(()) => return report.finish(options.strict),
        // The reader has seen enough, as with `| head`.
        Err(Failure::Write(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        // The library's advice is for programmers.
        Err(Failure::Read(error)) if is_show && error.code() == ErrorCode::ManySessions && error.path().is_some() => {
            "this store holds several sessions: `list PATH` gives their keys, and `show KEY PATH` shows one [many_sessions]".to_owned()
        }
        Err(failure) => failure.to_string(),
    };
    writeln!(anstream::stderr(), "{} {}", text::paint(text::ERROR, "error:"), text::line(&message))
        .ok();
    ExitCode::FAILURE
}
