//! Folds of the event stream.

use super::tally::Tallier;
use crate::container::{Hashes, hash};
use crate::formats::support::{Consumer, Passed, Verdict};
use crate::model::{Diagnostic, Event, Message, Result, Session, Timestamp, Usage};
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

/// One usage, and what is kept of its message.
#[cfg_attr(not(feature = "tables"), allow(dead_code))]
#[derive(Clone)]
pub(crate) struct Paid {
    pub chat: Arc<str>,
    pub message: Box<str>,
    pub origin_key: Option<Box<str>>,
    /// Its hash, made while it is at hand.
    pub origin: Option<u64>,
    /// Among the usage of the message.
    pub position: u32,
    pub timestamp: Option<Timestamp>,
    pub superseded: bool,
    pub usage: Usage,
}

impl Paid {
    /// Moves out the usage that counts. One that names no model gets the message's.
    pub(crate) fn take(chat: &Arc<str>, message: &mut Message) -> impl Iterator<Item = Self> {
        let usage = if message.inherited { Vec::new() } else { std::mem::take(&mut message.usage) };
        usage.into_iter().zip(0..).map(|(usage, position)| Self {
            chat: Arc::clone(chat),
            message: message.id.as_str().into(),
            origin_key: message.origin_key.as_deref().map(Box::from),
            origin: message.origin_key.as_ref().map(hash),
            position,
            timestamp: message.timestamp,
            superseded: message.superseded,
            usage: Usage { model: usage.model.or_else(|| message.model.clone()), ..usage },
        })
    }
}

/// What is kept of a session whose messages have gone by.
#[derive(Clone)]
pub(super) struct Digest {
    pub header: Session,
    pub is_empty: bool,
    /// Hashes of the origin keys that it claims as its own: in the main chat, and in the others.
    pub origins: [Vec<u64>; 2],
    pub superseded: Hashes,
    pub paid: Vec<Paid>,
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
    paid: Vec<Paid>,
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

    fn event(&mut self, event: Event) -> Result<()> {
        self.tallier.iter_mut().for_each(|tallier| tallier.event(&event));
        match event {
            Event::Message { chat, mut message, .. } => {
                self.has_message = true;
                if self.bills {
                    self.paid.extend(Paid::take(&chat, &mut message));
                }
                let origin = message.origin_key.filter(|_| !message.inherited);
                self.origins[usize::from(&*chat != "main")].extend(origin.map(hash));
            }
            Event::Superseded { ids, .. } => self.superseded.extend(ids.iter().map(hash)),
            Event::Diagnostic { session: None, diagnostic } => self.loose.push(diagnostic),
            Event::SessionEnd { header, .. } => {
                self.origins.iter_mut().for_each(Vec::shrink_to_fit);
                self.paid.shrink_to_fit();
                if !self.superseded.is_empty() {
                    for paid in &mut self.paid {
                        paid.superseded |= self.superseded.contains(&hash(&*paid.message));
                    }
                }
                self.sessions.push(Digest {
                    header: *header,
                    is_empty: !std::mem::take(&mut self.has_message),
                    origins: std::mem::take(&mut self.origins),
                    superseded: std::mem::take(&mut self.superseded),
                    paid: std::mem::take(&mut self.paid),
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
