//! Work on a thread of its own. Python polls it, so that signals and progress are handled there.

use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::table::Table;
use agentscroll::{Cancel, Diagnostic, ErrorCode, Progress, Session};
use pyo3::prelude::*;
use serde::Serialize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_millis(50);
/// Whatever the size of the caller's stack, nested input has room.
const STACK: usize = 8 << 20;

/// The name of a kind, and its content.
#[derive(IntoPyObject)]
pub enum Item {
    Bytes(&'static str, Buffer),
    /// The header, and the messages of each chat, which Python parses when they are touched.
    Session(&'static str, (Buffer, Vec<Buffer>)),
    Table(&'static str, Table),
    Signal(&'static str, Option<bool>),
}

#[derive(Default)]
struct Shared {
    progress: Mutex<Progress>,
    refreshes: AtomicUsize,
}

/// The end of a job that its work holds.
pub struct Output {
    sender: SyncSender<Result<Item>>,
    pub cancel: Cancel,
    shared: Arc<Shared>,
}

impl Output {
    pub fn send(&self, item: Item) -> Result<()> {
        self.sender.send(Ok(item)).map_err(|_| Error::internal("nobody is listening"))
    }

    pub fn value(&self, value: &impl Serialize) -> Result<()> {
        self.send(Item::Bytes("value", Buffer::json(value)?))
    }

    pub fn values<T: Serialize>(
        &self,
        mut values: impl Iterator<Item = agentscroll::Result<T>>,
    ) -> Result<()> {
        values.try_for_each(|value| self.value(&value?))
    }

    pub fn diagnostics(&self, diagnostics: &[Diagnostic]) -> Result<()> {
        self.send(Item::Bytes("diagnostics", Buffer::json(&diagnostics)?))
    }

    pub fn session(&self, mut session: Session) -> Result<()> {
        let messages = session.chats.iter_mut().map(|chat| std::mem::take(&mut chat.messages));
        let messages = messages.map(|it| Buffer::json(&it)).collect::<Result<_>>()?;
        self.send(Item::Session("session", (Buffer::json(&session)?, messages)))
    }

    /// Tells Python that the source is open, so that a wrong one fails at the call.
    pub fn opened<T>(&self, source: agentscroll::Result<T>) -> Result<T> {
        let source = source?;
        self.value(&()).map(|()| source)
    }

    pub fn on_progress(&self) -> impl Fn(Progress) + Send + Sync + use<> {
        let shared = Arc::clone(&self.shared);
        move |progress| *lock(&shared.progress) = progress
    }

    /// How many refreshes Python has asked for since the last call.
    pub fn take_refreshes(&self) -> usize {
        self.shared.refreshes.swap(0, Ordering::Relaxed)
    }
}

/// Running work. It stops when it is closed or dropped.
#[pyclass(frozen, module = "agentscroll._native")]
pub struct Job {
    receiver: Mutex<Option<Receiver<Result<Item>>>>,
    cancel: Cancel,
    shared: Arc<Shared>,
    process: u32,
}

impl Job {
    pub fn start(work: impl FnOnce(&Output) -> Result<()> + Send + 'static) -> Result<Self> {
        let ((sender, receiver), cancel, shared) = (sync_channel(1), Cancel::new(), Arc::default());
        let out = Output { sender, cancel: cancel.clone(), shared: Arc::clone(&shared) };
        let run = move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&out)));
            if let Err(error) = outcome.unwrap_or(Err(bug())) {
                out.sender.send(Err(error)).ok();
            }
        };
        builder().spawn(run).map_err(|error| Error::new(ErrorCode::Io, error))?;
        let receiver = Mutex::new(Some(receiver));
        Ok(Self { receiver, cancel, shared, process: std::process::id() })
    }

    /// The child of a fork has none of the threads, and a lock that one held stays locked.
    fn is_inherited(&self) -> bool {
        self.process != std::process::id()
    }
}

#[pymethods]
impl Job {
    /// The next item; `wait` if none came in a moment, and `end` after the last.
    fn poll(&self, py: Python<'_>) -> Result<Item> {
        if self.is_inherited() {
            return Err(Error::invalid("this iterator belongs to the process before the fork"));
        }
        py.detach(|| match lock(&self.receiver).as_ref().map(|it| it.recv_timeout(PATIENCE)) {
            // Closing makes the work fail, which is no news to whoever closed it.
            Some(Ok(item)) if !self.cancel.is_cancelled() => item,
            Some(Err(RecvTimeoutError::Timeout)) => Ok(Item::Signal("wait", None)),
            _ => Ok(Item::Signal("end", None)),
        })
    }

    /// The files done and in all, then the bytes.
    fn progress(&self) -> (u64, u64, u64, u64) {
        let now = *lock(&self.shared.progress);
        (now.files_done, now.files_total, now.bytes_done, now.bytes_total)
    }

    /// Has a watch look at every file.
    fn refresh(&self) {
        self.shared.refreshes.fetch_add(1, Ordering::Relaxed);
    }

    /// Whether the work still holds anything.
    fn is_running(&self) -> bool {
        !self.is_inherited() && Arc::strong_count(&self.shared) > 1
    }

    /// Makes the work stop soon.
    fn close(&self) {
        self.cancel.cancel();
        if !self.is_inherited() {
            lock(&self.receiver).take();
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel.cancel();
        if self.is_inherited() {
            std::mem::forget(std::mem::take(&mut self.receiver));
        }
    }
}

/// For short work that recurses.
pub fn on_own_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = builder().spawn_scoped(scope, work);
        thread.map_err(|error| Error::new(ErrorCode::Io, error))?.join().unwrap_or(Err(bug()))
    })
}

fn builder() -> std::thread::Builder {
    std::thread::Builder::new().name("agentscroll".into()).stack_size(STACK)
}

fn bug() -> Error {
    Error::internal("a bug in agentscroll")
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
