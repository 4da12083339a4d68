use super::Skipped;
use crate::container::json::Native;
use crate::container::{Cancel, Control, Input};
use crate::formats::Records;
use crate::model::{Detail, Error, Result};
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// What a format is asked to read.
#[derive(Clone)]
pub(crate) enum Place {
    File(PathBuf),
    Database(PathBuf),
    Bytes(Input),
}

impl Place {
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Bytes(_) | Self::Database(_) => None,
        }
    }

    pub(crate) fn database(&self) -> Option<&Path> {
        if let Self::Database(path) = self { Some(path) } else { None }
    }
}

/// The terms of one read, and a format's only way to other files.
#[derive(Clone)]
pub(crate) struct Context {
    pub agent: &'static str,
    pub detail: Detail,
    /// Whether files beside the given ones may be read.
    pub companions: bool,
    pub control: Arc<Control>,
    /// Where the environment has moved the agent's indexes.
    pub index_folders: Arc<[PathBuf]>,
    /// See [`Self::is_scratch`].
    pub scratch_folders: &'static [&'static str],
    /// The home that the search keeps to, which may be a copy from another machine.
    pub home: Option<Arc<Path>>,
    pub memo: Arc<Memo>,
    /// Of a watch.
    pub mentions: Option<Arc<super::Mentions>>,
    pub skipped: Skipped,
}

/// What has been loaded from files that many sessions share, for the length of one call.
#[derive(Default)]
pub(crate) struct Memo(Mutex<HashMap<(TypeId, PathBuf), Arc<dyn Any + Send + Sync>>>);

impl Clone for Memo {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()))
    }
}

impl Context {
    /// The same terms, with one more flag that cancels the read.
    pub(crate) fn cancel_on(&self, cancel: Cancel) -> Self {
        let mut control = (*self.control).clone();
        control.cancel.push(cancel);
        Self { control: Arc::new(control), ..self.clone() }
    }

    pub(crate) fn open(&self, place: &Place) -> Result<Input> {
        match place {
            Place::File(path) | Place::Database(path) => Input::open(path, &self.control),
            Place::Bytes(input) => Ok(input.clone()),
        }
    }

    pub(crate) fn open_file(&self, path: &Path) -> Result<Input> {
        Input::open(path, &self.control)
    }

    /// Whether an app made this folder for a chat that has no workspace.
    pub(crate) fn is_scratch(&self, folder: &str) -> bool {
        let folder = folder.replace('\\', "/");
        self.scratch_folders.iter().any(|mark| folder.contains(mark))
    }

    /// Where a folder that a store names is here, for the agent's own files inside it. In a given
    /// home, the writer's home stands for that, and nothing outside is reached.
    pub(crate) fn locate(&self, folder: &str) -> Option<PathBuf> {
        let (path, names) = (Path::new(folder), folder.split(['/', '\\']).collect::<Vec<_>>());
        // A share on the network is never opened on a store's word.
        if names.contains(&"..") || names.starts_with(&["", ""]) {
            return None;
        }
        match (&self.home, &names[..]) {
            (None, _) => path.is_absolute().then(|| path.to_owned()),
            (Some(home), _) if path.starts_with(home) => Some(path.to_owned()),
            (Some(home), [_, "home" | "Users", _, rest @ ..] | ["", "root", rest @ ..]) => {
                let inside = rest.iter().fold(home.to_path_buf(), |path, name| path.join(name));
                inside.starts_with(home).then_some(inside)
            }
            _ => None,
        }
    }

    /// Loads a `T` for `path` once, however many sessions and threads ask. Each hears of what was
    /// skipped on the way.
    pub(crate) fn shared<T: Send + Sync + 'static>(
        &self,
        path: &Path,
        load: impl FnOnce() -> T,
    ) -> Arc<T> {
        type Cell<T> = OnceLock<(Arc<T>, Vec<Error>)>;
        let cell = {
            let mut cells = self.memo.0.lock().unwrap_or_else(PoisonError::into_inner);
            let new = || Arc::new(Cell::<T>::new()) as Arc<dyn Any + Send + Sync>;
            Arc::clone(cells.entry((TypeId::of::<T>(), path.to_owned())).or_insert_with(new))
        };
        let Some(cell) = cell.downcast_ref::<Cell<T>>() else { return Arc::new(load()) };
        let (loaded, skipped) = cell.get_or_init(|| {
            let before = self.skipped.lock().len();
            let loaded = Arc::new(load());
            (loaded, self.skipped.lock().iter().skip(before).cloned().collect())
        });
        self.skipped.lock().extend_from_slice(skipped);
        Arc::clone(loaded)
    }

    /// The first answer that `find` has for one of a file's first records. Faults are left for
    /// the real read to report.
    pub(crate) fn peek<T: Native, R>(
        &self,
        place: &Place,
        mut find: impl FnMut(T::At<'_>) -> Option<R>,
    ) -> Option<R> {
        let (cancel, limits) = (self.control.cancel.clone(), self.control.limits);
        let control = Arc::new(Control { buffer: 4 << 10, cancel, limits, ..Control::default() });
        let mut input = Self { control: Arc::clone(&control), ..self.clone() }.open(place).ok()?;
        input.control = control;
        let mut records = Records::<T>::new(&input).ok()?;
        (0..64).map_while(|_| records.next_record().ok().flatten().map(&mut find)).flatten().next()
    }
}
