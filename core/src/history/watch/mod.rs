//! Live updates. A thread reads what has changed, and tells how it differs from what it told before.

mod engine;
mod files;
mod mirror;
mod queue;
mod source;
mod trigger;
mod update;

pub use update::Update;

use super::unit::absolute;
use super::{History, Reader};
use crate::agents::Agent;
use crate::container::Cancel;
use crate::model::{Error, ErrorCode, Result};
use engine::{Engine, Target};
use queue::Queue;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use trigger::{Inbox, Trigger};

/// The longest that a thread waits before it looks whether it has been cancelled.
const TICK: Duration = Duration::from_millis(50);

/// Where a [`Watch`] starts, and how soon it reacts.
#[derive(Clone, Copy, Debug)]
pub struct WatchOptions {
    from_now: bool,
    delay: Duration,
    max_delay: Duration,
    poll: bool,
    poll_interval: Duration,
}

impl Default for WatchOptions {
    fn default() -> Self {
        Self {
            from_now: false,
            delay: Duration::from_millis(50),
            max_delay: Duration::from_millis(500),
            poll: false,
            poll_interval: Duration::from_secs(1),
        }
    }
}

impl WatchOptions {
    /// From the beginning, on the system's file events.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves out what is there already: the first update is [`Update::Ready`].
    #[must_use]
    pub fn from_now(self, from_now: bool) -> Self {
        Self { from_now, ..self }
    }

    /// Sets how long a file must have been quiet before it is read. The default is 50 ms.
    #[must_use]
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Sets how long a file that is never quiet waits at most. The default is 500 ms.
    #[must_use]
    pub fn max_delay(self, max_delay: Duration) -> Self {
        Self { max_delay, ..self }
    }

    /// Does without the system's file events, as a watch does by itself where there are none.
    #[must_use]
    pub fn poll(self, poll: bool) -> Self {
        Self { poll, ..self }
    }

    /// Sets the pause between looks for changes that no event has announced. The default is one
    /// second. It grows where a look takes long.
    #[must_use]
    pub fn poll_interval(self, poll_interval: Duration) -> Self {
        Self { poll_interval, ..self }
    }
}

/// The [`Update`]s of a file or a history. `next` blocks, and gives `None` once the watch is closed.
///
/// Reading waits for the consumer, so a slow one loses nothing. Dropping it frees its threads and
/// handles. An `Err` item is the last; a source that fails gives a diagnostic instead.
pub struct Watch {
    queue: Arc<Queue>,
    inbox: Arc<Inbox>,
    closer: Cancel,
    thread: Option<JoinHandle<Result<()>>>,
}

impl Watch {
    fn start(target: impl FnOnce(Cancel) -> Target, options: WatchOptions) -> Result<Self> {
        let (closer, inbox) = (Cancel::new(), Arc::<Inbox>::default());
        let target = target(closer.clone());
        let queue = Arc::new(Queue::new(target.reader().context().control));
        let (sender, signals) = (queue.sender(), Arc::clone(&inbox));
        let thread = std::thread::Builder::new().name("agentscroll".to_owned()).spawn(move || {
            let mut trigger = Trigger::new(signals, options, target.reader().context().control);
            let mut engine = Engine::new(target);
            let mut is_silent = options.from_now;
            loop {
                let round = trigger.wait()?;
                let send = |update| if is_silent { Ok(()) } else { sender.send(update) };
                engine.run(&round, &mut trigger, &send)?;
                is_silent = false;
                (0..round.requests).try_for_each(|_| sender.send(Update::Ready))?;
            }
        });
        Ok(Self { queue, inbox, closer, thread: Some(thread.map_err(|it| Error::io(&it))?) })
    }

    /// The next update, or `None` if none comes in time. A closed watch fails with `cancelled`.
    pub fn next_timeout(&mut self, timeout: Duration) -> Result<Option<Update>> {
        self.queue.receive(Instant::now().checked_add(timeout)).or_else(|closed| {
            match self.thread.take().map(JoinHandle::join) {
                Some(Err(panic)) => std::panic::resume_unwind(panic),
                Some(Ok(Err(error))) => Err(error),
                _ => Err(closed),
            }
        })
    }

    /// Looks at every file now, without waiting for events. One more [`Update::Ready`] follows
    /// what was found.
    pub fn refresh(&self) {
        self.inbox.request();
    }

    /// A flag that closes the watch from any thread, as one given to `cancel_on` does.
    pub fn closer(&self) -> Cancel {
        self.closer.clone()
    }
}

impl Iterator for Watch {
    type Item = Result<Update>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.next_timeout(Duration::MAX) {
            Err(error) if error.code() == ErrorCode::Cancelled => None,
            outcome => outcome.transpose(),
        }
    }
}

impl std::iter::FusedIterator for Watch {}

impl Drop for Watch {
    fn drop(&mut self) {
        self.closer.cancel();
        self.inbox.request();
        self.thread.take().map(JoinHandle::join);
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watch").finish_non_exhaustive()
    }
}

/// The sessions of a file as they are, and then every change to them.
///
/// The file must be there, but a log may still be empty. [`Reader::follow_with`] has the options.
///
/// ```
/// use agentscroll::Update;
///
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/loose/chat.json");
/// for update in agentscroll::follow(path)? {
///     match update? {
///         Update::Upsert { message, .. } => println!("{}: {}", message.role, message.text()),
///         Update::Ready => break, // Or stay, for what is written from now on.
///         _ => {}
///     }
/// }
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn follow(path: impl AsRef<Path>) -> Result<Watch> {
    Reader::new().follow(path)
}

impl Reader {
    /// See [`follow`].
    pub fn follow(&self, path: impl AsRef<Path>) -> Result<Watch> {
        self.follow_with(path, WatchOptions::new())
    }

    /// [`follow`] with options.
    pub fn follow_with(&self, path: impl AsRef<Path>, options: WatchOptions) -> Result<Watch> {
        let path = absolute(path.as_ref());
        match self.file(&path) {
            // Its first record may be on its way.
            Err(error) if error.code() == ErrorCode::UnknownFormat && files::is_log(&path) => {}
            outcome => drop(outcome?),
        }
        Watch::start(|closer| Target::File(self.clone().cancel_on(closer), path), options)
    }
}

impl History {
    /// What `sessions` gives, and then every change to that.
    ///
    /// ```
    /// use agentscroll::{History, Update};
    ///
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// for update in History::at(home).agents(["codex"]).watch()? {
    ///     match update? {
    ///         Update::Header { header, .. } => println!("{} {:?}", header.key, header.usage),
    ///         Update::Ready => break, // Or stay, for what is written from now on.
    ///         _ => {}
    ///     }
    /// }
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn watch(&self) -> Result<Watch> {
        self.watch_with(WatchOptions::new())
    }

    /// [`watch`](Self::watch) with options.
    pub fn watch_with(&self, options: WatchOptions) -> Result<Watch> {
        self.agents.iter().try_for_each(|id| Agent::by_id(id).map(drop))?;
        self.machine()?;
        Watch::start(|closer| Target::History(Box::new(self.clone().cancel_on(closer))), options)
    }
}
