//! Work spread over scoped threads, with results in a fixed order.

use crate::model::Result;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::sync_channel;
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
/// Each thread has a `State` of its own, for buffers.
pub(crate) fn pipe<T: Sync, State: Default, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&mut State, &T) -> R + Sync,
    mut consume: impl FnMut(&T, R) -> Result<()>,
) -> Result<()> {
    let lanes = threads.min(items.len());
    if lanes < 2 {
        let mut state = State::default();
        return items.iter().try_for_each(|item| consume(item, work(&mut state, item)));
    }
    thread::scope(|scope| {
        let work = &work;
        let start = |lane| {
            let (sender, receiver) = sync_channel(2);
            scope.spawn(move || {
                let mut state = State::default();
                let mut mine = items.iter().skip(lane).step_by(lanes);
                mine.try_for_each(|item| sender.send(work(&mut state, item)).ok());
            });
            receiver
        };
        let receivers: Vec<_> = (0..lanes).map(start).collect();
        for (item, receiver) in items.iter().zip(receivers.iter().cycle()) {
            // A lane closes early only by a panic, which the scope passes on.
            let Ok(result) = receiver.recv() else { break };
            consume(item, result)?;
        }
        Ok(())
    })
}
