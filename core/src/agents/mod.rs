//! Which agents there are and where they keep their history. Knows no parsing.

mod location;
mod table;

pub(crate) use location::{Machine, alternatives};

use crate::formats::support::Family;
use crate::model::{Error, ErrorCode, Result};
use location::Root;
use std::fmt;

/// A coding agent whose history can be read.
pub struct Agent {
    id: &'static str,
    name: &'static str,
    pub(crate) family: &'static dyn Family,
    roots: &'static [Root],
    /// Patterns under a root: `*` within a name, `**` for any folders, `{a,b}` for either.
    pub(crate) files: &'static [&'static str],
    /// A variable that moves the agent's indexes away from its store.
    index_variable: Option<&'static str>,
}

impl Agent {
    /// Every agent that this version reads.
    ///
    /// ```
    /// assert!(agentscroll::Agent::all().iter().any(|agent| agent.id() == "codex"));
    /// ```
    pub fn all() -> &'static [Self] {
        table::AGENTS
    }

    /// The id that sessions and filters use, such as `claude-code`.
    pub fn id(&self) -> &'static str {
        self.id
    }

    /// The product's name.
    pub fn name(&self) -> &'static str {
        self.name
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
