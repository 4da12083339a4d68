//! Which agents there are and where they keep their history. Knows no parsing.

mod location;
#[cfg(all(test, feature = "sqlite", feature = "zstd"))]
mod manual;
mod names;
mod root;
mod table;

pub(crate) use location::{Machine, alternatives};
pub(crate) use names::may_be_history;

use crate::formats::support::Family;
use crate::model::{Error, ErrorCode, Result};
use root::Root;
use std::fmt;

/// What marks the folders that Cherry Studio and VS Code make for a chat that has no workspace.
/// They run other agents there, so these hold for every agent.
pub(crate) const SCRATCH_FOLDERS: &[&str] = &["/Data/Agents/system/", "/.copilot/chats/"];

/// A coding agent whose history can be read.
#[derive(Clone)]
pub struct Agent {
    id: &'static str,
    name: &'static str,
    /// Each of another family. Of two copies of a session, that of the earlier layout wins.
    pub(crate) layouts: &'static [Layout],
    #[allow(dead_code, reason = "a test writes the manual from it")]
    generations: &'static str,
    #[allow(dead_code, reason = "a test writes the manual from it")]
    evidence: Evidence,
}

/// Where an agent keeps the files of one family.
pub(crate) struct Layout {
    pub family: &'static dyn Family,
    roots: &'static [Root],
    /// Patterns under a root: `*` within a name, `**` for any folders, `{a,b}` for either.
    pub files: &'static [&'static str],
    index_variable: Option<&'static str>,
}

/// How far the reading of an agent is verified.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "a test writes the manual from it")]
enum Evidence {
    /// On stores that these versions of the real program wrote, with known content.
    Program(&'static str),
    /// On real files from public repositories.
    PublicFiles,
    /// From source code and descriptions only.
    Descriptions,
}

impl Layout {
    const fn new(
        family: &'static dyn Family,
        roots: &'static [Root],
        files: &'static [&'static str],
    ) -> Self {
        Self { family, roots, files, index_variable: None }
    }

    /// Names a variable that moves the agent's indexes away from its store.
    const fn with_indexes_in(self, variable: &'static str) -> Self {
        Self { index_variable: Some(variable), ..self }
    }
}

/// Whose a file is, and how it is read.
#[derive(Clone, Copy)]
pub(crate) struct Owner {
    pub agent: &'static Agent,
    pub layout: &'static Layout,
}

impl Owner {
    pub(crate) fn all() -> impl Iterator<Item = Self> + Clone {
        Agent::all().iter().flat_map(Agent::owners)
    }

    pub(crate) fn family(self) -> &'static dyn Family {
        self.layout.family
    }

    pub(crate) fn key(self) -> (&'static str, &'static str) {
        (self.agent.id, self.family().name())
    }
}

impl Agent {
    /// Every agent that this version reads.
    ///
    /// ```
    /// assert!(agentscroll::Agent::all().iter().any(|agent| agent.id() == "codex"));
    /// ```
    pub fn all() -> &'static [Self] {
        &table::AGENTS
    }

    /// The id that sessions and filters use, such as `claude-code`.
    pub fn id(&self) -> &'static str {
        self.id
    }

    /// The product's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn owners(&'static self) -> impl Iterator<Item = Owner> + Clone {
        self.layouts.iter().map(move |layout| Owner { agent: self, layout })
    }

    /// The values of `Session::format`, the best first.
    pub(crate) fn formats(&self) -> impl Iterator<Item = &'static str> {
        self.layouts.iter().flat_map(|layout| layout.family.formats()).copied()
    }

    pub(crate) fn by_id(id: &str) -> Result<&'static Self> {
        Self::all().iter().find(|agent| agent.id == id).ok_or_else(|| {
            let known: Vec<_> = Self::all().iter().map(Self::id).collect();
            let message = format!("there is no agent `{id}`; the agents are {}", known.join(", "));
            Error::new(ErrorCode::InvalidArgument, message)
        })
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Agent").field(&self.id).finish()
    }
}
