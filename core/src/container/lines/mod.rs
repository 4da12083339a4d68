//! JSON Lines, and the damage that append-only logs suffer.

mod salvage;
mod splitter;

pub(crate) use salvage::last_object_start;

use super::Input;
use super::json::{Document, Json};
use crate::model::{Diagnostic, Result};
use splitter::Splitter;
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};
use std::thread::JoinHandle;

/// What comes next in a log.
pub(crate) enum Entry<'a> {
    Record {
        json: Json<'a>,
        line: u64,
        /// Found behind a fragment, so it may be only an inner object of that fragment.
        salvaged: bool,
    },
    Damage(&'a Diagnostic),
}

/// The start of a line, before which all is read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Boundary {
    pub offset: u64,
    pub line: u64,
}

impl Default for Boundary {
    fn default() -> Self {
        Self { offset: 0, line: 1 }
    }
}

/// Lends the records of a log one at a time.
pub(crate) struct Lines {
    source: Source,
    batch: Batch,
    next: usize,
}

enum Source {
    Here(Splitter),
    /// Another thread reads and indexes ahead, and gets spent batches back.
    Ahead(Receiver<Result<Batch>>, Sender<Batch>, Option<JoinHandle<()>>),
}

#[derive(Default)]
struct Batch {
    document: Document,
    items: Vec<Item>,
    /// Absent if it ends inside a line.
    end: Option<Boundary>,
}

enum Item {
    Record { root: u32, line: u64, salvaged: bool },
    Damage(Box<Diagnostic>),
}

impl Lines {
    pub(crate) fn new(input: &Input) -> Result<Self> {
        Self::after(input, Boundary::default())
    }

    pub(crate) fn after(input: &Input, start: Boundary) -> Result<Self> {
        Self::start(input, start, usize::MAX)
    }

    /// A line that grows past `longest` bytes is not held, but reported as over the limit.
    pub(crate) fn start(input: &Input, start: Boundary, longest: usize) -> Result<Self> {
        let mut splitter = Splitter::new(input, start, longest)?;
        let (control, left) = (&input.control, input.size.saturating_sub(start.offset));
        let source = if control.threads > 1 && left > 8 * control.buffer as u64 {
            let (sender, receiver) = sync_channel(2);
            let (spend, spent) = channel::<Batch>();
            let thread = std::thread::spawn(move || {
                while !splitter.done {
                    let mut batch = spent.try_recv().unwrap_or_default();
                    let outcome = splitter.fill(&mut batch).map(|()| batch);
                    splitter.done |= outcome.is_err();
                    splitter.done |= sender.send(outcome).is_err();
                }
            });
            Source::Ahead(receiver, spend, Some(thread))
        } else {
            Source::Here(splitter)
        };
        Ok(Self { source, batch: Batch::default(), next: 0 })
    }

    /// Steps to the next entry. False at the end.
    pub(crate) fn advance(&mut self) -> Result<bool> {
        while self.next == self.batch.items.len() {
            match &mut self.source {
                Source::Here(splitter) if splitter.done => return Ok(false),
                Source::Here(splitter) => {
                    self.next = 0;
                    splitter.fill(&mut self.batch)?;
                }
                Source::Ahead(receiver, spend, thread) => {
                    let Ok(batch) = receiver.recv() else {
                        // A panic must not pass for the end of the file.
                        if let Some(Err(panic)) = thread.take().map(JoinHandle::join) {
                            std::panic::resume_unwind(panic);
                        }
                        return Ok(false);
                    };
                    spend.send(std::mem::replace(&mut self.batch, batch?)).ok();
                    self.next = 0;
                }
            }
        }
        if let Item::Record { root, .. } = self.batch.items[self.next] {
            self.batch.document.focus_on(root);
        }
        self.next += 1;
        Ok(true)
    }

    /// Once `advance` has met the end: where a later read can go on.
    pub(crate) fn boundary(&self) -> Option<Boundary> {
        self.batch.end
    }

    /// The entry that `advance` stepped to.
    pub(crate) fn current(&self) -> Entry<'_> {
        match self.batch.items[self.next - 1] {
            Item::Record { root, line, salvaged } => {
                Entry::Record { json: self.batch.document.node(root), line, salvaged }
            }
            Item::Damage(ref diagnostic) => Entry::Damage(diagnostic),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_torn_tail_of_a_fresh_file_waits_for_its_end() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(b"{}\n{\"a\":").unwrap();
        let mut lines =
            Lines::new(&Input::open(file.path(), &Default::default()).unwrap()).unwrap();
        let mut next = || match lines.advance().unwrap().then(|| lines.current())? {
            Entry::Record { json, .. } => Some(format!("{json:?}")),
            Entry::Damage(diagnostic) => Some(diagnostic.to_string()),
        };
        assert_eq!(next().unwrap(), "{}");
        file.write_all(b"1}\n").unwrap();
        assert_eq!((next().unwrap(), next()), (r#"{"a":1}"#.to_owned(), None));
    }
}
