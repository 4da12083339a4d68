//! Between a format and whoever folds its events.

use super::{Bookmarks, Context, Diagnostics, Passed, Sink};
use crate::container::Hashes;
use crate::model::{Diagnostic, ErrorCode, Event, Message, Result, Session, SourceFile};
use std::sync::Arc;

/// Folds events. The threads that read one file take turns at it.
pub(crate) trait Consumer: Send {
    /// Whether a session is wanted, and what is known of it from other reads.
    fn select(&mut self, _key: &str) -> Option<Arc<Verdict>> {
        Some(Arc::default())
    }

    fn event(&mut self, event: Event) -> Result<()>;

    /// The event `Message`. One who keeps no message reads it in place, as it is large to move.
    fn message(&mut self, key: &Arc<str>, chat: &Arc<str>, message: &mut Message) -> Result<()> {
        let message = std::mem::replace(message, Message::new(message.role, "", None));
        self.event(Event::Message { session: Arc::clone(key), chat: Arc::clone(chat), message })
    }

    /// Told while the mapping keeps all threads busy.
    fn set_parallel(&mut self, _is_parallel: bool) -> Result<()> {
        Ok(())
    }

    /// Told of a message that counts as a prompt, before its text may be dropped.
    fn prompt(&mut self, _message: &Message) {}

    /// Of one who will read the unit again when it grows. It then also has `has` and `pass`.
    fn bookmarks(&mut self) -> Option<&mut Bookmarks> {
        None
    }

    /// Whether it still has the first messages of a chat, as the last read gave them.
    fn has(&self, _session: &str, _chat: &str, _count: usize) -> bool {
        true
    }

    /// Takes the next messages of a chat for seen.
    fn pass(&mut self, _chat: &Arc<str>, _messages: &Passed) {}
}

/// What only a look at the whole session, or at other files, can tell.
#[derive(Clone, Default)]
pub(crate) struct Verdict {
    /// Hashes of the origin keys that belong to other sessions.
    pub inherited: Hashes,
    /// Hashes of message ids.
    pub superseded: Hashes,
    pub forked_from: Option<String>,
    /// The session that now holds the one which it names as its parent.
    pub parent_in: Option<String>,
    /// Other copies of the session.
    pub copies: Vec<SourceFile>,
    /// Why a copy that should have won did not.
    pub diagnostics: Vec<Diagnostic>,
}

impl Verdict {
    /// Ends a session with its header, completed, after the diagnostics in that.
    pub(crate) fn end(
        &self,
        session: Arc<str>,
        mut header: Session,
        consumer: &mut dyn Consumer,
    ) -> Result<()> {
        self.complete(&mut header);
        for diagnostic in header.diagnostics.iter().cloned() {
            consumer
                .event(Event::Diagnostic { session: Some(Arc::clone(&session)), diagnostic })?;
        }
        consumer.event(Event::SessionEnd { session, header: Box::new(header) })
    }

    /// Adds to a header what it lacks of this.
    pub(crate) fn complete(&self, header: &mut Session) {
        if let Some((fork, key)) = header.forked_from.as_mut().zip(self.parent_in.as_ref()) {
            fork.key = Some(key.clone());
        }
        if let Some(key) = &self.forked_from {
            header.forked_from.get_or_insert_default().key.get_or_insert_with(|| key.clone());
        }
        for copy in &self.copies {
            if header.sources.iter().all(|source| source.path != copy.path) {
                header.sources.push(copy.clone());
            }
        }
        for diagnostic in &self.diagnostics {
            if !header.diagnostics.contains(diagnostic) {
                header.diagnostics.push(diagnostic.clone());
            }
        }
    }
}

/// A unit of files, which holds any number of sessions.
pub(crate) struct Store<'a> {
    pub cx: &'a Context,
    consumer: &'a mut dyn Consumer,
    carried: Diagnostics,
}

impl<'a> Store<'a> {
    pub(crate) fn new(cx: &'a Context, consumer: &'a mut dyn Consumer) -> Self {
        Self { cx, consumer, carried: Diagnostics::default() }
    }

    pub(crate) fn bookmarks(&mut self) -> Option<&mut Bookmarks> {
        self.consumer.bookmarks()
    }

    /// Keeps diagnostics for the next session, which is read from another file because of them.
    pub(crate) fn carry(&mut self, diagnostics: Diagnostics) {
        self.carried = diagnostics;
    }

    /// Emits one session. It is ended even if `body` fails, so that consumers stay in step.
    pub(crate) fn session(
        &mut self,
        format: &str,
        id: &str,
        body: impl FnOnce(&mut Sink<'_>) -> Result<()>,
    ) -> Result<()> {
        self.select(id).map_or(Ok(()), |verdict| self.selected(verdict, format, id, body))
    }

    /// The first half of `session`, for a store where only an entry's body tells whether it is a
    /// session. Absent if it is not wanted. Ask once for each id.
    pub(crate) fn select(&mut self, id: &str) -> Option<Arc<Verdict>> {
        self.consumer.select(&format!("{}:{id}", self.cx.agent))
    }

    /// The second half.
    pub(crate) fn selected(
        &mut self,
        verdict: Arc<Verdict>,
        format: &str,
        id: &str,
        body: impl FnOnce(&mut Sink<'_>) -> Result<()>,
    ) -> Result<()> {
        let header = Session::new(self.cx.agent, id, format, self.cx.detail);
        let mut sink = Sink::new(self.cx, self.consumer, header, verdict);
        sink.report(std::mem::take(&mut self.carried).into_vec());
        let outcome = body(&mut sink);
        match &outcome {
            Err(error) if error.code() == ErrorCode::Cancelled => return outcome,
            Err(error) => sink.report([error.into()]),
            Ok(()) => {}
        }
        // Damaged pages of a database cost the sessions that lie on them.
        let is_local = outcome.as_ref().is_err_and(|error| error.code() == ErrorCode::Database);
        sink.end().and(if is_local { Ok(()) } else { outcome })
    }

    /// Reports what belongs to no session.
    pub(crate) fn report(&mut self, diagnostics: Vec<Diagnostic>) -> Result<()> {
        let event = |diagnostic| Event::Diagnostic { session: None, diagnostic };
        diagnostics.into_iter().try_for_each(|diagnostic| self.consumer.event(event(diagnostic)))
    }
}
