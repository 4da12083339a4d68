//! aider: one Markdown log for each project, which holds every run. Read it with [`Entries`].

mod edits;
mod entries;
mod fence;
mod map;
mod schema;
mod times;

pub use entries::Entries;
pub use schema::*;

use super::support::{Context, Family, Place, Store};
use crate::container::json::Checker;
use crate::model::Result;
use std::path::PathBuf;

pub(crate) struct Aider;

pub(crate) const LOG_NAME: &str = ".aider.chat.history.md";

const LOG: &str = "aider-log";

/// Whether a run's version is among the first lines, should its heading be damaged.
fn is_announced(head: &[u8]) -> bool {
    let mut lines = head.split(|byte| *byte == b'\n').take(12);
    lines
        .any(|line| line.starts_with(b"> Aider v") && line.trim_ascii_end().len() + 2 <= line.len())
}

impl Family for Aider {
    fn name(&self) -> &'static str {
        "aider"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[LOG]
    }

    fn recognises_start(&self, head: &[u8]) -> bool {
        let starts = memchr::memmem::find_iter(head, entries::HEADER);
        let mut lines = starts.filter(|at| *at == 0 || head[at - 1] == b'\n').map(|at| &head[at..]);
        lines.any(|rest| {
            let line = rest.split(|byte| *byte == b'\n').next().unwrap_or_default();
            entries::start_time(&String::from_utf8_lossy(line)).is_some()
        }) || is_announced(head)
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        map::runs(&store.cx.open(first)?.unpacked()?, store)
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let mut entries = Entries::new(&cx.open(place)?)?;
        while entries.next_entry()?.is_some() {}
        checker.found.extend(entries.take_diagnostics());
        Ok(())
    }

    schemas! {
        "record" => Entry,
    }
}
