//! VS Code's Agents window. Its agent host keeps an index and annotations in SQLite, and leaves
//! the conversations in the transcripts of Copilot CLI, Claude Code and Codex.
//!
//! [`History`](crate::History) lays the one over the other. The records here are the JSON values
//! in those databases.

mod catalog;
mod chats;
mod edits;
mod notes;
mod overlay;
mod plan;
mod schema;
mod store;
mod turn;
mod uri;

pub use schema::*;
pub use uri::ChatUri;

pub(crate) use plan::plans;

use super::support::{Context, file_name};
use crate::container::sqlite::Table;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The value of `Session::client`, and the name of its page and its folder of schemas.
pub(crate) const NAME: &str = "vscode-agents-window";

/// The host's providers, with the ids of their agents.
pub(crate) const PROVIDERS: [(&str, &str); 3] =
    [("copilotcli", "copilot-cli"), ("claude", "claude-code"), ("codex", "codex")];

/// The tables that references may point into.
pub(crate) const TABLES: &[&Table] = &[&store::LOCAL_TURNS];

const SESSION_DATA: &str = "agentSessionData";

/// The databases in an editor's folder of user data.
pub(crate) struct Installation {
    catalog: PathBuf,
    has_catalog: bool,
    session_data: PathBuf,
    /// By the name of their folder. A key from a store is looked up here, never joined to a path.
    stores: BTreeMap<String, PathBuf>,
}

impl Installation {
    pub(crate) fn at(user_data: &Path, cx: &Context) -> Self {
        let empty = Self::empty(user_data);
        let store = |folder: PathBuf| (file_name(&folder).to_owned(), folder.join("session.db"));
        let stores = cx.list(&empty.session_data).into_iter().map(store);
        let stores = stores.filter(|(_, path)| cx.has_file(path)).collect();
        Self { has_catalog: cx.has_file(&empty.catalog), stores, ..empty }
    }

    pub(crate) fn empty(user_data: &Path) -> Self {
        let catalog = user_data.join("User").join("globalStorage").join("agent-host.db");
        let session_data = user_data.join(SESSION_DATA);
        Self { has_catalog: false, catalog, session_data, stores: Default::default() }
    }

    /// The folder of user data that a file lies in, if it is a session's database.
    pub(crate) fn around(file: &Path) -> Option<&Path> {
        let folder = file.ancestors().nth(2).filter(|_| file_name(file) == "session.db")?;
        folder.parent().filter(|_| file_name(folder) == SESSION_DATA)
    }

    /// Where it has looked, and how many databases each place holds.
    pub(crate) fn places(&self) -> [(&Path, usize); 2] {
        [(&self.catalog, self.has_catalog.into()), (&self.session_data, self.stores.len())]
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_catalog && self.stores.is_empty()
    }

    fn store_of(&self, uri: &str) -> Option<&Path> {
        self.stores.get(&uri::storage_key(uri)).map(PathBuf::as_path)
    }
}

/// The JSON Schema of each native record, by file name.
#[cfg(feature = "schema")]
pub(crate) fn schemas() -> Vec<(&'static str, schemars::Schema)> {
    vec![
        ("catalog-payload", schemars::schema_for!(CatalogPayload)),
        ("chat-metadata", schemars::schema_for!(ChatMetadata)),
        ("chat-origin", schemars::schema_for!(ChatOrigin)),
        ("peer-chat", schemars::schema_for!(PeerChat)),
        ("provider-data", schemars::schema_for!(ProviderData)),
        ("turn", schemars::schema_for!(Turn)),
        ("turn-usage", schemars::schema_for!(TurnUsage)),
    ]
}
