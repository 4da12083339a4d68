//! Turns the events of a read into the updates that lead to it from what was told before.

use super::Update;
use crate::container::{Hashes, hash, sqlite};
use crate::formats::support::{Bookmarks, Consumer, Passed, Verdict};
use crate::model::{Diagnostic, DiagnosticCode, Event, Message, Result, Session};
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

pub(super) type Tell<'a> = &'a (dyn Fn(Update) -> Result<()> + Sync);

/// By the session's key.
pub(super) type Mirrors = BTreeMap<Arc<str>, Mirror>;

/// A session as the consumer has it.
#[derive(Default)]
pub(super) struct Mirror {
    chats: BTreeMap<Arc<str>, Vec<Told>>,
    header: u64,
}

struct Told {
    id: Box<str>,
    /// A digest of all but `superseded`.
    content: u64,
    superseded: bool,
}

/// How far the session at hand has come.
#[derive(Default)]
struct Cursor {
    lengths: HashMap<Arc<str>, usize>,
    superseded: Hashes,
}

pub(super) struct Differ<'a> {
    mirrors: &'a mut Mirrors,
    tell: Tell<'a>,
    /// The sessions that are wanted, if not all are.
    pub verdicts: Option<&'a HashMap<String, Arc<Verdict>>>,
    pub bookmarks: Bookmarks,
    pub keys: Vec<Arc<str>>,
    pub files: Vec<PathBuf>,
    pub loose: Vec<Diagnostic>,
    /// A message that has gone by is no longer superseded, so it takes another read to send it.
    pub has_revived: bool,
    cursor: Cursor,
    scratch: Vec<u8>,
}

impl<'a> Differ<'a> {
    pub(super) fn new(mirrors: &'a mut Mirrors, tell: Tell<'a>) -> Self {
        Self {
            mirrors,
            tell,
            verdicts: None,
            bookmarks: Bookmarks::default(),
            keys: Vec::new(),
            files: Vec::new(),
            loose: Vec::new(),
            has_revived: false,
            cursor: Cursor::default(),
            scratch: Vec::new(),
        }
    }

    fn digest(&mut self, value: &impl Serialize) -> u64 {
        self.scratch.clear();
        serde_json::to_writer(&mut self.scratch, value).map_or(0, |()| hash(&self.scratch))
    }

    fn message(&mut self, session: Arc<str>, chat: Arc<str>, mut message: Message) -> Result<()> {
        let superseded = std::mem::take(&mut message.superseded);
        let content = self.digest(&message);
        message.superseded = superseded;
        self.cursor.superseded.extend(superseded.then(|| hash(&message.id)));
        let length = self.cursor.lengths.entry(Arc::clone(&chat)).or_default();
        let at = std::mem::replace(length, *length + 1);
        let mirror = self.mirrors.entry(Arc::clone(&session)).or_default();
        let told = mirror.chats.entry(Arc::clone(&chat)).or_default();
        if told.get(at).is_some_and(|old| old.content == content) {
            return Ok(());
        }
        mirror.header = 0;
        let new = Told { id: message.id.as_str().into(), content, superseded };
        match told.get_mut(at) {
            Some(old) if old.id == new.id => *old = new,
            _ => {
                withdraw(told, at, &session, &chat, self.tell)?;
                told.push(new);
            }
        }
        (self.tell)(Update::Upsert { session, chat, message })
    }

    fn end(&mut self, session: Arc<str>, mut header: Box<Session>) -> Result<()> {
        header.diagnostics.retain(|it| it.code != DiagnosticCode::TornTail);
        // A commit changes the size of a database for all its sessions alike.
        let mut telling = header.clone();
        let databases = telling.sources.iter_mut().filter(|it| sqlite::is_named_like_one(&it.path));
        databases.for_each(|source| source.size = 0);
        let digest = self.digest(&telling);
        let cursor = std::mem::take(&mut self.cursor);
        let mirror = self.mirrors.entry(Arc::clone(&session)).or_default();
        for (chat, told) in &mut mirror.chats {
            let (before, length) = (told.len(), cursor.lengths.get(chat).copied().unwrap_or(0));
            withdraw(told, length, &session, chat, self.tell)?;
            let mut ids = Vec::new();
            for message in told.iter_mut() {
                let is_now = !cursor.superseded.is_empty()
                    && cursor.superseded.contains(&hash(&*message.id));
                match (std::mem::replace(&mut message.superseded, is_now), is_now) {
                    (false, true) => ids.push(message.id.to_string()),
                    (true, false) => (message.content, self.has_revived) = (0, true),
                    _ => {}
                }
            }
            if before > length || !ids.is_empty() {
                mirror.header = 0;
            }
            if !ids.is_empty() {
                let (session, chat) = (Arc::clone(&session), Arc::clone(chat));
                (self.tell)(Update::Superseded { session, chat, ids })?;
            }
        }
        self.keys.push(Arc::clone(&session));
        self.files.extend(telling.sources.into_iter().map(|source| source.path));
        if std::mem::replace(&mut mirror.header, digest) == digest {
            return Ok(());
        }
        (self.tell)(Update::Header { session, header })
    }
}

fn withdraw(
    told: &mut Vec<Told>,
    length: usize,
    session: &Arc<str>,
    chat: &Arc<str>,
    tell: Tell<'_>,
) -> Result<()> {
    if told.len() <= length {
        return Ok(());
    }
    let ids = told.drain(length..).map(|message| message.id.into()).collect();
    tell(Update::Withdrawn { session: Arc::clone(session), chat: Arc::clone(chat), ids })
}

impl Consumer for Differ<'_> {
    fn select(&mut self, key: &str) -> Option<Arc<Verdict>> {
        self.verdicts.map_or_else(|| Some(Arc::default()), |verdicts| verdicts.get(key).cloned())
    }

    fn event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Message { session, chat, message } => self.message(session, chat, message)?,
            Event::Superseded { ids, .. } => self.cursor.superseded.extend(ids.iter().map(hash)),
            Event::Diagnostic { session: None, diagnostic } => self.loose.push(diagnostic),
            Event::SessionEnd { session, header } => self.end(session, header)?,
            Event::SessionStart { .. } | Event::ChatStart { .. } | Event::Diagnostic { .. } => {}
        }
        Ok(())
    }

    fn bookmarks(&mut self) -> Option<&mut Bookmarks> {
        Some(&mut self.bookmarks)
    }

    fn has(&self, session: &str, chat: &str, count: usize) -> bool {
        let told = self.mirrors.get(session).and_then(|mirror| mirror.chats.get(chat));
        told.map_or(0, Vec::len) >= count
    }

    fn pass(&mut self, chat: &Arc<str>, messages: &Passed) {
        *self.cursor.lengths.entry(Arc::clone(chat)).or_default() += messages.count;
        self.cursor.superseded.extend(&messages.superseded);
    }
}
