//! The command line.

use crate::commands::{IndexAction, Search};
use crate::report::Report;
use agentscroll::{Agent, Detail, GroupBy, History, Index, Limit, Limits, Timestamp};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use std::io::Write;
use std::path::{Path, PathBuf};

/// Finds and reads the conversation history of coding agents.
#[derive(Parser)]
#[command(name = "agentscroll", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Command {
    /// Totals for each agent
    Scan {
        /// Files or folders to read in place of this machine's history
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// One row for each session, oldest first
    List {
        /// Files or folders to read in place of this machine's history
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Print one JSON array of sessions without their messages
        #[arg(long)]
        json: bool,
    },
    /// One conversation
    Show {
        /// A file, or a key from `list`; its start is enough
        #[arg(value_name = "PATH|KEY")]
        session: PathBuf,
        /// Files or folders in which to look for the key, in place of this machine's history
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Print the session as one JSON object
        #[arg(long)]
        json: bool,
        /// Also show injected context and inherited messages, and cut nothing short
        #[arg(long)]
        expand: bool,
    },
    /// Every session with its messages, oldest first
    Export {
        /// Files or folders to read in place of this machine's history
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
        /// For parquet: the folder that gets a file for each table
        #[arg(long, value_name = "DIR", required_if_eq("format", "parquet"))]
        output: Option<PathBuf>,
        /// For parquet: prices in LiteLLM's JSON layout, over the built-in ones
        #[arg(long, value_name = "FILE", requires = "output")]
        prices: Option<PathBuf>,
        #[command(flatten)]
        redaction: crate::commands::Redaction,
    },
    /// Tokens and estimated cost
    Usage {
        /// Files or folders to read in place of this machine's history
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// What to sum by; days are in the local time zone
        #[arg(long, value_name = "GROUP", default_value = "day")]
        #[arg(value_parser = PossibleValuesParser::new(["day", "model", "project", "agent"]).try_map(|by| by.parse::<GroupBy>()))]
        by: GroupBy,
        /// Prices in LiteLLM's JSON layout, over the built-in ones
        #[arg(long, value_name = "FILE")]
        prices: Option<PathBuf>,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Messages as they are written, until it is stopped
    Watch {
        /// Files or folders to watch in place of this machine's history
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Print one JSON update on each line
        #[arg(long)]
        json: bool,
        /// Leave out what is there already
        #[arg(long)]
        from_now: bool,
        /// Do without the system's file events
        #[arg(long)]
        poll: bool,
    },
    /// Finds sessions by their words; with none, in full screen as you type
    Search(Search),
    /// Brings the search index up to date, as each search does
    Index {
        #[command(subcommand)]
        action: Option<IndexAction>,
        /// Print JSON
        #[arg(long, global = true)]
        json: bool,
    },
    /// Where it looked, what it found, and what it could not read
    Doctor {
        /// Files or folders to read in place of this machine's history
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// A read-only MCP server on standard input and output, to search and read this history
    Mcp,
    /// A script that makes a shell complete these commands
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    /// One session on each line
    #[default]
    Jsonl,
    /// For people to read
    Markdown,
    /// Five tables, in the folder of --output
    Parquet,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Options {
    /// Look only under this home folder, from any system, and ignore the environment
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// Also search this folder, such as a portable editor's; can be repeated
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Vec<PathBuf>,
    /// Keep to this agent; can be repeated
    #[arg(long, global = true, value_name = "ID", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Agent::all().iter().map(Agent::id)))]
    pub agent: Vec<String>,
    /// Keep sessions active since a date (2026-03-01), a time, or an age (36h, 7d, 2w)
    #[arg(long, global = true, value_name = "WHEN", value_parser = time)]
    since: Option<Timestamp>,
    /// Keep sessions of this folder and those under it
    #[arg(long, global = true, value_name = "DIR")]
    project: Option<String>,
    /// How much to decode [default: summary for scan and list, else full]
    #[arg(long, global = true, value_name = "LEVEL")]
    #[arg(value_parser = PossibleValuesParser::new(["summary", "text", "full"]).try_map(|level| level.parse::<Detail>()))]
    pub detail: Option<Detail>,
    /// Threads that decode [default: one for each core, up to 8]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<usize>,
    /// Set nesting, record_size, decompressed_size, array_index or archive_members, as in
    /// record_size=64M; can be repeated
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = limit)]
    limits: Vec<(Limit, u64)>,
    /// The search index: a file, or its folder [default: in your data folder]
    #[arg(long, global = true, value_name = "PATH")]
    index: Option<PathBuf>,
    /// Exit with 1 on any warning
    #[arg(long, global = true)]
    pub strict: bool,
}

impl Args {
    /// Exits on wrong usage. The complaint quotes an argument, which may be a file's name, so it is
    /// made from the arguments as they are shown.
    pub fn read() -> Self {
        let arguments = Search::set_words_apart(Self::command(), std::env::args_os().collect());
        Self::try_parse_from(&arguments).unwrap_or_else(|error| {
            let shown = arguments.iter().map(|it| crate::text::line(&it.to_string_lossy()));
            Self::try_parse_from(shown).err().unwrap_or(error).exit()
        })
    }

    pub fn completions(shell: clap_complete::Shell) -> crate::Outcome {
        // The generator panics on a failed write, so it gets a buffer.
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Self::command(), "agentscroll", &mut script);
        Ok(std::io::stdout().write_all(&script)?)
    }

    /// Exits as for any other wrong usage.
    pub fn refuse(message: &str) -> ! {
        Self::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit()
    }
}

