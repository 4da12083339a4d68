//! `session.db`, without the bodies that it holds.

use super::notes::{Value, surprise};
use crate::container::sqlite::{Cell, Database, Row, Table};
use crate::formats::support::Context;
use crate::model::Result;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const METADATA: Table = Table::new("session_metadata", &["key", "value", "turn_id"]);
const TURNS: Table = Table::new("turns", &["id", "event_id"]);
pub(super) const LOCAL_TURNS: Table =
    Table::new("local_turns", &["turn_id", "chat_uri", "anchor_turn_id", "seq", "payload", "kind"]);

/// The keys that are read. Others hold diffs, annotations and settings.
pub(super) const KEYS: &str = "key GLOB 'customChatTitle*' OR key GLOB '*.chats' OR key IN (
    'customTitle', 'isArchived', 'isDone', 'peerChats', 'peerChatBacking', 'sessionOrigin',
    'agentHost.createdBySession',
    'defaultChatProviderData', 'agentHost.workspaceless', 'agentHost.git',
    'agentHost.sessionWorkingDirectories', 'agentHost.chatProviderData', 'agentHost.chatOrigin',
    'agentHost.chatInheritedTurnId', 'copilot.model', 'copilot.workingDirectory',
    'copilot.project.uri', 'copilot.worktree.repositoryRoot', 'copilot.worktree.branchName',
    'claude.model', 'claude.permissionMode', 'codex.threadId', 'codex.model', 'codex.cwd')";

/// The database of a session or of a chat. The default stands for one that is not there.
#[derive(Default)]
pub(super) struct Store {
    pub path: Option<PathBuf>,
    pub values: HashMap<String, Value>,
    /// The transcript's id for each turn, where it has another.
    pub turns: HashMap<String, Option<String>>,
    /// In order.
    pub local_turns: Vec<LocalTurn>,
}

pub(super) struct LocalTurn {
    pub id: String,
    pub chat: String,
    pub anchor: Option<String>,
}

pub(super) fn text(row: &Row, column: &str) -> Option<String> {
    row.text(column).map(String::from)
}

/// A row of a table of keys and values.
pub(super) fn pair(row: &Row, database: &Path) -> Option<(String, Value)> {
    let key = text(row, "key")?;
    let value = Value::new(row.text("value").unwrap_or_default(), &key, database);
    Some((key, value))
}

/// Whether a table is there. One without these columns is another than is meant.
pub(super) fn probe(database: &Database, table: &Table, columns: &[&str]) -> Result<bool> {
    for column in columns {
        if database.has(table, &[])? && !database.has(table, &[column])? {
            return Err(surprise(column).at(database.path()));
        }
    }
    database.has(table, &[])
}

impl Store {
    pub(super) fn open(path: Option<&Path>, cx: &Context) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::default()) };
        let database = cx.database(path)?;
        probe(&database, &METADATA, &["key", "value"])?;
        let (values, turns, local_turns) = database.snapshot(|| {
            let values = database.select(&METADATA).equal("turn_id", Cell::Null).only(KEYS);
            let local_turns = database.select(&LOCAL_TURNS).order(&["seq"]);
            let local_turns = local_turns.columns(&["chat_uri", "anchor_turn_id"]);
            Ok((values.rows()?, database.select(&TURNS).rows()?, local_turns.rows()?))
        })?;
        let turn = |row| Some((text(row, "id")?, text(row, "event_id")));
        let local_turn = |row| {
            let anchor = text(row, "anchor_turn_id");
            Some(LocalTurn { id: text(row, "turn_id")?, chat: text(row, "chat_uri")?, anchor })
        };
        Ok(Self {
            path: Some(path.to_owned()),
            values: values.iter().filter_map(|row| pair(row, path)).collect(),
            turns: turns.iter().filter_map(turn).collect(),
            local_turns: local_turns.iter().filter_map(local_turn).collect(),
        })
    }

    /// Absent if it has been cleared.
    pub(super) fn value(&self, key: &str) -> Option<&Value> {
        self.values.get(key).filter(|value| !value.text.is_empty())
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.value(key).map(|value| &*value.text)
    }

    pub(super) fn flag(&self, key: &str) -> Option<bool> {
        self.values.get(key).map(|value| value.text == "true")
    }
}
