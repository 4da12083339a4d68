//! The subagents that only their parent's log names. A search needs them to sort files into
//! sessions, and a watch searches again and again.

use super::Context;
use crate::container::json::Native;
use crate::container::{Boundary, Input, Lines};
use crate::formats::Records;
use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// The names so far, where they end, and the seal of what came before that.
type Known = (Vec<String>, Boundary, Option<u64>);

/// By log.
#[derive(Default)]
pub(crate) struct Mentions(Mutex<HashMap<PathBuf, Known>>);

impl fmt::Debug for Mentions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Mentions")
    }
}

impl Context {
    /// The names that `find` takes from the records of a log. Faults are left for the real read.
    pub(crate) fn mentions<T: Native>(
        &self,
        log: &Input,
        mut find: impl FnMut(T::At<'_>, &mut Vec<String>),
    ) -> Vec<String> {
        let log = log.without_progress();
        let known = self.mentions.as_ref().zip(log.path()).filter(|_| !log.is_compressed());
        let known = known.map(|(all, path): (_, &Path)| {
            (move || all.0.lock().unwrap_or_else(PoisonError::into_inner), path)
        });
        let old = known.and_then(|(all, path)| all().remove(path));
        let (mut names, start, _) =
            old.filter(|(_, end, seal)| log.seal(end.offset) == *seal).unwrap_or_default();
        let Ok(mut records) = Lines::after(&log, start).map(Records::<T>::over) else {
            return names;
        };
        while let Ok(Some(record)) = records.next_record() {
            find(record, &mut names);
        }
        if let Some(((all, path), end)) = known.zip(records.boundary()) {
            let kept = (names.clone(), end, log.seal(end.offset));
            all().insert(path.to_owned(), kept);
        }
        names
    }
}
