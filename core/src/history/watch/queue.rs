//! A bounded queue whose two ends both notice cancellation while they wait.

use super::{TICK, Update};
use crate::container::Control;
use crate::model::{Error, Result};
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const CAPACITY: usize = 64;

pub(super) struct Queue {
    state: Mutex<State>,
    changed: Condvar,
    control: Arc<Control>,
}

#[derive(Default)]
struct State {
    updates: VecDeque<Update>,
    has_ended: bool,
}

/// Ends the queue when it is dropped, even by a panic.
pub(super) struct Sender(Arc<Queue>);

impl Queue {
    pub(super) fn new(control: Arc<Control>) -> Self {
        Self { state: Mutex::default(), changed: Condvar::new(), control }
    }

    pub(super) fn sender(self: &Arc<Self>) -> Sender {
        Sender(Arc::clone(self))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn pause<'a>(&self, state: MutexGuard<'a, State>, most: Duration) -> MutexGuard<'a, State> {
        self.changed.wait_timeout(state, most).unwrap_or_else(PoisonError::into_inner).0
    }

    /// Fails once no more will come.
    pub(super) fn receive(&self, deadline: Option<Instant>) -> Result<Option<Update>> {
        let mut state = self.lock();
        loop {
            self.control.check()?;
            if let Some(update) = state.updates.pop_front() {
                // Waking the sender costs more than an update, so it refills half at a time.
                if state.updates.len() == CAPACITY / 2 {
                    self.changed.notify_all();
                }
                return Ok(Some(update));
            }
            if state.has_ended {
                return Err(Error::cancelled());
            }
            match deadline.map_or(TICK, |end| end.saturating_duration_since(Instant::now())) {
                Duration::ZERO => return Ok(None),
                left => state = self.pause(state, left.min(TICK)),
            }
        }
    }
}

impl Sender {
    pub(super) fn send(&self, update: Update) -> Result<()> {
        let mut state = self.0.lock();
        while state.updates.len() == CAPACITY {
            self.0.control.check()?;
            state = self.0.pause(state, TICK);
        }
        state.updates.push_back(update);
        if state.updates.len() == 1 {
            self.0.changed.notify_all();
        }
        Ok(())
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.0.lock().has_ended = true;
        self.0.changed.notify_all();
    }
}
