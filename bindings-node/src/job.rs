//! A call on a thread of its own, whose results JavaScript pulls in slices.
//!
//! A slice is a JSON array of `[tag, value]` frames. The thread waits while a full slice is not
//! taken. Only a pull that is under way keeps the process alive, and libuv's pool is never used.

use crate::failure::{Failure, Result, guarded};
use crate::{calls, json};
use agentscroll::{Cancel, ErrorCode, Progress};
use napi::bindgen_prelude::{Object, Uint8ArraySlice};
use napi::{Env, JsDeferred};
use napi_derive::napi;
use serde::Serialize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// About a millisecond of `JSON.parse`.
pub const SLICE: usize = 256 << 10;
/// V8's longest string, less the frames that may be ahead in the slice.
const FRAME: usize = (512 << 20) - 2 * SLICE;
/// Room for nested input.
pub const STACK: usize = 8 << 20;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

type Slice = Option<String>;
type Pull = JsDeferred<Slice, Box<dyn FnOnce(Env) -> napi::Result<Slice> + Send>>;

/// JavaScript's end of a call. Dropping it cancels the call.
#[napi]
pub struct Job(Arc<Outbox>);

#[napi]
impl Job {
    /// Starts the call. The bytes are copied, as the caller may go on to change them.
    #[napi(constructor)]
    pub fn new(call: String, bytes: Option<Uint8ArraySlice<'_>>) -> napi::Result<Self> {
        let (outbox, bytes) = (Arc::<Outbox>::default(), bytes.map(|bytes| bytes.to_vec()));
        let job = Self(Arc::clone(&outbox));
        std::thread::Builder::new().name("agentscroll".into()).stack_size(STACK).spawn(
            move || {
                if let Err(failure) = guarded(|| calls::run(&call, bytes, &outbox)) {
                    outbox.send("error", &failure).ok();
                }
                outbox.update(|state| state.has_ended = true);
            },
        )?;
        Ok(job)
    }

    /// A promise of the next slice, or of `null` once the call has freed all that it held. Pulls
    /// must not overlap.
    #[napi]
    pub fn pull<'env>(&self, env: &'env Env) -> napi::Result<Object<'env>> {
        let (pull, promise) = env.create_deferred()?;
        self.0.update(|state| state.pull = Some(pull));
        Ok(promise)
    }

    /// Has a watch look at every file.
    #[napi]
    pub fn refresh(&self) {
        self.0.refreshes.fetch_add(1, Ordering::Relaxed);
    }

    /// Makes the call end soon.
    #[napi]
    pub fn cancel(&self) {
        self.0.cancel.cancel();
        self.0.update(|state| state.frames.clear());
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// The thread's end of a call.
#[derive(Default)]
pub struct Outbox {
    pub cancel: Cancel,
    pub refreshes: AtomicUsize,
    state: Mutex<State>,
    has_room: Condvar,
}

#[derive(Default)]
struct State {
    /// Each starts with a comma.
    frames: Vec<u8>,
    /// The frames should not wait for the slice to fill.
    is_due: bool,
    has_ended: bool,
    pull: Option<Pull>,
    last_progress: Option<Instant>,
}

impl Outbox {
    /// Sends a frame as soon as JavaScript asks.
    pub fn send(&self, tag: &str, value: &impl Serialize) -> Result {
        self.push(tag, value, true)
    }

    /// Sends a frame once its slice is full, for when more are sure to follow at once.
    pub fn queue(&self, tag: &str, value: &impl Serialize) -> Result {
        self.push(tag, value, false)
    }

    /// Sends the first, the last, and a few a second in between.
    pub fn progress(&self, progress: Progress) {
        let Progress { files_done, files_total, bytes_done, bytes_total, .. } = progress;
        let mut state = self.lock();
        let is_soon = state.last_progress.is_some_and(|last| last.elapsed() < PROGRESS_INTERVAL);
        if !is_soon || files_done == files_total {
            state.last_progress = Some(Instant::now());
            drop(state);
            self.send("progress", &[files_done, files_total, bytes_done, bytes_total]).ok();
        }
    }

    fn push(&self, tag: &str, value: &impl Serialize, is_due: bool) -> Result {
        let mut frame = Vec::with_capacity(1024);
        frame.push(b',');
        json::write(&mut frame, &(tag, value))?;
        if frame.len() > FRAME {
            let message = "a message or record is over the limit of a string in Node, 512 MiB";
            return Err(Failure::new(ErrorCode::LimitExceeded, message));
        }
        let is_full = |state: &mut State| state.frames.len() >= SLICE;
        let state = self.has_room.wait_while(self.lock(), is_full);
        let mut state = state.unwrap_or_else(PoisonError::into_inner);
        if self.cancel.is_cancelled() {
            return Err(Failure::new(ErrorCode::Cancelled, "cancelled"));
        }
        state.frames.append(&mut frame);
        state.is_due |= is_due || is_full(&mut state);
        state.deliver();
        Ok(())
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.lock();
        change(&mut state);
        state.deliver();
        self.has_room.notify_all();
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn deliver(&mut self) {
        let is_ready = self.has_ended || (self.is_due && !self.frames.is_empty());
        let Some(pull) = self.pull.take_if(|_| is_ready) else { return };
        let mut frames = std::mem::take(&mut self.frames);
        self.is_due = false;
        if let Some(comma) = frames.first_mut() {
            *comma = b'[';
            frames.push(b']');
        }
        let slice = String::from_utf8(frames).ok().filter(|slice| !slice.is_empty());
        pull.resolve(Box::new(|_| Ok(slice)));
    }
}
