//! The files that one call of a format reads together.

use crate::agents::Owner;
use crate::container::sqlite;
use crate::formats::support::{Consumer, Context, Place, Store};
use crate::model::{Diagnostic, Result, SourceFile};
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub(super) struct Unit {
    pub owner: Owner,
    pub first: Place,
    /// All of them, `first` among them. Empty for bytes.
    pub files: Vec<SourceFile>,
}

pub(super) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

impl Unit {
    pub(super) fn new(owner: Owner, paths: Vec<PathBuf>) -> Option<Self> {
        let first = paths.first()?.clone();
        let first = if sqlite::is_named_like_one(&first) {
            Place::Database(first)
        } else {
            Place::File(first)
        };
        let file = |path: PathBuf| SourceFile {
            size: path.metadata().map_or(0, |metadata| metadata.len()),
            path,
        };
        Some(Self { owner, first, files: paths.into_iter().map(file).collect() })
    }

    pub(super) fn size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    pub(super) fn read(&self, cx: &Context, consumer: &mut dyn Consumer) -> Result<()> {
        let others: Vec<_> = self.files.iter().skip(1).map(|file| file.path.clone()).collect();
        let cx = &Context { skipped: cx.skipped.fork(), ..cx.clone() };
        let mut store = Store::new(cx, consumer);
        let outcome = self.owner.family().read(&self.first, &others, &mut store).and_then(|()| {
            store.report(cx.skipped.take([].into_iter()).iter().map(Diagnostic::aside).collect())
        });
        outcome.map_err(|error| error.at(self.files.first().map(|file| &*file.path)))
    }
}
