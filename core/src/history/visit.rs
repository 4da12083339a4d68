//! A stream's events handed to a function, on whichever thread is quickest.

use super::stream::Batcher;
use crate::formats::support::Consumer;
use crate::model::{Error, Event, Result};
use std::sync::mpsc::sync_channel;
use std::sync::{Mutex, PoisonError};

/// `visit` runs on this thread, unless the mapping keeps all cores busy. Then it runs where each
/// event was made, since freeing one on another core costs as much as writing it out.
pub(super) fn visit<E: From<Error> + Send>(
    read: impl FnOnce(&mut dyn Consumer) -> Result<()> + Send,
    visit: impl FnMut(Event) -> Result<(), E> + Send,
) -> Result<(), E> {
    let state = Mutex::new((visit, None));
    let direct = |event| {
        // A lock that is poisoned means a panic, which is passed on.
        let (visit, failure) = &mut *state.lock().map_err(|_| Error::cancelled())?;
        *failure = failure.take().or_else(|| visit(event).err());
        if failure.is_some() { Err(Error::cancelled()) } else { Ok(()) }
    };
    let outcome = std::thread::scope(|scope| {
        let (sender, receiver) = sync_channel::<Result<Vec<Event>>>(1);
        let reader = scope.spawn(|| {
            let send = move |batch| sender.send(batch).map_err(|_| Error::cancelled());
            let batcher = Batcher::new(&send);
            let mut relay = Relay { batcher, direct: &direct, is_direct: false };
            let outcome = read(&mut relay);
            relay.batcher.finish(outcome)
        });
        // A failure is in `state`, and the end of the receiver stops the reader.
        receiver.into_iter().flatten().flatten().try_for_each(direct).ok();
        reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    let (_, failure) = state.into_inner().unwrap_or_else(PoisonError::into_inner);
    failure.map_or_else(|| Ok(outcome?), Err)
}

struct Relay<'a> {
    batcher: Batcher<'a>,
    direct: &'a (dyn Fn(Event) -> Result<()> + Sync),
    is_direct: bool,
}

impl Consumer for Relay<'_> {
    fn event(&mut self, event: Event) -> Result<()> {
        if self.is_direct { (self.direct)(event) } else { self.batcher.event(event) }
    }

    fn set_parallel(&mut self, is_parallel: bool) -> Result<()> {
        self.is_direct = is_parallel;
        // The channel holds one batch, so when the third is in it, the first has been visited.
        (0..3).filter(|_| is_parallel).try_for_each(|_| self.batcher.flush())
    }
}
