//! The entries of one chat, one at a time.

mod entries;
mod messages;

use crate::container::hash_json;
use crate::container::json::Json;
use crate::formats::pi::{self, Entry, Record};
use crate::formats::support::{ChatNo, MAIN, MessageNo, Sink, Tree, origin_key};
use crate::model::{Message, Result, Role, Timestamp};
use std::path::PathBuf;

/// No entry has this id, so as a parent it stands for the entry before.
const PREVIOUS: &str = "\0";
/// A node that marks where the leaf was moved to.
const MOVED: &str = "\0leaf";

/// Give each record to `map` and what that returns to `emit`, then call `finish`.
#[derive(Clone)]
pub(crate) struct Transcript {
    chat: ChatNo,
    /// The file, beside which a fork's original may lie.
    pub(super) path: Option<PathBuf>,
    /// Keeps the ids of a subagent's messages apart from those of other files.
    pub(crate) prefix: String,
    /// What is older than this is a copy.
    pub(crate) forked_at: Option<Timestamp>,
    has_header: bool,
    tree: Tree,
    leaf: String,
    /// Whether the message of the last entry is part of the conversation.
    is_step: bool,
    cwd: Option<String>,
    slot_title: Option<String>,
    title: Option<String>,
    /// By the start of a provider's name.
    tiers: Vec<(String, String)>,
}

impl Transcript {
    pub(crate) fn new(chat: ChatNo, out: &mut Sink<'_>) -> Self {
        out.derive_edits();
        Self {
            chat,
            path: None,
            prefix: String::new(),
            forked_at: None,
            has_header: false,
            tree: Tree::default(),
            leaf: String::new(),
            is_step: false,
            cwd: None,
            slot_title: None,
            title: None,
            tiers: Vec::new(),
        }
    }

    /// The message of a record, if it has one. `number` names an entry without an id, and `patch`
    /// is the `entry_patch` that replaces its message.
    pub(crate) fn map(
        &mut self,
        record: Record<'_>,
        patch: Option<Record<'_>>,
        number: u64,
        out: &mut Sink<'_>,
    ) -> Option<Message> {
        let is_root = record.json().get("parentId").is_some_and(|it| it.is_null());
        let parent = Entry::from(record.json()).parent_id().or((!is_root).then(|| PREVIOUS.into()));
        self.map_under(parent.as_deref(), record, patch, number, out)
    }

    /// `map`, for a writer with its own rules for which entry is the parent.
    pub(crate) fn map_under(
        &mut self,
        parent: Option<&str>,
        record: Record<'_>,
        patch: Option<Record<'_>>,
        number: u64,
        out: &mut Sink<'_>,
    ) -> Option<Message> {
        let stored = match (record, patch) {
            (_, Some(Record::EntryPatch(it))) => it.patch().and_then(pi::MessageEntry::message),
            (Record::Message(it), _) => it.message(),
            (Record::CustomMessage(it), _) => Some(pi::Message::Custom(it)),
            (Record::Compaction(it), _) => Some(pi::Message::CompactionSummary(it)),
            (Record::BranchSummary(it), _) => Some(pi::Message::BranchSummary(it)),
            _ => None,
        };
        let entry = Entry::from(record.json());
        let mut message = Message::new(Role::System, "", entry.timestamp());
        if let Some(stored) = stored {
            self.message(stored, &mut message, out);
        }
        let is_message = stored.is_some() || self.entry(record, &mut message, out);
        let id = entry.id().filter(|_| is_node(record));
        if id.is_none() && !is_message {
            return None;
        }
        let name = id.clone().unwrap_or_else(|| number.to_string().into());
        let parent = self.enter(&name, parent, record);

        let began = || stored?.json().peek::<Timestamp>("timestamp");
        message.timestamp = message.timestamp.or_else(began);
        message.inherited = message.timestamp.is_some() && message.timestamp < self.forked_at;
        if message.inherited
            && self.chat == MAIN
            && let Some(fork) = &mut out.header.forked_from
        {
            fork.message_id = id.as_deref().map(str::to_owned);
        }
        if !is_message {
            return None;
        }
        if message.role == Role::Assistant {
            message.duration_ms =
                message.duration_ms.or_else(|| entry.timestamp()?.since(began()?));
        }
        message.id = format!("{}{name}", self.prefix);
        message.parent_id = parent.map(|parent| out.id_of(parent).to_owned());
        message.origin_key = match (&id, stored) {
            (Some(id), _) => origin_key(id, message.timestamp),
            // Version 1 has no ids, but a copy has the same bytes, with a time among them.
            (None, Some(it)) => began().map(|_| format!("{:016x}", hash_json(it.json()))),
            (None, None) => None,
        };
        message.native_id = id.map(String::from);
        message
            .refs
            .extend([Some(record), patch].into_iter().filter_map(|it| out.reference(it?.json())));
        Some(message)
    }

    /// Adds a node to the tree, and gives the message that it follows.
    fn enter(&mut self, id: &str, parent: Option<&str>, record: Record<'_>) -> Option<MessageNo> {
        // A late bill is hung on the entry that caused it, wherever the conversation is by then.
        self.is_step = !matches!(record, Record::Usage(_) | Record::ChildUsage(_));
        if self.is_step {
            id.clone_into(&mut self.leaf);
        }
        self.tree.enter(id, parent)
    }

    /// Adds a node that holds nothing, and that later entries may name as their parent.
    pub(crate) fn mark(&mut self, id: &str, parent: Option<&str>) {
        self.tree.enter(id, parent);
    }

    /// Makes `target` the end of the conversation as it stands; none leaves it empty.
    pub(crate) fn move_leaf(&mut self, target: Option<&str>) {
        self.tree.enter(MOVED, target);
        MOVED.clone_into(&mut self.leaf);
    }

    /// Emits the message of the record that was mapped last.
    pub(crate) fn emit(&mut self, message: Message, out: &mut Sink<'_>) -> Result<()> {
        let number = out.tracked(self.chat, message)?;
        if self.is_step {
            self.tree.emitted(number);
        }
        Ok(())
    }

    pub(crate) fn finish(self, out: &mut Sink<'_>) -> Result<()> {
        let title =
            [self.slot_title, self.title].into_iter().flatten().find(|it| !it.trim().is_empty());
        let known = if self.chat == MAIN {
            &mut out.header.title
        } else {
            &mut out.chat_mut(self.chat).title
        };
        *known = known.take().or(title);
        out.supersede(self.chat, self.tree.abandoned(Some(&self.leaf)))
    }
}

/// Headers and the agent library's journal have ids too.
fn is_node(record: Record<'_>) -> bool {
    let is_journal = record.json().get("kind").and_then(Json::raw_str) == Some(b"record");
    !is_journal && !matches!(record, Record::Header(_) | Record::LibraryHeader(_))
}
