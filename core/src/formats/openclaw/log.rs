//! Transcripts, wherever they are kept, and which of them make up a session.

use super::{SessionEntry, Worktree};
use crate::container::json::Str;
use crate::formats::support::{Place, kin};
use crate::model::Timestamp;
use std::cmp::Reverse;
use std::collections::HashMap;

/// What is known of a transcript before it is read.
#[derive(Default)]
pub(super) struct Log {
    pub id: String,
    /// The conversation, which goes through a new transcript with each reset.
    pub key: Option<String>,
    /// The key of the conversation that started this one as a subagent.
    pub spawned_by: Option<String>,
    pub is_subagent: bool,
    pub started: Option<Timestamp>,
    pub closed: Option<Timestamp>,
    /// No transcript of its key came before it.
    pub is_first: bool,
    /// Its copies, the oldest first. None in a database.
    pub files: Vec<Place>,
    pub about: About,
}

/// What a transcript does not say of itself.
#[derive(Clone, Default)]
pub(super) struct About {
    pub title: Option<String>,
    pub channel: Option<String>,
    pub cwd: Option<String>,
    pub repository: Option<String>,
    pub branch: Option<String>,
    /// The id of the transcript that it starts with a copy of.
    pub original: Option<String>,
    pub is_archived: bool,
}

impl From<SessionEntry<'_>> for About {
    fn from(entry: SessionEntry<'_>) -> Self {
        let owned = |text: Option<Str<'_>>| text.map(String::from);
        Self {
            title: owned(entry.label().or_else(|| entry.display_name())),
            channel: owned(entry.channel().or_else(|| entry.last_channel())),
            cwd: owned(entry.spawned_cwd()),
            repository: owned(entry.worktree().and_then(Worktree::repo_root)),
            branch: owned(entry.worktree().and_then(Worktree::branch)),
            original: owned(entry.fork_source().and_then(|source| source.session_id())),
            is_archived: entry.archived_at().is_some(),
        }
    }
}

impl Log {
    /// A key such as `agent:main:cron:…` tells what started the conversation.
    pub(super) fn is_of_kind(&self, kind: &str) -> bool {
        self.key.as_ref().is_some_and(|key| key.split(':').nth(2) == Some(kind))
    }

    pub(super) fn is_subagent(&self) -> bool {
        self.is_subagent || self.spawned_by.is_some() || self.is_of_kind("subagent")
    }

    fn was_open_at(&self, time: Timestamp) -> bool {
        (self.is_first || self.started <= Some(time)) && self.closed.is_none_or(|end| end >= time)
    }
}

/// Each session's transcripts, with a subagent's after its parent's. A subagent names only a key, so
/// its parent is the transcript that the key had at the time.
pub(super) fn sessions(logs: &[Log]) -> Vec<Vec<&Log>> {
    let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
    for (at, log) in logs.iter().enumerate() {
        by_key.entry(&log.key).or_default().push((at, log));
    }
    let parent = |child: &Log| {
        let all = child.spawned_by.as_ref().and(by_key.get(&child.spawned_by))?.iter();
        let open = all.filter(|(_, log)| child.started.is_none_or(|time| log.was_open_at(time)));
        Some(open.max_by_key(|(_, log)| (log.closed.map(Reverse), log.started))?.0)
    };
    kin::families(logs, parent)
}
