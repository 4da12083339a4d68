//! Iterators over work that a thread of their own does, a bounded step ahead.

use crate::container::Cancel;
use crate::formats::support::Consumer;
use crate::model::{Diagnostic, Error, ErrorCode, Event, Message, Part, Result, Session};
use std::fmt;
use std::iter::FusedIterator;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::JoinHandle;

/// Hands an item to the iterator, and fails once that is gone.
type Deliver<'a, T> = &'a (dyn Fn(Result<T>) -> Result<()> + Sync);

type Work<T> = Box<dyn FnOnce(Deliver<'_, T>, Cancel) -> Result<()> + Send>;

/// Starts at the first `next`. Dropping it stops the work and joins the thread.
pub(crate) struct Background<T> {
    work: Option<Work<T>>,
    running: Option<(Receiver<Result<T>>, JoinHandle<()>)>,
    cancel: Cancel,
}

impl<T: Send + 'static> Background<T> {
    pub(crate) fn new(work: Work<T>) -> Self {
        Self { work: Some(work), running: None, cancel: Cancel::new() }
    }

    pub(crate) fn next(&mut self) -> Option<Result<T>> {
        if let Some(work) = self.work.take() {
            let ((sender, receiver), cancel) = (sync_channel(1), self.cancel.clone());
            let thread =
                std::thread::Builder::new().name("agentscroll".to_owned()).spawn(move || {
                    let send = |item| sender.send(item).map_err(|_| Error::cancelled());
                    if let Err(error) = work(&send, cancel) {
                        send(Err(error)).ok();
                    }
                });
            match thread {
                Ok(thread) => self.running = Some((receiver, thread)),
                Err(error) => return Some(Err(Error::io(&error))),
            }
        }
        let item = self.running.as_ref()?.0.recv().ok();
        if item.is_none()
            && let Some(Err(panic)) = self.running.take().map(|(_, thread)| thread.join())
        {
            std::panic::resume_unwind(panic);
        }
        item
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
        if let Some((receiver, thread)) = self.running.take() {
            drop(receiver);
            thread.join().ok();
        }
    }
}

/// Reads into a consumer. The flag asks for messages whose `superseded` is already final.
type Source = Arc<dyn Fn(&mut dyn Consumer, Cancel, bool) -> Result<()> + Send + Sync>;

/// The [`Event`]s of a source, in bounded memory. An `Err` item is the last.
pub struct Stream {
    source: Source,
    batches: Background<Vec<Event>>,
    batch: std::vec::IntoIter<Event>,
}

impl Stream {
    pub(super) fn new(
        source: impl Fn(&mut dyn Consumer, Cancel, bool) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::start(Arc::new(source), false)
    }

    fn start(source: Source, settled: bool) -> Self {
        let read = Arc::clone(&source);
        let batches = Background::new(Box::new(move |send, cancel| {
            let mut batcher = Batcher::new(send);
            let outcome = read(&mut batcher, cancel, settled);
            batcher.finish(outcome)
        }));
        Self { source, batches, batch: Vec::new().into_iter() }
    }

    /// Only the messages of all chats, from the start, with their flags final.
    ///
    /// That takes a quick pass over the source first. Diagnostics are not seen, but a source of a
    /// history that fails gives an `Err` item.
    pub fn messages(self) -> Messages {
        Messages(Self::start(Arc::clone(&self.source), true))
    }

    /// Calls `visit` with each event that is left, in order, until it or the read fails.
    ///
    /// It may be called on any thread, one at a time. On a large file that can be quicker than
    /// iterating, as events need not cross between cores.
    ///
    /// ```
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// let mut lines = Vec::new();
    /// agentscroll::History::at(home).stream().visit(|event| {
    ///     lines.push(serde_json::to_string(&event)?);
    ///     Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
    /// })?;
    /// assert!(lines[0].contains("session_start"));
    /// # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
    /// ```
    pub fn visit<E: From<Error> + Send>(
        mut self,
        mut visit: impl FnMut(Event) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        if self.batches.work.is_none() {
            return self.try_for_each(|event| visit(event?));
        }
        super::visit::visit(|consumer| (self.source)(consumer, Cancel::new(), false), visit)
    }
}

impl Iterator for Stream {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(event) = self.batch.next() {
                return Some(Ok(event));
            }
            match self.batches.next()? {
                Ok(batch) => self.batch = batch.into_iter(),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

/// Waking another thread costs more than mapping a message, so events cross in batches.
pub(super) struct Batcher<'a> {
    send: Deliver<'a, Vec<Event>>,
    events: Vec<Event>,
    weight: usize,
}

impl<'a> Batcher<'a> {
    pub(super) fn new(send: Deliver<'a, Vec<Event>>) -> Self {
        Self { send, events: Vec::new(), weight: 0 }
    }

    /// What came before a failure is still sent.
    pub(super) fn finish(mut self, outcome: Result<()>) -> Result<()> {
        match &outcome {
            Err(error) if error.code() == ErrorCode::Cancelled => outcome,
            _ => self.flush().and(outcome),
        }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.weight = 0;
        (self.send)(Ok(std::mem::take(&mut self.events)))
    }
}

impl Consumer for Batcher<'_> {
    fn event(&mut self, event: Event) -> Result<()> {
        self.weight += 1024;
        if let Event::Message { message, .. } = &event {
            self.weight += message.parts.iter().map(weight).sum::<usize>();
        }
        self.events.push(event);
        if self.weight > 256 << 10 { self.flush() } else { Ok(()) }
    }
}

fn weight(part: &Part) -> usize {
    match part {
        Part::Text { text } | Part::Reasoning { text } | Part::Context { text, .. } => text.len(),
        Part::ToolCall(call) => call.input.as_str().len(),
        Part::ToolResult(result) => result.text.len(),
        Part::FileEdit(edit) => {
            let texts = [&edit.old, &edit.new, &edit.diff].into_iter().flatten();
            texts.chain(edit.edits.iter().map(|edit| &edit.text)).map(|text| text.len() + 64).sum()
        }
        Part::Compaction { summary } => summary.as_ref().map_or(0, String::len),
        Part::Other { raw, .. } => raw.as_str().len(),
        Part::Attachment(_) => 0,
    }
}

/// The messages of a source. See [`Stream::messages`].
pub struct Messages(Stream);

impl Iterator for Messages {
    type Item = Result<Message>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.find_map(|event| match event {
            Ok(Event::Message { message, .. }) => Some(Ok(message)),
            Ok(Event::Diagnostic {
                session: None,
                diagnostic: Diagnostic { error: Some(code), message, path, .. },
            }) => Some(Err(Error::new(code, message).at(path.as_deref()))),
            Ok(_) => None,
            Err(error) => Some(Err(error)),
        })
    }
}

/// The sessions of a history. See [`History::sessions`](crate::History::sessions).
pub struct Sessions(Background<Session>);

impl Sessions {
    pub(super) fn new(
        work: impl FnOnce(Deliver<'_, Session>, Cancel) -> Result<()> + Send + 'static,
    ) -> Self {
        Self(Background::new(Box::new(work)))
    }
}

impl Iterator for Sessions {
    type Item = Result<Session>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}

macro_rules! iterators {
    ($($name:ident),+) => {$(
        impl FusedIterator for $name {}

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )+};
}

iterators!(Stream, Messages, Sessions);
