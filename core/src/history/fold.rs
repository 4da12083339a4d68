//! Folds of the event stream.

use super::bills::Bills;
use super::tally::Tallier;
use crate::container::{Hashes, hash};
use crate::formats::support::{Consumer, Passed, Verdict};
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

    /// The diagnostics that no session has followed.
    pub(super) fn into_rest(self) -> Vec<Diagnostic> {
        self.loose
    }
}

impl<F: FnMut(Session) -> Result<()> + Send> Consumer for Collector<F> {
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
#[derive(Clone)]
pub(super) struct Digest {
    pub header: Box<Session>,
    pub is_empty: bool,
    /// Hashes of the origin keys that it claims as its own: in the main chat, and in the others.
    pub origins: [Vec<u64>; 2],
    pub superseded: Hashes,
    pub paid: Bills,
}

#[derive(Default)]
pub(super) struct Digester {
    /// Passes over the sessions whose key and id do not start so.
    pub only: Option<String>,
    /// Keeps the usage of each message.
    pub bills: bool,
    pub tallier: Option<Tallier>,
    pub sessions: Vec<Digest>,
    pub loose: Vec<Diagnostic>,
    has_message: bool,
    origins: [Vec<u64>; 2],
    superseded: Hashes,
    paid: Bills,
}

impl Consumer for Digester {
    fn pass(&mut self, chat: &Arc<str>, messages: &Passed) {
        self.has_message |= messages.count > 0;
        self.origins[usize::from(&**chat != "main")].extend(&messages.origins);
        self.superseded.extend(&messages.superseded);
    }

    fn select(&mut self, key: &str) -> Option<Arc<Verdict>> {
        let id = key.split_once(':').map_or(key, |(_, id)| id);
        let fits = |start: &String| key.starts_with(start) || id.starts_with(start);
        self.only.as_ref().is_none_or(fits).then(Arc::default)
    }

    fn prompt(&mut self, message: &Message) {
        self.tallier.iter_mut().for_each(|tallier| tallier.prompt(message));
    }

    fn message(&mut self, _: &Arc<str>, chat: &Arc<str>, message: &mut Message) -> Result<()> {
        self.has_message = true;
        if !message.inherited {
            let origin = message.origin_key.as_ref().map(hash);
            self.origins[usize::from(&**chat != "main")].extend(origin);
            self.tallier.iter_mut().for_each(|tallier| tallier.add(origin, message));
        }
        if self.bills {
            self.paid.take(chat, message);
        }
        Ok(())
    }

    fn event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Message { session, chat, mut message } => {
                self.message(&session, &chat, &mut message)?;
            }
            Event::Superseded { ids, .. } => self.superseded.extend(ids.iter().map(hash)),
            Event::Diagnostic { session: None, diagnostic } => self.loose.push(diagnostic),
            Event::SessionEnd { mut header, .. } => {
                // A list starts with room for four, and a history keeps these for each session.
                header.chats.shrink_to_fit();
                header.sources.shrink_to_fit();
                header.folders.shrink_to_fit();
                header.diagnostics.shrink_to_fit();
                self.sessions.reserve_exact(self.sessions.is_empty().into());
                self.origins.iter_mut().for_each(Vec::shrink_to_fit);
                self.tallier.iter_mut().for_each(|tallier| tallier.finish(&header.key));
                self.sessions.push(Digest {
                    header,
                    is_empty: !std::mem::take(&mut self.has_message),
                    origins: std::mem::take(&mut self.origins),
                    paid: self.paid.finish(&self.superseded),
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

    fn message(&mut self, key: &Arc<str>, chat: &Arc<str>, message: &mut Message) -> Result<()> {
        self.inner.message(key, chat, message)
    }

    fn set_parallel(&mut self, is_parallel: bool) -> Result<()> {
        self.inner.set_parallel(is_parallel)
    }

    fn event(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Diagnostic { session: None, .. } => Ok(()),
            event => self.inner.event(event),
        }
    }
}
