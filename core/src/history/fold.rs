//! Folds of the event stream.

use crate::container::{Hashes, hash};
use crate::formats::support::{Consumer, Verdict};
use crate::model::{Diagnostic, Event, Message, Result, Session};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// Builds whole sessions.
pub(super) struct Collector<F> {
    chats: HashMap<Arc<str>, Vec<Message>>,
    /// Those of no session. They go on the next, so that a caller who sees only sessions sees them.
    loose: Vec<Diagnostic>,
    superseded: HashSet<String>,
    finished: F,
}

impl<F: FnMut(Session) -> Result<()>> Collector<F> {
    pub(super) fn new(finished: F) -> Self {
        Self { chats: HashMap::new(), loose: Vec::new(), superseded: HashSet::new(), finished }
    }
}

impl<F: FnMut(Session) -> Result<()>> Consumer for Collector<F> {
    fn event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Message { chat, message, .. } => {
                self.chats.entry(chat).or_default().push(message)
            }
            Event::Superseded { ids, .. } => self.superseded.extend(ids),
            Event::Diagnostic { session: None, diagnostic } => self.loose.push(diagnostic),
            Event::SessionEnd { mut header, .. } => {
                for chat in &mut header.chats {
                    chat.messages = self.chats.remove(&*chat.id).unwrap_or_default();
                    for message in &mut chat.messages {
                        message.superseded |= self.superseded.remove(&message.id);
                    }
                }
                header.diagnostics.append(&mut self.loose);
                (self.finished)(*header)?;
            }
            Event::SessionStart { .. } | Event::ChatStart { .. } | Event::Diagnostic { .. } => {}
        }
        Ok(())
    }
}

/// What is kept of a session whose messages have gone by.
pub(super) struct Digest {
    pub header: Session,
    pub is_empty: bool,
    /// Hashes of the origin keys that it claims as its own: in the main chat, and in the others.
    pub origins: [Vec<u64>; 2],
    pub superseded: Hashes,
}

#[derive(Default)]
pub(super) struct Digester {
    /// Passes over the sessions whose key and id do not start so.
    pub only: Option<String>,
    pub sessions: Vec<Digest>,
    pub loose: Vec<Diagnostic>,
    has_message: bool,
    origins: [Vec<u64>; 2],
    superseded: Hashes,
}

impl Consumer for Digester {
    fn select(&mut self, key: &str) -> Option<Arc<Verdict>> {
        let id = key.split_once(':').map_or(key, |(_, id)| id);
        let fits = |start: &String| key.starts_with(start) || id.starts_with(start);
        self.only.as_ref().is_none_or(fits).then(Arc::default)
    }

    fn event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Message { chat, message, .. } => {
                self.has_message = true;
                let origin = message.origin_key.filter(|_| !message.inherited);
                self.origins[usize::from(&*chat != "main")].extend(origin.map(hash));
            }
            Event::Superseded { ids, .. } => self.superseded.extend(ids.iter().map(hash)),
            Event::Diagnostic { session: None, diagnostic } => self.loose.push(diagnostic),
            Event::SessionEnd { header, .. } => {
                self.origins.iter_mut().for_each(Vec::shrink_to_fit);
                self.sessions.push(Digest {
                    header: *header,
                    is_empty: !std::mem::take(&mut self.has_message),
                    origins: std::mem::take(&mut self.origins),
                    superseded: std::mem::take(&mut self.superseded),
                });
            }
            Event::SessionStart { .. } | Event::ChatStart { .. } | Event::Diagnostic { .. } => {}
        }
        Ok(())
    }
}

/// Passes on the sessions that an earlier read has chosen, each once.
/// That read has already reported what belongs to no session.
pub(super) struct Chosen<'a> {
    pub verdicts: HashMap<String, Arc<Verdict>>,
    pub inner: &'a mut dyn Consumer,
}

impl Consumer for Chosen<'_> {
    fn select(&mut self, key: &str) -> Option<Arc<Verdict>> {
        self.verdicts.remove(key)
    }

    fn event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Diagnostic { session: None, .. } => Ok(()),
            event => self.inner.event(event),
        }
    }
}
