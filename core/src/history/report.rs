//! What the calls of a `History` give back.

use super::survey::Survey;
use crate::agents::Agent;
use crate::formats::support::Diagnostics;
use crate::model::{Diagnostic, Session, SourceFile, Timestamp, Tokens, lossy_path};
use std::path::PathBuf;
use std::time::Instant;

model! {
    /// A history file that was found.
    pub struct Source {
        /// The id of the agent that wrote it.
        pub agent: String,
        /// Its absolute path.
        #[serde(serialize_with = "lossy_path::one")]
        pub path: PathBuf,
        /// Its size in bytes.
        pub size: u64,
    }

    /// A place that is searched.
    pub struct Location {
        /// The agent whose store may be there, or `vscode-agents-window`; absent for a path that
        /// the caller gave.
        pub agent: Option<String>,
        /// The place.
        #[serde(serialize_with = "lossy_path::one")]
        pub path: PathBuf,
        /// Whether it exists.
        pub exists: bool,
        /// The history files in it.
        pub files: u64,
        /// In a folder that the caller gave: the files that are no known history or were not opened,
        /// and the folders that were not entered.
        pub passed_over: u64,
    }

    /// The sessions of a history, without their messages.
    pub struct Listing {
        /// Oldest first.
        pub sessions: Vec<Session>,
        /// The sources that failed, and damage that belongs to no listed session.
        pub diagnostics: Vec<Diagnostic>,
    }

    /// Sums over sessions.
    #[derive(Default)]
    pub struct Totals {
        /// The history files found, whether or not a session of theirs passed the filters.
        pub files: u64,
        /// Their size.
        pub bytes: u64,
        /// The sessions.
        pub sessions: u64,
        /// See [`Counts::prompts`](crate::Counts::prompts).
        pub prompts: u64,
        /// See [`Counts::messages`](crate::Counts::messages).
        pub messages: u64,
        /// Each model call, once.
        pub usage: Tokens,
        /// The start of the oldest session.
        pub oldest: Option<Timestamp>,
        /// The latest activity.
        pub newest: Option<Timestamp>,
    }

    /// The totals of one agent.
    pub struct AgentTotals {
        /// Its id.
        pub agent: String,
        /// The sums.
        #[serde(flatten)]
        pub totals: Totals,
    }

    /// The totals of a history.
    pub struct Scan {
        /// Over all agents.
        #[serde(flatten)]
        pub totals: Totals,
        /// For each agent that has files or sessions.
        pub agents: Vec<AgentTotals>,
        /// The time taken.
        pub elapsed_ms: u64,
        /// The warnings and errors. Past the first hundred, like ones are counted together.
        pub diagnostics: Vec<Diagnostic>,
    }

    /// The state of a history.
    pub struct Diagnosis {
        /// Where it looked.
        pub locations: Vec<Location>,
        /// What it found, and what was lost.
        pub scan: Scan,
        /// Unknown records and repairs: each kind once, with its first place and its count.
        pub notes: Vec<Diagnostic>,
    }
}

impl Source {
    pub(super) fn new(agent: &Agent, file: &SourceFile) -> Self {
        Self { agent: agent.id().to_owned(), path: file.path.clone(), size: file.size }
    }
}

impl Totals {
    fn new(survey: &Survey, wanted: impl Fn(&str) -> bool) -> Self {
        let mut totals = Self::default();
        let units =
            survey.found.units.iter().enumerate().filter(|(index, _)| !survey.idle.contains(index));
        for (_, unit) in units.filter(|(_, unit)| wanted(unit.owner.agent.id())) {
            totals.files += unit.files.len() as u64;
            totals.bytes += unit.size();
        }
        for session in survey
            .entries
            .iter()
            .map(|entry| &entry.header)
            .filter(|session| wanted(&session.agent))
        {
            totals.sessions += 1;
            totals.prompts += session.counts.prompts;
            totals.messages += session.counts.messages;
            session.usage.iter().for_each(|usage| totals.usage += usage);
            totals.oldest = totals.oldest.into_iter().chain(session.created_at).min();
            totals.newest = totals.newest.max(session.updated_at);
        }
        totals
    }
}

fn diagnostics(survey: &Survey) -> impl Iterator<Item = &Diagnostic> {
    survey
        .diagnostics
        .iter()
        .chain(survey.entries.iter().flat_map(|entry| &entry.header.diagnostics))
}

impl Scan {
    pub(super) fn new(survey: &Survey, start: Instant) -> Self {
        let of = |agent: &Agent| AgentTotals {
            agent: agent.id().to_owned(),
            totals: Totals::new(survey, |id| id == agent.id()),
        };
        let mut problems = Diagnostics::default();
        problems.extend(diagnostics(survey).filter(|diagnostic| diagnostic.is_problem()).cloned());
        Self {
            totals: Totals::new(survey, |_| true),
            agents: Agent::all()
                .iter()
                .map(of)
                .filter(|it| it.totals.files + it.totals.sessions > 0)
                .collect(),
            elapsed_ms: start.elapsed().as_millis() as u64,
            diagnostics: problems.into_vec(),
        }
    }
}

impl Diagnosis {
    pub(super) fn new(survey: Survey, start: Instant) -> Self {
        let mut notes: Vec<Diagnostic> = Vec::new();
        for note in diagnostics(&survey).filter(|diagnostic| !diagnostic.is_problem()) {
            match notes.iter_mut().find(|known| known.message == note.message) {
                Some(known) => known.count += note.count,
                None => notes.push(note.clone()),
            }
        }
        Self { scan: Scan::new(&survey, start), locations: survey.found.locations, notes }
    }
}
