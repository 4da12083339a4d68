use super::unit::Unit;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// How far a call is. A call that passes over the files twice counts them twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The files that are finished.
    pub files_done: u64,
    /// The files in all.
    pub files_total: u64,
    /// The bytes that are read.
    pub bytes_done: u64,
    /// The bytes in all.
    pub bytes_total: u64,
}

type Callback = Arc<dyn Fn(Progress) + Send + Sync>;

/// Sums up the progress of all threads.
#[derive(Clone)]
pub(super) struct Tracker(Option<Arc<(Mutex<Progress>, Callback)>>);

impl Tracker {
    pub(super) fn new(callback: Option<Callback>, units: &[Unit], passes: u64) -> Self {
        let progress = Progress {
            files_total: passes * units.iter().map(|unit| unit.files.len() as u64).sum::<u64>(),
            bytes_total: passes * units.iter().map(Unit::size).sum::<u64>(),
            ..Progress::default()
        };
        let tracker = Self(callback.map(|callback| Arc::new((Mutex::new(progress), callback))));
        tracker.add(0, 0);
        tracker
    }

    /// A counter for a watch, which has no total but what it has read.
    #[cfg(feature = "watch")]
    pub(super) fn endless(callback: Callback) -> Arc<dyn Fn(u64) + Send + Sync> {
        let read = Mutex::new(0);
        Arc::new(move |bytes| {
            let mut read = read.lock().unwrap_or_else(PoisonError::into_inner);
            *read += bytes;
            callback(Progress { bytes_done: *read, bytes_total: *read, ..Progress::default() });
        })
    }

    pub(super) fn add(&self, files: u64, bytes: u64) {
        if let Some((progress, callback)) = self.0.as_deref() {
            let mut progress = progress.lock().unwrap_or_else(PoisonError::into_inner);
            progress.files_done = (progress.files_done + files).min(progress.files_total);
            progress.bytes_done = (progress.bytes_done + bytes).min(progress.bytes_total);
            callback(*progress);
        }
    }

    /// Runs `read` with a counter for its bytes. In the end the unit has counted exactly its size.
    pub(super) fn unit<R>(
        &self,
        unit: &Unit,
        read: impl FnOnce(Option<Arc<dyn Fn(u64) + Send + Sync>>) -> R,
    ) -> R {
        let left = Arc::new(AtomicU64::new(unit.size()));
        let (tracker, budget) = (self.clone(), Arc::clone(&left));
        let count = move |bytes: u64| {
            let before = budget.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| {
                Some(left.saturating_sub(bytes))
            });
            tracker.add(0, bytes.min(before.unwrap_or(0)));
        };
        let outcome =
            read(self.0.is_some().then(|| Arc::new(count) as Arc<dyn Fn(u64) + Send + Sync>));
        self.add(unit.files.len() as u64, left.swap(0, Ordering::Relaxed));
        outcome
    }
}
