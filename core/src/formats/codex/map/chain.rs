//! The files that one thread is read from. A fork by reference and a revert both start a new file
//! on a cut of an older one.

use crate::formats::codex::layout::{self, Cut, Head};
use crate::formats::support::{Context, Place, Sink};
use crate::model::{Diagnostic, DiagnosticCode};
use std::sync::Arc;

pub(super) struct Rollout {
    pub place: Place,
    pub head: Arc<Head>,
    /// If it is another thread's file: the lines that this thread took over.
    pub borrowed: Option<Cut>,
    /// The lines that the newest file builds on, if any. A revert has abandoned the others.
    pub live: Option<Cut>,
}

impl Rollout {
    pub(super) fn new(place: Place, cx: &Context) -> Self {
        Self { head: layout::head(&place, cx), place, borrowed: None, live: None }
    }

    pub(super) fn id(&self) -> &str {
        layout::rollout_id(self.place.path(), &self.head)
    }
}

/// A thread's own files and those that its start lies in, oldest first.
pub(super) fn resolve(mut files: Vec<Rollout>, out: &mut Sink<'_>) -> Vec<Rollout> {
    // The names are in local time, which can go back.
    if files.iter().all(|file| file.head.started.is_some()) {
        files.sort_by_key(|file| file.head.started);
    }
    while let Some(base) = borrowed_base(&files, out.cx) {
        files.insert(0, base);
    }
    let mut next = files.len().checked_sub(1).map(|newest| (newest, Cut::default()));
    while let Some((index, cut)) = next {
        files[index].live = Some(cut);
        let Some((id, cut)) = &files[index].head.base else {
            break;
        };
        next = files[..index].iter().position(|file| file.id() == id).map(|base| (base, *cut));
        if next.is_none() {
            let message = "the start of this conversation is in a rollout that is not at hand";
            let missing = Diagnostic::new(DiagnosticCode::MissingSource, message);
            out.report([missing.at(files[index].place.path(), Some(0))]);
            // Nothing says what was cut from the older files, so they stand.
            next = index.checked_sub(1).map(|older| (older, Cut::default()));
        }
    }
    files
}

/// The file that the oldest of `files` continues, if it is not among them.
fn borrowed_base(files: &[Rollout], cx: &Context) -> Option<Rollout> {
    let oldest = files.first()?;
    let (id, cut) = oldest.head.base.as_ref()?;
    let place = Place::File(layout::find(id, oldest.place.path()?, cx)?);
    let base = Rollout { borrowed: Some(*cut), ..Rollout::new(place, cx) };
    files.iter().all(|file| file.id() != base.id()).then_some(base)
}
