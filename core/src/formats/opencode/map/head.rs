//! The vendor's sessions, and which of them make one of ours.

use super::super::{Boundary, Revert, SessionInfo, SessionRow, Times};
use super::usage::Call;
use crate::formats::support::kin;
use crate::model::{ChatKind, Cost, Fork, Message, Session, Timestamp, Tokens};
use std::collections::HashMap;

/// A session as a listing has it.
#[derive(Clone, Default)]
pub(crate) struct Link {
    pub id: String,
    /// Only a subagent has one.
    pub parent: Option<String>,
    pub created: Option<Timestamp>,
}

/// Each id that is no subagent's, with the sessions of its family, parents first. If that session
/// is gone, it is not among them. A loop of parents is cut at its oldest session.
pub(crate) fn families(mut links: Vec<Link>) -> Vec<(String, Vec<Link>)> {
    links.sort_by(|a, b| (a.created, &a.id).cmp(&(b.created, &b.id)));
    let created: HashMap<_, _> = links.iter().rev().map(|it| (&*it.id, it.created)).collect();
    let link = |it: &kin::Kin<'_>| {
        Some(Link {
            id: it.id.into(),
            parent: it.parent.map(Into::into),
            created: *created.get(it.id)?,
        })
    };
    let ids = links.iter().map(|link| (&*link.id, link.parent.as_deref()));
    let families = kin::families_by_id(ids, |id| created.contains_key(id)).into_iter();
    families
        .map(|family| (family[0].id.to_owned(), family.iter().filter_map(link).collect()))
        .collect()
}

pub(crate) struct Undo {
    pub message: String,
    /// Whether that message is undone too, and not only its last parts.
    pub is_whole: bool,
}

/// What is known of a session before its messages.
pub(crate) struct Head {
    pub id: String,
    pub parent: Option<String>,
    /// What it is, if it has a parent.
    pub kind: ChatKind,
    pub title: Option<String>,
    pub agent: Option<String>,
    pub version: Option<String>,
    pub directory: Option<String>,
    pub worktree: Option<String>,
    pub created: Option<Timestamp>,
    pub updated: Option<Timestamp>,
    pub is_archived: bool,
    pub revert: Option<Undo>,
    /// Whether a message that is older than the session is a copy.
    pub may_copy: bool,
    /// The key of the session that copies come from.
    pub source: Option<String>,
    /// Whether the store names that session.
    pub is_linked_fork: bool,
    pub last_copied: Option<String>,
    pub totals: Tokens,
}

impl Head {
    pub(crate) fn new(link: Link) -> Self {
        Self {
            id: link.id,
            parent: link.parent,
            kind: ChatKind::Subagent,
            title: None,
            agent: None,
            version: None,
            directory: None,
            worktree: None,
            created: link.created,
            updated: None,
            is_archived: false,
            revert: None,
            may_copy: true,
            source: None,
            is_linked_fork: false,
            last_copied: None,
            totals: Tokens::default(),
        }
    }

    pub(crate) fn add_info(&mut self, info: SessionInfo<'_>, agent: &str) {
        let directory = info.directory().or_else(|| info.location()?.directory());
        [self.title, self.agent, self.version, self.directory] =
            [info.title(), info.agent(), info.version(), directory].map(|it| it.map(Into::into));
        self.created = info.time().and_then(Times::created);
        self.updated = info.time().and_then(Times::updated);
        self.is_archived = info.time().and_then(Times::archived).is_some();
        self.totals = Call::new(info.tokens(), info.cost()).map(|it| it.tokens).unwrap_or_default();
        info.revert().into_iter().for_each(|revert| self.add_revert(revert));
        if let Some(fork) = info.fork() {
            fork.session_id().into_iter().for_each(|id| self.add_source(agent, &id));
            fork.boundary().into_iter().for_each(|boundary| self.add_boundary(boundary));
        }
    }

    pub(crate) fn add_row(&mut self, row: SessionRow<'_>, agent: &str) {
        [self.title, self.agent, self.version, self.directory] =
            [row.title(), row.agent(), row.version(), row.directory()].map(|it| it.map(Into::into));
        (self.created, self.updated) = (row.time_created(), row.time_updated());
        self.is_archived = row.time_archived().is_some();
        self.totals = Tokens {
            input: row.tokens_input(),
            cache_read: row.tokens_cache_read(),
            cache_write: row.tokens_cache_write(),
            output: row.tokens_output(),
            reasoning: row.tokens_reasoning(),
            costs: row.cost().map(Cost::usd).into_iter().collect(),
            partial: false,
        };
        row.fork_session_id().into_iter().for_each(|id| self.add_source(agent, &id));
    }

    pub(crate) fn add_revert(&mut self, revert: Revert<'_>) {
        let is_whole = revert.part_id().is_none();
        self.revert = revert.message_id().map(|id| Undo { message: id.into(), is_whole });
    }

    pub(crate) fn add_source(&mut self, agent: &str, id: &str) {
        (self.source, self.is_linked_fork) = (Some(format!("{agent}:{id}")), true);
    }

    pub(crate) fn add_boundary(&mut self, boundary: Boundary<'_>) {
        let is_copied = boundary.kind().is_some_and(|kind| kind == "through");
        self.last_copied = boundary.message_id().filter(|_| is_copied).map(Into::into);
    }

    /// A copy keeps its time. Version 2 also numbers it after the fork's event: `msg_<event>_<seq>`.
    pub(super) fn has_copied(&self, message: &Message) -> bool {
        let pieces: Vec<_> = message.id.split('_').collect();
        let is_numbered = matches!(pieces[..], ["msg", event, seq] if event.len() == 26 && seq.parse::<u64>().is_ok());
        let is_older = message.timestamp.is_some() && message.timestamp < self.created;
        (self.may_copy && is_older) || (self.is_linked_fork && is_numbered)
    }

    pub(super) fn title(&self) -> Option<String> {
        let is_placeholder = |title: &String| {
            matches!(title.split_once(" - "), Some(("New session" | "Child session", time))
                if Timestamp::parse(time.as_bytes()).is_some())
        };
        self.title.clone().filter(|title| !is_placeholder(title))
    }

    /// Some clients store a directory that is relative to an unknown one.
    pub(super) fn cwd(&self) -> Option<String> {
        let is_absolute = |path: &String| path.starts_with(['/', '\\']) || path.contains(':');
        self.directory.clone().filter(is_absolute).or_else(|| self.project())
    }

    fn project(&self) -> Option<String> {
        self.worktree.clone().filter(|path| path.len() > 1)
    }

    pub(super) fn locate(&self, header: &mut Session) {
        (header.cwd, header.project) = (self.cwd(), self.project());
        header.agent_version.clone_from(&self.version);
    }

    pub(super) fn describe(&self, header: &mut Session) {
        self.locate(header);
        header.title = self.title();
        (header.created_at, header.updated_at) = (self.created, self.updated);
        header.archived = Some(self.is_archived);
        let fork = || Fork { key: self.source.clone(), message_id: self.last_copied.clone() };
        header.forked_from = self.is_linked_fork.then(fork);
    }
}
