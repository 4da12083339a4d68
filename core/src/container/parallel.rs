//! Work spread over scoped threads, with results in a fixed order.

use crate::model::Result;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, RwLock, mpsc};
use std::thread;

/// The cores that this process may use. Linux tells that through several files, so it is asked once.
pub(crate) fn cores() -> usize {
    // Not a `LazyLock`: a fork while those files are read would leave the child waiting.
    static KNOWN: AtomicUsize = AtomicUsize::new(0);
    if KNOWN.load(Ordering::Relaxed) == 0 {
        KNOWN.store(thread::available_parallelism().map_or(1, usize::from), Ordering::Relaxed);
    }
    KNOWN.load(Ordering::Relaxed)
}

/// Maps all items. A free thread takes the next one, so uneven items balance out.
pub(crate) fn map<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let run = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indexes.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let gate = &RwLock::new(());
    let mut results = thread::scope(|scope| {
        // Linux may leave a new thread on its parent's core for milliseconds, but finds an idle core
        // for one that wakes. So all wait until the last has started.
        let (closed, (starting, started)) = (gate.write(), mpsc::channel::<()>());
        let spawn = |starting| {
            scope.spawn(move || {
                drop(starting);
                drop(gate.read());
                run()
            })
        };
        let count = threads.min(items.len()).saturating_sub(1);
        let helpers: Vec<_> = std::iter::repeat_n(starting, count).map(spawn).collect();
        started.recv().ok();
        drop(closed);
        let mut results = run();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Hands the result of each item to `consume`, in order, and holds only a few at a time.
///
/// A result is consumed on the thread that made it: moving it to another core, and freeing it there,
/// can cost as much as making it. Each thread has a `State` of its own, for buffers.
pub(crate) fn pipe<T: Sync, State: Default, R>(
    items: &[T],
    threads: usize,
    work: impl Fn(&mut State, &T) -> R + Sync,
    consume: impl FnMut(&mut State, &T, R) -> Result<()> + Send,
) -> Result<()> {
    let (board, consume) = (Board::default(), Mutex::new(consume));
    let run = |_: &usize| {
        let (_guard, mut state, mut held) =
            (StopOnPanic(&board), State::default(), VecDeque::new());
        loop {
            let first = held.front().map(|(index, _)| *index);
            let step = board.wait(|jobs| jobs.next(first, items.len(), 4 * threads));
            match step {
                Some(Step::Work(index)) => held.push_back((index, work(&mut state, &items[index]))),
                Some(Step::Consume) => {
                    let Some((index, result)) = held.pop_front() else { continue };
                    let mut consume = consume.lock().unwrap_or_else(PoisonError::into_inner);
                    let outcome = consume(&mut state, &items[index], result);
                    drop(consume);
                    board.change(|jobs| {
                        (jobs.consumed, jobs.stopped) =
                            (index + 1, jobs.stopped || outcome.is_err())
                    });
                    outcome?;
                }
                Some(Step::Leave) | None => return Ok(()),
            }
        }
    };
    let workers: Vec<_> = (0..threads.min(items.len())).collect();
    map(&workers, threads, run).into_iter().collect()
}

#[derive(Default)]
struct Board {
    state: Mutex<Jobs>,
    changed: Condvar,
}

#[derive(Default)]
struct Jobs {
    taken: usize,
    consumed: usize,
    stopped: bool,
}

enum Step {
    Work(usize),
    Consume,
    Leave,
}

impl Jobs {
    /// For a thread whose oldest result is `first`. Work stays within `window` of the consumer.
    fn next(&mut self, first: Option<usize>, total: usize, window: usize) -> Option<Step> {
        if first == Some(self.consumed) {
            Some(Step::Consume)
        } else if self.taken < total.min(self.consumed + window) {
            self.taken += 1;
            Some(Step::Work(self.taken - 1))
        } else {
            (first.is_none() && self.taken == total).then_some(Step::Leave)
        }
    }
}

impl Board {
    fn lock(&self) -> MutexGuard<'_, Jobs> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut Jobs)) {
        change(&mut self.lock());
        self.changed.notify_all();
    }

    /// Waits until `find` gives something. `None` once the work has stopped.
    fn wait<T>(&self, mut find: impl FnMut(&mut Jobs) -> Option<T>) -> Option<T> {
        let mut jobs = self.lock();
        while !jobs.stopped {
            if let Some(found) = find(&mut jobs) {
                return Some(found);
            }
            jobs = self.changed.wait(jobs).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }
}

/// Keeps the other threads from waiting for one that is gone.
struct StopOnPanic<'a>(&'a Board);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.change(|jobs| jobs.stopped = true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Error;

    #[test]
    fn results_keep_their_order_and_an_error_ends_the_pipe() {
        let items: Vec<u32> = (0..500).collect();
        for threads in [1, 2, 7] {
            let mut seen = Vec::new();
            let outcome = pipe(
                &items,
                threads,
                |(): &mut (), n| n * 2,
                |_, n, twice| {
                    seen.push(twice);
                    if *n == 299 { Err(Error::cancelled()) } else { Ok(()) }
                },
            );
            assert!(outcome.is_err());
            assert_eq!(seen, (0..600).step_by(2).collect::<Vec<_>>());
            assert_eq!(map(&items, threads, |n| n + 1), (1..=500).collect::<Vec<_>>());
        }
    }

    #[test]
    #[should_panic]
    fn a_panic_in_any_thread_is_passed_on() {
        pipe(&[1, 2, 0, 3, 4], 3, |(): &mut (), n| 12 / n, |_, _, _| Ok(())).ok();
    }
}
