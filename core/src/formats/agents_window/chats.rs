//! Which chats a session has. Of the lists that the host keeps, one counts.

use super::catalog::Listed;
use super::notes::Value;
use super::store::Store;
use super::uri::storage_key;
use super::{ChatOrigin, ChatSource, ChatUri, PeerChat, ProviderData};
use crate::container::json::{Decode, Json, List, Map};
use crate::formats::support::Diagnostics;
use crate::model::{ChatKind, Result};
use std::collections::{HashMap, HashSet};

/// A chat in any of the lists.
#[derive(Clone, Default)]
pub(super) struct Entry {
    pub uri: String,
    /// It has no place in the order of chats.
    pub is_private: bool,
    /// The URI that names its folder, if not its own.
    pub storage: Option<String>,
    /// A [`ProviderData`].
    pub link: Option<Value>,
    pub origin: Option<Origin>,
    pub inherited_turn: Option<String>,
    pub title: Option<String>,
}

#[derive(Clone)]
pub(super) struct Origin {
    pub kind: ChatKind,
    pub chat: Option<String>,
    pub turn: Option<String>,
    pub call: Option<String>,
    pub selection: Option<String>,
}

impl Origin {
    pub(super) fn new(origin: ChatOrigin<'_>) -> Self {
        let kind = match origin {
            ChatOrigin::Fork(_) => ChatKind::Fork,
            ChatOrigin::SideChat(_) => ChatKind::Side,
            ChatOrigin::Tool(_) => ChatKind::Subagent,
            ChatOrigin::User(_) => ChatKind::Peer,
            ChatOrigin::Unknown(_) => {
                origin.note_unknown();
                ChatKind::Peer
            }
        };
        let source = ChatSource::from(origin.json());
        Self {
            kind,
            chat: source.chat().map(String::from),
            turn: source.turn_id().map(String::from),
            call: source.tool_call_id().map(String::from),
            selection: source.selection().and_then(|it| it.text()).map(String::from),
        }
    }

    pub(super) fn parse(value: &Value, notes: &mut Diagnostics) -> Option<Self> {
        value.json(notes, |json| ChatOrigin::decode(json).map(Self::new))
    }
}

impl Entry {
    /// The call that started it, if it is a subagent.
    pub(super) fn call(&self) -> Option<String> {
        let told = || Some(self.uri.parse::<ChatUri>().ok()?.tool_call_id()?.to_owned());
        self.origin.as_ref().and_then(|origin| origin.call.clone()).or_else(told)
    }
}

impl Listed {
    /// A chat's id, however its URI is spelt. Absent for the main chat.
    pub(super) fn chat_id(&self, uri: &str) -> Option<String> {
        let chat = uri.parse::<ChatUri>().ok();
        let is_default = chat.as_ref().is_some_and(ChatUri::is_default) && self.owns(uri);
        let is_main = is_default || uri == self.uri || Some(uri) == self.default_chat.as_deref();
        (!is_main).then(|| chat.map_or_else(|| uri.to_owned(), |chat| chat.chat_id()))
    }

    /// A forked session starts with a copy of another's database, which names that one's chats.
    fn owns(&self, uri: &str) -> bool {
        let chat = uri.parse::<ChatUri>().ok();
        let session = chat.as_ref().and_then(ChatUri::session);
        session.is_none_or(|session| storage_key(session) == storage_key(&self.uri))
    }

    /// In order, the main one first.
    pub(super) fn chats(&self, store: &Store, notes: &mut Diagnostics) -> Result<Vec<Entry>> {
        let mut chats = match &self.chats {
            Some(chats) => chats.clone(),
            None => self.stored_chats(store, notes)?,
        };
        chats.push(Entry { uri: self.uri.clone(), ..Entry::default() });
        chats.sort_by_cached_key(|chat| self.chat_id(&chat.uri).map(|_| chat.is_private));
        let [titles, sources] = ["customChatTitle:", "customChatTitleSource:"].map(|prefix| {
            let values = store.values.iter();
            let values = values.filter_map(|(key, it)| Some((key.strip_prefix(prefix)?, it)));
            values.map(|(uri, it)| (self.chat_id(uri), &*it.text)).collect::<HashMap<_, _>>()
        });
        let [states, copies] = [&self.chat_states, &self.copied_chats].map(|chats| {
            chats.iter().map(|chat| (self.chat_id(&chat.uri), chat)).collect::<HashMap<_, _>>()
        });
        let mut seen = HashSet::new();
        chats.retain_mut(|chat| {
            let id = self.chat_id(&chat.uri);
            let (title, state) = (titles.get(&id).copied(), states.get(&id));
            let is_deleted = title == Some("") && sources.get(&id) == Some(&"");
            let [current, copy] = [state, copies.get(&id)].map(|it| it?.title.as_deref());
            let own = chat.title.take();
            let titles = [current, own.as_deref(), title, copy];
            chat.title = titles
                .into_iter()
                .flatten()
                .find(|title| !title.trim().is_empty())
                .map(str::to_owned);
            chat.storage = chat.storage.take().or_else(|| state?.storage.clone());
            (id.is_none() || !is_deleted || self.default_chat.is_some()) && seen.insert(id)
        });
        Ok(chats)
    }

    /// The list in `session.db`, or the older one that each provider kept there.
    fn stored_chats(&self, store: &Store, notes: &mut Diagnostics) -> Result<Vec<Entry>> {
        let older = || ["copilot.chats", "claude.chats"].into_iter().find_map(|it| store.value(it));
        let mut chats = match (store.value("peerChats"), older()) {
            (Some(list), _) => list.vital(notes, |json| peers(json, list))?,
            (None, Some(map)) => map.vital(notes, |json| self.older_peers(json, map))?,
            (None, None) => self.copied_chats.clone(),
        };
        chats.retain(|chat| self.owns(&chat.uri));
        Ok(chats)
    }

    fn older_peers(&self, json: Json<'_>, value: &Value) -> Option<Vec<Entry>> {
        let entry = |(id, data): (std::borrow::Cow<'_, str>, ProviderData<'_>)| {
            let link = Some(value.inner(String::from_utf8_lossy(data.raw())));
            let uri = ChatUri::peer(&self.uri, &id).ok()?.to_string();
            Some(Entry { uri, link, ..Entry::default() })
        };
        Map::decode(json)?.iter().map(entry).collect()
    }
}

fn peers(json: Json<'_>, value: &Value) -> Option<Vec<Entry>> {
    let entry = |chat: PeerChat<'_>| {
        Some(Entry {
            uri: chat.uri()?.into(),
            link: chat.provider_data().filter(|it| !it.is_empty()).map(|it| value.inner(it)),
            origin: chat.origin().map(Origin::new),
            inherited_turn: chat.inherited_turn_id().map(String::from),
            ..Entry::default()
        })
    };
    List::decode(json)?.iter().map(entry).collect()
}
