//! `agent-host.db`, in each of its layouts.

use super::chats::{Entry, Origin};
use super::notes::{Value, surprise};
use super::store::{KEYS, pair, probe, text};
use super::uri::{Parts, storage_key};
use super::{CatalogChat, CatalogData, CatalogPayload, ChatMetadata, ChatOrigin};
use crate::container::json::{Decode, Json, List};
use crate::container::sqlite::{Row, Table};
use crate::formats::support::{Context, Diagnostics};
use crate::model::{Result, Timestamp};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

const SESSION_COLUMNS: &[&str] = &[
    "session_uri",
    "provider",
    "start_time",
    "modified_time",
    "external",
    "is_chat_backing",
    "payload",
    "title",
    "is_archived",
    "chats_json",
];
const SESSIONS: Table = Table::new("sessions", SESSION_COLUMNS);
const SESSIONS_V2: Table = Table::new("sessions_v2", SESSION_COLUMNS);
const MARKS: Table = Table::new("metadata", &["key", "value"]);
const HEADERS: Table =
    Table::new("session_chat_catalogs", &["session_uri", "authority_version", "default_chat_uri"]);
const CHAT_COLUMNS: &[&str] = &[
    "chat_uri",
    "session_uri",
    "owner_session_uri",
    "chat_order",
    "provider_data",
    "origin",
    "inherited_turn_id",
    "storage_resource",
    "metadata",
    "tombstoned",
];
const PEERS: Table = Table::new("session_chats", CHAT_COLUMNS);
const CHATS_V2: Table = Table::new("chats_v2", CHAT_COLUMNS);
const CHAT_STATE: Table =
    Table::new("session_chat_state", &["session_uri", "chat_uri", "title", "storage_resource"]);
const VALUES: Table = Table::new("session_state_values", &["session_uri", "key", "value"]);

#[derive(Default)]
pub(super) struct Catalog {
    pub sessions: Vec<Listed>,
    /// The names of the folders that it accounts for, those of deleted sessions among them.
    pub keys: HashSet<String>,
}

/// A session, as far as the catalog knows it.
#[derive(Default)]
pub(super) struct Listed {
    pub catalog: Option<PathBuf>,
    pub uri: String,
    pub provider: String,
    pub started: Option<Timestamp>,
    pub modified: Option<Timestamp>,
    pub is_external: bool,
    pub is_backing: bool,
    pub title: Option<String>,
    pub is_archived: bool,
    pub is_workspaceless: bool,
    pub project: Option<String>,
    pub folders: Vec<String>,
    pub branch: Option<String>,
    /// The chats, where the catalog has the list that counts.
    pub chats: Option<Vec<Entry>>,
    /// The main chat, where that list has it too.
    pub default_chat: Option<String>,
    /// What other rows say of chats: the current ones, and the payload's copy.
    pub chat_states: Vec<Entry>,
    pub copied_chats: Vec<Entry>,
    /// Keys of `session.db` that have moved here.
    pub values: Vec<(String, Value)>,
    pub notes: Diagnostics,
}

pub(super) fn read(path: &Path, cx: &Context) -> Result<Catalog> {
    let database = cx.database(path)?;
    let has = |table, columns: &[_]| probe(&database, table, columns);
    if !(has(&SESSIONS, &["session_uri"])? | has(&SESSIONS_V2, &["session_uri"])?) {
        return Err(surprise("sessions").at(path));
    }
    has(&MARKS, &["key"])?;
    has(&HEADERS, &["session_uri"])?;
    has(&PEERS, &["session_uri", "chat_uri"])?;
    has(&CHATS_V2, &["owner_session_uri", "chat_uri"])?;
    let has_values = database.has(&VALUES, &["key", "value"])?;
    let [old, new, marks, headers, peers, chats, states, values] = database.snapshot(|| {
        let all = |table| database.select(table).rows();
        let in_order = |table| database.select(table).order(&["chat_order"]).rows();
        Ok([
            all(&SESSIONS)?,
            all(&SESSIONS_V2)?,
            database.select(&MARKS).starting("key", "session").rows()?,
            all(&HEADERS)?,
            in_order(&PEERS)?,
            in_order(&CHATS_V2)?,
            all(&CHAT_STATE)?,
            if has_values { database.select(&VALUES).only(KEYS).rows()? } else { Vec::new() },
        ])
    })?;

    let removed: HashSet<_> = marks.iter().filter_map(removed_session).collect();
    let rows = old.iter().chain(&new).filter_map(|row| Some((text(row, "session_uri")?, row)));
    let rows: BTreeMap<_, _> = rows.collect();
    let named = chats.iter().flat_map(|row| [text(row, "chat_uri"), text(row, "storage_resource")]);
    let keys = named.flatten().chain(rows.keys().chain(&removed).cloned());
    let keys = keys.map(|uri| storage_key(&uri)).collect();

    let mut chats = by_session(&chats, "owner_session_uri");
    let [mut headers, mut peers, mut states, mut values] =
        [&headers, &peers, &states, &values].map(|rows| by_session(rows, "session_uri"));
    let mut sessions = Vec::new();
    for (uri, row) in rows.into_iter().filter(|(uri, _)| !removed.contains(uri)) {
        let [header, peers, chats, states, values] =
            [&mut headers, &mut peers, &mut chats, &mut states, &mut values]
                .map(|rows| rows.remove(&uri).unwrap_or_default());
        let mut session = Listed::new(uri, row, path);
        if let Some(header) = header.first() {
            let is_second = header.integer("authority_version").is_some_and(|it| it >= 2);
            session.default_chat = text(header, "default_chat_uri").filter(|_| is_second);
            let rows = if is_second { chats } else { peers };
            let live = rows.into_iter().filter(|row| !is_set(row, "tombstoned"));
            let entry = |row| entry(row, path, &mut session.notes);
            session.chats = Some(live.filter_map(entry).collect());
        }
        session.chat_states = states.into_iter().filter_map(state).collect();
        session.values = values.into_iter().filter_map(|row| pair(row, path)).collect();
        sessions.push(session);
    }
    Ok(Catalog { sessions, keys })
}

