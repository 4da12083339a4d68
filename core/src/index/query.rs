//! What is searched for.

use super::{snippet, words};
use crate::agents::Agent;
use crate::history::{History, lies_under};
use crate::model::{Result, Role, Timestamp};
use std::ops::Range;

/// The words and phrases of a query that count, and the words of one phrase.
const MOST: usize = 64;

/// Words to find, and filters.
///
/// A session matches if it has every word, in any of its messages. `"two words"` must stand
/// together, and so must the pieces of `src/db.rs`. `conn*` is a prefix. Nothing else has a meaning,
/// and no text is an error. Case and accents do not count. A blank query matches every session that
/// passes the filters, the newest first.
///
/// ```
/// use agentscroll::{Query, Role};
///
/// let query = Query::new("poolSize time*").role(Role::User).file("src/db.rs").limit(5);
/// assert_eq!(query.highlight("max_pool_size Timeout"), [4..13, 14..21]);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Query {
    pub(super) text: String,
    agents: Vec<String>,
    project: Option<String>,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
    pub(super) role: Option<Role>,
    pub(super) file: Option<String>,
    pub(super) limit: usize,
    pub(super) offset: usize,
    pub(super) hits: usize,
    pub(super) refresh: bool,
    as_you_type: bool,
}

impl Query {
    /// For these words, without filters.
    pub fn new(words: impl Into<String>) -> Self {
        Self {
            text: words.into(),
            agents: Vec::new(),
            project: None,
            since: None,
            until: None,
            role: None,
            file: None,
            limit: 20,
            offset: 0,
            hits: 3,
            refresh: true,
            as_you_type: false,
        }
    }

    /// Keeps to the agents with these ids.
    pub fn agents(mut self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.agents.extend(ids.into_iter().map(Into::into));
        self
    }

    /// Keeps sessions whose project or working directory is this folder or lies under it.
    pub fn project(self, folder: impl Into<String>) -> Self {
        Self { project: Some(folder.into()), ..self }
    }

    /// Keeps sessions updated at or after `time`, and undated ones.
    pub fn since(self, time: Timestamp) -> Self {
        Self { since: Some(time), ..self }
    }

    /// Keeps sessions that began before `time`, and undated ones.
    pub fn until(self, time: Timestamp) -> Self {
        Self { until: Some(time), ..self }
    }

    /// Looks for the words only in messages with this role.
    pub fn role(self, role: Role) -> Self {
        Self { role: Some(role), ..self }
    }

    /// Keeps sessions that edited a file whose path has these names in a row: `db.rs`, `src/db.rs`,
    /// a folder or a whole path.
    pub fn file(self, path: impl Into<String>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    /// Sets the most sessions to give. The default is 20.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Passes over this many of the best sessions.
    pub fn offset(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    /// Sets the most hits to give for each session. The default is 3.
    pub fn hits(self, hits: usize) -> Self {
        Self { hits, ..self }
    }

    /// Sets whether the index is updated first. By default it is.
    pub fn refresh(self, refresh: bool) -> Self {
        Self { refresh, ..self }
    }

    /// Takes the last word for a prefix, unless a space or a closing quote follows it.
    pub fn as_you_type(self, as_you_type: bool) -> Self {
        Self { as_you_type, ..self }
    }

    /// The bytes of `text` that match, in order.
    pub fn highlight(&self, text: &str) -> Vec<Range<usize>> {
        snippet::merged(&snippet::matches(text, &self.terms()))
    }

    pub(super) fn terms(&self) -> Vec<Term> {
        let pieces: Vec<_> = self.text.split('"').collect();
        let mut typed = Vec::new();
        for (index, piece) in pieces.iter().enumerate() {
            match pieces.get(index + 1) {
                Some(next) if index % 2 == 1 => typed.push((*piece, next.starts_with('*'))),
                _ => typed.extend(piece.split_whitespace().map(|word| (word, false))),
            }
        }
        if let Some((_, is_prefix)) = typed.last_mut() {
            *is_prefix |=
                self.as_you_type && self.text.ends_with(|c: char| c != '"' && !c.is_whitespace());
        }
        let mut terms = Vec::new();
        for (text, is_prefix) in typed {
            let term = Term::new(text, is_prefix || text.ends_with('*'));
            terms.extend(term.filter(|term| !terms.contains(term)));
            if terms.len() == MOST {
                break;
            }
        }
        terms
    }

    /// Its own filters and those of the history.
    pub(super) fn filter<'a>(&'a self, history: &'a History) -> Result<Filter<'a>> {
        // A misspelt role deserialises as `Unknown`, which does not parse.
        self.role.map(|role| role.as_str().parse::<Role>()).transpose()?;
        let (agents, since, project) = history.filters();
        let ids = |ids: &[String]| ids.iter().map(|id| Agent::by_id(id).map(Agent::id)).collect();
        let agents: [Result<_>; 2] = [ids(agents), ids(&self.agents)];
        Ok(Filter {
            agents: agents.into_iter().collect::<Result<_>>()?,
            projects: project.into_iter().chain(self.project.as_deref()).collect(),
            since: since.max(self.since),
            until: self.until,
        })
    }
}

/// A word or a phrase.
#[derive(PartialEq)]
pub(super) struct Term {
    /// Its tokens and then, if that differs, the same with identifiers in parts.
    pub forms: Vec<Vec<String>>,
    pub is_prefix: bool,
}

impl Term {
    pub(super) fn new(text: &str, is_prefix: bool) -> Option<Self> {
        let mut forms = Vec::from(words::phrases(text, MOST));
        forms.dedup();
        forms.retain(|form| !form.is_empty());
        (!forms.is_empty()).then_some(Self { forms, is_prefix })
    }
}

pub(super) struct Filter<'a> {
    /// A session must be in each list that is not empty.
    agents: Vec<Vec<&'static str>>,
    pub projects: Vec<&'a str>,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
}

impl Filter<'_> {
    pub(super) fn keeps(
        &self,
        key: &str,
        times: [Option<Timestamp>; 2],
        folders: &[String],
    ) -> bool {
        let ([created, updated], agent) = (times, key.split(':').next().unwrap_or_default());
        self.agents.iter().all(|ids| ids.is_empty() || ids.contains(&agent))
            && self.since.zip(updated).is_none_or(|(since, updated)| updated >= since)
            && self.until.zip(created).is_none_or(|(until, created)| created < until)
            && self.projects.iter().all(|it| folders.iter().any(|folder| lies_under(folder, it)))
    }
}
