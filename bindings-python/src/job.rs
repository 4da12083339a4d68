//! Work on a thread of its own. Python polls it, so that signals and progress are handled there.

use crate::error::{Error, Result};
use crate::table::Table;
use agentscroll::{Cancel, Diagnostic, Progress, Session};
use pyo3::prelude::*;
use serde::Serialize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_millis(50);

/// The name of a kind, and its content.
#[derive(IntoPyObject)]
pub enum Item {
    Json(&'static str, Vec<u8>),
    /// The header, and the messages of each chat, which Python parses when they are touched.
    Session(&'static str, (Vec<u8>, Vec<Vec<u8>>)),
    Table(&'static str, Table),
    Signal(&'static str, Option<bool>),
}

/// The end of a job that its work holds.
pub struct Output {
    sender: SyncSender<Result<Item>>,
    pub cancel: Cancel,
    progress: Arc<Mutex<Progress>>,
}

impl Output {
    pub fn send(&self, item: Item) -> Result<()> {
        self.sender.send(Ok(item)).map_err(|_| Error::internal("nobody is listening"))
    }

    pub fn value(&self, value: &impl Serialize) -> Result<()> {
        self.send(Item::Json("value", serde_json::to_vec(value)?))
    }

    pub fn values<T: Serialize>(
        &self,
        mut values: impl Iterator<Item = agentscroll::Result<T>>,
    ) -> Result<()> {
        values.try_for_each(|value| self.value(&value?))
    }

    pub fn diagnostics(&self, diagnostics: &[Diagnostic]) -> Result<()> {
        self.send(Item::Json("diagnostics", serde_json::to_vec(diagnostics)?))
    }

    pub fn session(&self, mut session: Session) -> Result<()> {
        let messages = session.chats.iter_mut().map(|chat| std::mem::take(&mut chat.messages));
        let messages =
            messages.map(|it| serde_json::to_vec(&it)).collect::<serde_json::Result<_>>()?;
        self.send(Item::Session("session", (serde_json::to_vec(&session)?, messages)))
    }

    /// Tells Python that the source is open, so that a wrong one fails at the call.
    pub fn opened<T>(&self, source: agentscroll::Result<T>) -> Result<T> {
        let source = source?;
        self.value(&()).map(|()| source)
    }

    pub fn on_progress(&self) -> impl Fn(Progress) + Send + Sync + use<> {
        let shared = Arc::clone(&self.progress);
        move |progress| *lock(&shared) = progress
    }
}

/// Running work. It stops when it is closed or dropped.
#[pyclass(frozen, module = "agentscroll._native")]
pub struct Job {
    receiver: Mutex<Option<Receiver<Result<Item>>>>,
    cancel: Cancel,
    progress: Arc<Mutex<Progress>>,
}

impl Job {
    pub fn start(work: impl FnOnce(&Output) -> Result<()> + Send + 'static) -> Result<Self> {
        let ((sender, receiver), cancel, progress) =
            (sync_channel(1), Cancel::new(), Arc::default());
        let out = Output { sender, cancel: cancel.clone(), progress: Arc::clone(&progress) };
        let run = move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&out)));
            if let Err(error) = outcome.unwrap_or(Err(Error::internal("a bug in agentscroll"))) {
                out.sender.send(Err(error)).ok();
            }
        };
        std::thread::Builder::new()
            .name("agentscroll".into())
            .spawn(run)
            .map_err(Error::internal)?;
        Ok(Self { receiver: Mutex::new(Some(receiver)), cancel, progress })
    }
}

#[pymethods]
impl Job {
    /// The next item; `wait` if none came in a moment, and `end` after the last.
    fn poll(&self, py: Python<'_>) -> Result<Item> {
        py.detach(|| match lock(&self.receiver).as_ref().map(|it| it.recv_timeout(PATIENCE)) {
            // Closing makes the work fail, which is no news to whoever closed it.
            Some(Ok(item)) if !self.cancel.is_cancelled() => item,
            Some(Err(RecvTimeoutError::Timeout)) => Ok(Item::Signal("wait", None)),
            _ => Ok(Item::Signal("end", None)),
        })
    }

    /// The files done and in all, then the bytes.
    fn progress(&self) -> (u64, u64, u64, u64) {
        let now = *lock(&self.progress);
        (now.files_done, now.files_total, now.bytes_done, now.bytes_total)
    }

    /// Stops the work.
    fn close(&self) {
        self.cancel.cancel();
        lock(&self.receiver).take();
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.close();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
