//! The tools that ask the index.

use super::reply::{self, ROOM, Refusal, Reply, labels};
use crate::args::time;
use agentscroll::{Hit, Index, Query, Role};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

pub const SEARCH: &str = "Finds the user's past sessions with coding agents by their words, best \
    first. It looks in titles, prompts, replies, shell commands, edited paths and failed tool \
    output. A session must have every word, so begin with two or three distinctive ones, such as \
    an identifier, a file name or part of an error message, and drop words if nothing comes back. \
    Each session comes with snippets; give its `key` and a hit's `message_id` to read_session to \
    read on from there.";

pub const LIST: &str = "Lists the user's past sessions with coding agents, most recently active \
    first, with key, title, project and times. Use it for questions such as what was worked on \
    yesterday, or which sessions edited a file. To look for a topic, use search_sessions.";

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    /// Words, "quoted phrases" and prefixes such as migrat*. Case is ignored. There are no other operators.
    query: String,
    /// Look only in what the `user`, the `assistant` or a `tool` wrote.
    role: Option<String>,
    #[serde(flatten)]
    filters: Filters,
}

#[derive(Deserialize, JsonSchema)]
pub struct Filters {
    /// Keep to one agent, such as claude-code, codex or copilot-chat: the part of a key before the colon.
    agent: Option<String>,
    /// Keep sessions in this folder or under it. An absolute path.
    project: Option<String>,
    /// Keep sessions that edited this file, such as db.rs or src/db.rs.
    file: Option<String>,
    /// Keep sessions active since a date (2026-03-01), an RFC 3339 time, or an age (36h, 7d, 2w).
    since: Option<String>,
    /// Keep sessions that began before this date, time or age.
    until: Option<String>,
    /// The most sessions to give: 10 unless set, and never more than 50.
    limit: Option<usize>,
    /// The `next_offset` of the previous reply, for more of the same.
    offset: Option<usize>,
    /// A misspelt filter must not pass for one that was applied.
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: Map<String, Value>,
}

pub fn search(index: &Index, Search { query, role, filters }: Search) -> Reply {
    let mut query = Query::new(query);
    if let Some(role) = role {
        query = query.role(role.parse::<Role>().map_err(|error| format!("role: {error}"))?);
    }
    find(index, query, filters)
}

pub fn list(index: &Index, filters: Filters) -> Reply {
    find(index, Query::new(""), filters)
}

fn find(index: &Index, query: Query, filters: Filters) -> Reply {
    let offset = filters.offset.unwrap_or(0);
    let results = index.search(&filters.narrow(query)?.offset(offset))?;
    let mut used = 0;
    let sessions = results.sessions.iter().map(|found| {
        let mut session = reply::session(&found.session);
        if !found.hits.is_empty() {
            session["hits"] = found.hits.iter().map(hit).collect();
        }
        session
    });
    let fits = |session: &Value| {
        used += session.to_string().len() + 1;
        used <= ROOM
    };
    let sessions: Vec<_> = sessions.take_while(fits).collect();
    let next =
        Some(offset.saturating_add(sessions.len())).filter(|next| (*next as u64) < results.total);
    let stale =
        results.stale.then(|| "The index is being updated, and may lack sessions.".to_owned());
    let problem =
        results.diagnostics.first().map(|it| format!("Not everything could be read: {it}"));
    Ok(labels(json!({
        "sessions": sessions,
        "total": results.total,
        "next_offset": next,
        "note": stale.or(problem),
    })))
}

impl Filters {
    fn narrow(self, query: Query) -> Result<Query, Refusal> {
        if let Some(name) = self.unknown.keys().next() {
            return Err(format!("there is no argument `{name}`").into());
        }
        let mut query = query.agents(self.agent).limit(self.limit.unwrap_or(10).clamp(1, 50));
        if let Some(project) = self.project {
            query = query.project(project);
        }
        if let Some(file) = self.file {
            query = query.file(file);
        }
        if let Some(when) = self.since {
            query = query.since(time(&when).map_err(|error| format!("since: {error}"))?);
        }
        if let Some(when) = self.until {
            query = query.until(time(&when).map_err(|error| format!("until: {error}"))?);
        }
        Ok(query)
    }
}

fn hit(hit: &Hit) -> Value {
    labels(json!({
        "message_id": hit.message_id,
        "role": hit.role,
        "kind": hit.kind,
        "superseded": hit.superseded,
        "snippet": hit.snippet,
    }))
}