impl Command {
    pub fn paths(&self) -> &[PathBuf] {
        match self {
            Self::Scan { paths, .. }
            | Self::List { paths, .. }
            | Self::Export { paths, .. }
            | Self::Usage { paths, .. }
            | Self::Show { paths, .. }
            | Self::Watch { paths, .. }
            | Self::Doctor { paths, .. } => paths,
            _ => &[],
        }
    }
}

impl Options {
    pub fn limits(&self) -> Limits {
        self.limits.iter().fold(Limits::new(), |limits, &(limit, value)| limits.with(limit, value))
    }

    pub fn index(&self, history: History) -> agentscroll::Result<Index> {
        match &self.index {
            Some(path) => Ok(Index::at(path, history)),
            None => Index::new(history),
        }
    }

    pub fn history(&self, paths: &[PathBuf], report: &Report) -> History {
        let mut history = match &self.home {
            Some(home) => History::at(home),
            None if paths.is_empty() => History::new(),
            None => History::of(paths),
        };
        history = history.roots(&self.root).agents(&self.agent).threads(self.threads.unwrap_or(0));
        history = history.limits(self.limits());
        if let Some(since) = self.since {
            history = history.since(since);
        }
        if let Some(project) = &self.project {
            history = history.project(project_folder(project));
        }
        if let Some(detail) = self.detail {
            history = history.detail(detail);
        }
        report.track(history)
    }
}

/// A relative path means a folder here. Any other may name one on the machine that wrote the store.
fn project_folder(text: &str) -> String {
    let real = Path::new(text).is_relative().then(|| Path::new(text).canonicalize().ok()).flatten();
    real.map_or(text.to_owned(), |path| {
        path.to_string_lossy().trim_start_matches(r"\\?\").to_owned()
    })
}

fn limit(text: &str) -> Result<(Limit, u64), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let limit = name.replace('-', "_").parse::<Limit>().map_err(|error| error.to_string())?;
    let units = [(['K', 'k'], 1 << 10), (['M', 'm'], 1 << 20), (['G', 'g'], 1 << 30)];
    let scaled = units.iter().find_map(|&(unit, size)| Some((value.strip_suffix(unit)?, size)));
    let (number, size) = scaled.unwrap_or((value, 1));
    let value = number.parse::<u64>().ok().and_then(|number| number.checked_mul(size));
    Ok((limit, value.ok_or("expected a whole number, which may end in K, M or G")?))
}

pub fn time(text: &str) -> Result<Timestamp, &'static str> {
    let exact = text.parse::<jiff::Timestamp>().ok();
    let local = || {
        Some(
            text.parse::<jiff::civil::DateTime>()
                .ok()?
                .to_zoned_datetime(jiff::tz::TimeZone::system())
                .ok()?
                .timestamp(),
        )
    };
    let ago = || {
        Some(
            jiff::ZonedDateTime::now()
                .checked_sub(text.parse::<jiff::Span>().ok()?.abs())
                .ok()?
                .timestamp(),
        )
    };
    let time = exact
        .or_else(local)
        .or_else(ago)
        .and_then(|time| Timestamp::from_millis(time.as_millisecond()));
    time.ok_or(
        "expected a date (2026-03-01), a time (2026-03-01T08:00:00Z) or an age (36h, 7d, 2w)",
    )
}
