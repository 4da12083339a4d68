//! What one read of a unit leaves for the next. Whoever keeps it vouches for the bytes that were
//! read, and tells it of each file that changes.

use crate::container::{HashedMap, Hashes, Input, hash};
use std::any::{Any, type_name};
use std::collections::BTreeSet;
use std::mem::take;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(crate) struct Bookmarks {
    /// From the last read. What this one does not ask for is dropped.
    old: HashedMap<Kept>,
    new: HashedMap<Kept>,
    asked: Hashes,
    /// The files that this read has asked for.
    logs: BTreeSet<PathBuf>,
    side_files: BTreeSet<PathBuf>,
    /// By session and id: a number that a chat keeps when another appears before it.
    chats: HashedMap<HashedMap<u32>>,
}

struct Kept {
    value: Box<dyn Any + Send>,
    /// The side files that it was made from.
    premises: Vec<PathBuf>,
}

/// Where a value goes back to.
pub(crate) struct Shelf(u64);

#[cfg_attr(not(feature = "watch"), allow(dead_code))]
impl Bookmarks {
    /// Prepares for another read.
    pub(crate) fn rewind(&mut self) {
        (self.old, self.asked, self.logs) = (take(&mut self.new), Hashes::default(), [].into());
        self.side_files.clear();
    }

    pub(crate) fn follows(&self, path: &Path) -> bool {
        self.logs.contains(path)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let premises = self.new.values().flat_map(|kept| &kept.premises);
        self.logs.iter().chain(&self.side_files).chain(premises)
    }

    /// Drops what was made from a side file that has changed.
    pub(crate) fn forget(&mut self, side_file: &Path) {
        self.new.retain(|_, kept| !kept.premises.iter().any(|path| path == side_file));
    }
}

impl Bookmarks {
    /// What the last read has left for a log of a session, or with no key for the log as a whole.
    /// Absent if the input is no file.
    pub(crate) fn take<T: Any>(&mut self, log: &Input, key: &str) -> Option<(Shelf, Option<T>)> {
        let path = log.path().filter(|_| log.origin.row.is_none())?;
        self.logs.insert(path.to_owned());
        let name = hash(path.as_os_str().as_encoded_bytes()).rotate_left(1);
        let mut shelf = (name ^ hash(key)).rotate_left(1) ^ hash(type_name::<T>());
        // A read may pass over one log twice.
        while !self.asked.insert(shelf) {
            shelf = shelf.wrapping_add(1);
        }
        let kept = self.old.remove(&shelf).and_then(|kept| kept.value.downcast().ok());
        Some((Shelf(shelf), kept.map(|value| *value)))
    }

    pub(crate) fn put(&mut self, Shelf(shelf): Shelf, value: impl Any + Send) {
        self.new.insert(shelf, Kept { value: Box::new(value), premises: Vec::new() });
    }

    pub(super) fn put_given(&mut self, at: Shelf, value: impl Any + Send, premises: Vec<PathBuf>) {
        self.new.insert(at.0, Kept { value: Box::new(value), premises });
    }

    pub(super) fn note(&mut self, side_file: &Path) {
        self.side_files.insert(side_file.to_owned());
    }

    /// The first chat of a session has 0.
    pub(super) fn chat_number(&mut self, session: &str, id: &str) -> u32 {
        let numbers = self.chats.entry(hash(session)).or_default();
        let next = numbers.len() as u32;
        *numbers.entry(hash(id)).or_insert(next)
    }
}
