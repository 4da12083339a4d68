use super::Limits;
use crate::model::{Error, ErrorCode, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Stops a long call from another thread. Clones share one flag.
///
/// ```
/// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
/// use agentscroll::{Cancel, ErrorCode, History};
///
/// let cancel = Cancel::new();
/// let history = History::at(home).cancel_on(cancel.clone());
/// cancel.cancel();
/// assert_eq!(history.scan().unwrap_err().code(), ErrorCode::Cancelled);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A flag that is not yet raised.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes every call that was given this flag fail with the code `cancelled`.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the flag is raised.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How reading is paced and bounded. Only the limits change a result.
#[derive(Clone)]
pub(crate) struct Control {
    /// The bytes asked of the system at a time.
    pub buffer: usize,
    /// The threads that one file may use.
    pub threads: usize,
    pub limits: Limits,
    pub cancel: Vec<Cancel>,
    /// Told of bytes as they are first read.
    pub progress: Option<Arc<dyn Fn(u64) + Send + Sync>>,
    /// The file will be read again when it grows. A log's torn tail is left for then, and `progress`
    /// is told of every byte that is read.
    pub follows: bool,
}

impl Default for Control {
    fn default() -> Self {
        // Small enough that a buffer and its index stay in the second-level cache.
        Self {
            buffer: 128 << 10,
            threads: 1,
            limits: Limits::new(),
            cancel: Vec::new(),
            progress: None,
            follows: false,
        }
    }
}

impl Control {
    pub(crate) fn check(&self) -> Result<()> {
        if self.cancel.iter().any(Cancel::is_cancelled) { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// Runs `attempt` again while it fails with `code`.
    pub(crate) fn retry<T>(
        &self,
        code: ErrorCode,
        mut attempt: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        let mut backoff = Backoff::default();
        loop {
            self.check()?;
            match attempt() {
                Err(error) if error.code() == code && backoff.wait() => {}
                outcome => return outcome,
            }
        }
    }
}

/// Pauses of 10, 20, … 320 ms.
#[derive(Default)]
pub(crate) struct Backoff(u32);

impl Backoff {
    /// Sleeps, or says that the retries are used up.
    pub(crate) fn wait(&mut self) -> bool {
        if self.0 == 6 {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10 << self.0));
        self.0 += 1;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn attempts_until_success(failures: usize, code: ErrorCode) -> (usize, bool) {
        let mut attempts = 0;
        let outcome = Control::default().retry(ErrorCode::Locked, || {
            attempts += 1;
            if attempts <= failures { Err(Error::new(code, "no")) } else { Ok(()) }
        });
        (attempts, outcome.is_ok())
    }

    #[test]
    fn a_lock_is_retried_then_reported() {
        assert_eq!(attempts_until_success(2, ErrorCode::Locked), (3, true));
        assert_eq!(attempts_until_success(100, ErrorCode::Locked), (7, false));
        assert_eq!(attempts_until_success(2, ErrorCode::NotFound), (1, false));
    }
}
