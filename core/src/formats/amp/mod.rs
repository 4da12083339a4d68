//! Amp: one JSON document for each thread.
//!
//! Read a [`Thread`] with [`Owned::parse`](super::Owned::parse).

mod layout;
mod ledger;
mod map;
mod schema;

pub use schema::*;

use super::support::{Context, Family, Listed, Place, Store, id_or_fallback};
use crate::container::json::{Checker, Json, Str};
use crate::model::Result;
use std::path::{Path, PathBuf};

pub(crate) struct Amp;

const THREAD: &str = "amp-thread";

const MESSAGES: &str = "messages";
const TRACES: &str = "meta.traces";
const EVENTS: &str = "usageLedger.events";
const LISTS: [&str; 3] = [MESSAGES, TRACES, EVENTS];

fn id_of(listed: &Listed) -> Result<String> {
    let id = Thread::from(listed.head()).id().filter(|id| !id.is_empty());
    id_or_fallback(id, &listed.input)
}

impl Family for Amp {
    fn name(&self) -> &'static str {
        "amp"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[THREAD]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        json.peek::<Str>("id").is_some_and(|id| id.starts_with("T-"))
            && (json.has(MESSAGES) || json.has("v") && json.has("created"))
    }

    fn relatives(&self, path: &Path, cx: &Context) -> Vec<PathBuf> {
        layout::relatives(path, cx)
    }

    fn group(&self, files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
        layout::group(&files, cx)
    }

    fn read(&self, first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let listed = Listed::open(&store.cx.open(first)?, &LISTS)?;
        let id = layout::main_thread(&listed).map_or_else(|| id_of(&listed), Ok)?;
        store.session(THREAD, &id, |out| {
            let mut threads = vec![listed];
            for path in others {
                let input = out.cx.open_file(path);
                threads.extend(out.tolerate(input.and_then(|it| Listed::open(&it, &LISTS)))?);
            }
            map::session(&threads, out)
        })
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let listed = Listed::open(&cx.open(place)?, &LISTS)?;
        listed.validate::<Thread, Message>(MESSAGES, checker)?;
        listed.validate_list::<Trace>(TRACES, checker)?;
        listed.validate_list::<LedgerEvent>(EVENTS, checker)
    }

    schemas! {
        "thread" => Thread,
    }
}
