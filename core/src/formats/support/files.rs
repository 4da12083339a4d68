//! A format's way to folders and side files. What is there and cannot be read is noted, and becomes
//! a diagnostic of the session at hand.

use super::Context;
use crate::container::Input;
use crate::container::json::{BOM, Document, Native, Owned};
use crate::model::{Diagnostic, Error, Result};
use std::collections::{BTreeMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Why files and folders were passed over. Clones share one list.
#[derive(Clone, Default)]
pub(crate) struct Skipped(Arc<Mutex<Vec<Error>>>);

impl Skipped {
    pub(super) fn lock(&self) -> MutexGuard<'_, Vec<Error>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A list of its own, which starts like this one.
    pub(crate) fn fork(&self) -> Self {
        Self(Arc::new(Mutex::new(self.lock().clone())))
    }

    /// One error for each path, unless that is among those `told` of already.
    pub(crate) fn take<'a>(&self, told: impl Iterator<Item = &'a Path>) -> Vec<Error> {
        let mut errors = std::mem::take(&mut *self.lock());
        if !errors.is_empty() {
            let mut told: HashSet<_> = told.map(Path::to_owned).collect();
            errors.retain(|error| error.path().is_none_or(|path| told.insert(path.to_owned())));
        }
        errors
    }
}

/// An id from a store can make a name that no file could have.
fn is_absent(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput)
}

impl Context {
    /// Opens a file that may or may not be there.
    pub(crate) fn companion(&self, path: &Path) -> Result<Option<Input>> {
        let is_there = self.companions && !path.metadata().is_err_and(|error| is_absent(&error));
        is_there.then(|| Input::open(path, &self.control)).transpose()
    }

    /// `companion`, for a file that the session can do without.
    pub(crate) fn optional(&self, path: &Path) -> Option<Input> {
        self.noting(self.companion(path)).flatten()
    }

    /// The whole of an `optional` text, without a byte order mark.
    pub(crate) fn content(&self, path: &Path) -> Option<Vec<u8>> {
        let mut bytes = self.noting(self.optional(path)?.read_all())?;
        bytes.drain(..if bytes.starts_with(BOM) { BOM.len() } else { 0 });
        Some(bytes)
    }

    /// What is sound in an `optional` file of JSON.
    pub(crate) fn json<T: Native>(&self, path: &Path) -> Option<Owned<T>> {
        Owned::checked(self.document(path)?).ok()
    }

    /// A companion whose faults are left for the real read to report.
    pub(crate) fn glance<T: Native>(&self, path: &Path) -> Option<Owned<T>> {
        Owned::parse(self.companion(path).ok()??.read_all().ok()?).ok()
    }

    pub(crate) fn document(&self, path: &Path) -> Option<Document> {
        let (document, damage) = self.noting(Document::mended(&self.optional(path)?))?;
        self.note_damage(damage);
        document
    }

    /// For a file that many sessions share.
    pub(crate) fn note_damage(&self, damage: impl IntoIterator<Item = Diagnostic>) {
        let first = damage.into_iter().find(Diagnostic::is_problem);
        self.skipped.lock().extend(first.map(Error::of_damage));
    }

    /// Whether a regular file is there. A pipe, a device or a loop of links is noted.
    pub(crate) fn has_file(&self, path: &Path) -> bool {
        let Some(metadata) = self.present(path, path.metadata()) else { return false };
        if !metadata.is_file() && !metadata.is_dir() {
            self.skipped.lock().push(Input::irregular().at(path));
        }
        metadata.is_file()
    }

    /// The names in a folder, sorted. A folder that is not there has none.
    pub(crate) fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths: Vec<_> = self.entries(folder).map(|entry| entry.path()).collect();
        paths.sort();
        paths
    }

    /// The files in a folder and in `depth` levels below it, sorted. Links lead to no folder twice.
    pub(crate) fn list_deep(&self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        let (mut files, mut seen, mut level) = (Vec::new(), HashSet::new(), vec![folder.into()]);
        for _ in 0..=depth {
            level.sort_by_cached_key(|it: &PathBuf| (it.is_symlink(), it.clone()));
            for folder in std::mem::take(&mut level) {
                if folder.canonicalize().is_ok_and(|real| !seen.insert(real)) {
                    continue;
                }
                for entry in self.entries(&folder) {
                    let is_file = entry.file_type().is_ok_and(|kind| kind.is_file());
                    let path = entry.path();
                    if !is_file && path.is_dir() { &mut level } else { &mut files }.push(path);
                }
            }
        }
        files.sort();
        files
    }

    fn entries(&self, folder: &Path) -> impl Iterator<Item = std::fs::DirEntry> {
        let entries = self.present(folder, folder.read_dir()).into_iter().flatten();
        entries.map_while(move |entry| self.present(folder, entry))
    }

    fn present<T>(&self, path: &Path, outcome: io::Result<T>) -> Option<T> {
        match outcome {
            Err(error) if is_absent(&error) => None,
            _ => self.noting(outcome.map_err(|error| Error::io(&error).at(path))),
        }
    }

    fn noting<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.skipped.lock().push(error)).ok()
    }
}

/// The last name of a path. Bytes that are not UTF-8 stand as `%FF`, so that such names keep their
/// extension and stay apart as ids.
pub(crate) fn file_name(path: &Path) -> &str {
    let name = path.file_name().unwrap_or_default();
    name.to_str().unwrap_or_else(|| escaped(name))
}

/// Such names are rare, so each is kept for good, and all others can be borrowed.
#[cold]
fn escaped(name: &OsStr) -> &'static str {
    static KNOWN: Mutex<BTreeMap<OsString, &str>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(name.to_owned()).or_insert_with(|| {
        let mut text = String::new();
        for chunk in name.as_encoded_bytes().utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
        }
        text.leak()
    })
}

/// The file's name up to its first dot.
pub(crate) fn stem(path: &Path) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}
