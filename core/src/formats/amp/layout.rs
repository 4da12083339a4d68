//! Which threads make up a session. A subagent's lies beside the one that it names as its main thread.

use super::{LISTS, Thread};
use crate::container::{Input, parallel};
use crate::formats::support::{Context, Listed, kin, stem};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const MAIN_THREAD: &str = r#""mainThreadID""#;

// Faults are passed over here, because the read itself reports them.
fn holding(path: &Path, marks: &[&str], cx: &Context) -> Option<Input> {
    Some(cx.companion(path).ok()??.without_progress()).filter(|input| input.holds(marks))
}

pub(super) fn main_thread(listed: &Listed) -> Option<String> {
    let id = Thread::from(listed.head()).main_thread_id();
    id.filter(|id| !id.is_empty()).map(Into::into)
}

pub(super) fn relatives(path: &Path, cx: &Context) -> Vec<PathBuf> {
    let has_kin = holding(path, &[MAIN_THREAD, r#""Task""#], cx).is_some();
    let mut files =
        path.parent().filter(|_| has_kin).map(|folder| cx.list(folder)).unwrap_or_default();
    files.retain(|it| stem(it).starts_with("T-") && it.extension().is_some_and(|it| it == "json"));
    files
}

/// Each unit has a thread before those of its subagents.
pub(super) fn group(files: &[PathBuf], cx: &Context) -> Vec<Vec<PathBuf>> {
    let mains = parallel::map(files, cx.control.threads, |file| {
        main_thread(&Listed::open(&holding(file, &[MAIN_THREAD], cx)?, &LISTS).ok()?)
    });
    let mut places: HashMap<_, usize> =
        files.iter().map(|it| (it.parent(), stem(it))).zip(0..).collect();
    let mut threads = Vec::new();
    for (at, (file, main)) in files.iter().zip(&mains).enumerate() {
        // The first subagent of a thread that is gone stands in for it.
        let parent = main.as_deref().map(|id| *places.entry((file.parent(), id)).or_insert(at));
        threads.push((file, parent));
    }
    let families = kin::families(&threads, |(_, parent)| *parent).into_iter();
    families.map(|family| family.iter().map(|it| it.0.clone()).collect()).collect()
}
