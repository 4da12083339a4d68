//! Work spread over scoped threads, with results in a fixed order.

use crate::model::Result;
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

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
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads.min(items.len())).map(|_| scope.spawn(run)).collect();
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
/// The calling thread works too while it has nothing to consume. Each thread has a `State` of its
/// own, for buffers.
pub(crate) fn pipe<T: Sync, State: Default, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&mut State, &T) -> R + Sync,
    mut consume: impl FnMut(&T, R) -> Result<()>,
) -> Result<()> {
    let board = Board { state: Mutex::new(Jobs::default()), changed: Condvar::new() };
    let (total, window) = (items.len(), 3 * threads);
    let run = |state: &mut State, index: usize| {
        let result = work(state, &items[index]);
        board.change(|jobs| drop(jobs.ready.insert(index, result)));
    };
    thread::scope(|scope| {
        for _ in 1..threads.min(total) {
            scope.spawn(|| {
                let (_guard, mut state) = (StopOnPanic(&board), State::default());
                while let Some(index) = board.wait(|jobs| jobs.take(total, window)) {
                    run(&mut state, index);
                }
            });
        }
        let (_guard, mut state) = (StopOnPanic(&board), State::default());
        let outcome = items.iter().enumerate().try_for_each(|(index, item)| {
            loop {
                let next = board.wait(|jobs| match jobs.ready.remove(&index) {
                    Some(result) => Some(Ok(result)),
                    None => jobs.take(total, window).map(Err),
                });
                match next {
                    Some(Ok(result)) => {
                        board.change(|jobs| jobs.consumed += 1);
                        return consume(item, result);
                    }
                    Some(Err(other)) => run(&mut state, other),
                    // A helper has panicked, which the scope passes on.
                    None => return Ok(()),
                }
            }
        });
        board.change(|jobs| jobs.stopped = true);
        outcome
    })
}

struct Board<R> {
    state: Mutex<Jobs<R>>,
    changed: Condvar,
}

struct Jobs<R> {
    taken: usize,
    consumed: usize,
    ready: HashMap<usize, R>,
    stopped: bool,
}

impl<R> Default for Jobs<R> {
    fn default() -> Self {
        Self { taken: 0, consumed: 0, ready: HashMap::new(), stopped: false }
    }
}

impl<R> Jobs<R> {
    /// The next item, unless it is more than `window` ahead of the consumer.
    fn take(&mut self, total: usize, window: usize) -> Option<usize> {
        let index = (self.taken < total.min(self.consumed + window)).then_some(self.taken)?;
        self.taken += 1;
        Some(index)
    }
}

impl<R> Board<R> {
    fn lock(&self) -> MutexGuard<'_, Jobs<R>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut Jobs<R>)) {
        change(&mut self.lock());
        self.changed.notify_all();
    }

    /// Waits until `find` gives something. `None` once the work has stopped.
    fn wait<T>(&self, mut find: impl FnMut(&mut Jobs<R>) -> Option<T>) -> Option<T> {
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
struct StopOnPanic<'a, R>(&'a Board<R>);

impl<R> Drop for StopOnPanic<'_, R> {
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
                |n, twice| {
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
        pipe(&[1, 2, 0, 3, 4], 3, |(): &mut (), n| 12 / n, |_, _| Ok(())).ok();
    }
}