fn by_session<'a>(rows: &'a [Row], column: &str) -> HashMap<String, Vec<&'a Row>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for row in rows {
        groups.entry(text(row, column).unwrap_or_default()).or_default().push(row);
    }
    groups
}

fn is_set(row: &Row, column: &str) -> bool {
    row.integer(column).is_some_and(|flag| flag != 0)
}

fn value(row: &Row, column: &str, path: &Path) -> Option<Value> {
    row.text(column).map(|text| Value::new(text, column, path))
}

/// The URI of a session that this row marks as deleted or as not to be listed.
fn removed_session(row: &Row) -> Option<String> {
    let key = row.text("key").filter(|_| row.text("value").is_some_and(|it| it != "false"))?;
    let excluded = || Some(key.strip_prefix("sessionsV2Excluded:")?.split_once(':')?.1);
    key.strip_prefix("sessionTombstone:").or_else(excluded).map(str::to_owned)
}

fn entry(row: &Row, path: &Path, notes: &mut Diagnostics) -> Option<Entry> {
    let title = |json: Json<'_>| {
        let metadata = ChatMetadata::decode(json)?;
        Some(metadata.data().unwrap_or(metadata).summary().map(String::from))
    };
    Some(Entry {
        uri: text(row, "chat_uri")?,
        is_private: row.integer("chat_order").is_none(),
        storage: text(row, "storage_resource"),
        link: value(row, "provider_data", path),
        origin: value(row, "origin", path).and_then(|it| Origin::parse(&it, notes)),
        inherited_turn: text(row, "inherited_turn_id"),
        title: value(row, "metadata", path).and_then(|it| it.json(notes, title)).flatten(),
    })
}

fn state(row: &Row) -> Option<Entry> {
    let (title, storage) = (text(row, "title"), text(row, "storage_resource"));
    Some(Entry { uri: text(row, "chat_uri")?, title, storage, ..Entry::default() })
}

fn copied_chats(chats: Option<List<'_, CatalogChat<'_>>>) -> Vec<Entry> {
    let mut chats: Vec<_> = List::each(chats).collect();
    chats.sort_by_key(|chat| chat.order());
    let entry = |chat: CatalogChat<'_>| {
        Some(Entry {
            uri: chat.uri()?.into(),
            title: chat.summary().map(String::from),
            // The list that counts has the origin too, and reports what is odd in it.
            origin: (chat.json().peek("origin"))
                .filter(|origin| !matches!(origin, ChatOrigin::Unknown(_)))
                .map(Origin::new),
            inherited_turn: chat.inherited_turn_id().map(String::from),
            ..Entry::default()
        })
    };
    chats.into_iter().filter_map(entry).collect()
}

impl Listed {
    fn new(uri: String, row: &Row, path: &Path) -> Self {
        let mut session = Self {
            catalog: Some(path.to_owned()),
            provider: text(row, "provider").unwrap_or_else(|| Parts::of(&uri).scheme.to_owned()),
            uri,
            started: row.time("start_time").filter(|time| time.as_millis() > 0),
            modified: row.time("modified_time").filter(|time| time.as_millis() > 0),
            is_external: is_set(row, "external"),
            is_backing: is_set(row, "is_chat_backing"),
            title: text(row, "title"),
            is_archived: is_set(row, "is_archived"),
            ..Self::default()
        };
        let mut notes = Diagnostics::default();
        if let Some(chats) = value(row, "chats_json", path) {
            let chats =
                chats.json(&mut notes, |json| Some(copied_chats(Some(List::decode(json)?))));
            session.copied_chats = chats.unwrap_or_default();
        }
        if let Some(payload) = value(row, "payload", path) {
            payload.json(&mut notes, |json| {
                CatalogPayload::decode(json)?.data().map(|data| session.describe(data))
            });
        }
        Self { notes, ..session }
    }

    fn describe(&mut self, data: CatalogData<'_>) {
        self.title = data.summary().map(String::from);
        self.modified = self.modified.max(data.modified_time());
        self.is_archived = data.is_archived() == Some(true);
        self.is_backing |= data.is_chat_backing() == Some(true);
        self.project = data.project().and_then(|it| it.uri()).map(String::from);
        self.folders = List::each(data.working_directories()).map(String::from).collect();
        self.is_workspaceless = data.meta().and_then(|it| it.workspaceless()) == Some(true);
        self.branch = data.meta().and_then(|it| it.git()?.branch_name()).map(String::from);
        self.copied_chats = copied_chats(data.chats());
    }
}
