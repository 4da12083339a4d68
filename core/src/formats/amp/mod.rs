//! Amp: one JSON document for each thread.
//!
//! Read a [`Thread`] with [`Owned::parse`](super::Owned::parse).

mod ledger;
mod map;
mod schema;

pub use schema::*;

use super::support::{Context, Family, Listed, Place, Store, fallback_id};
use crate::container::json::{Checker, Json, Str};
use crate::model::Result;
use std::path::PathBuf;

pub(crate) struct Amp;

const THREAD: &str = "amp-thread";

const MESSAGES: &str = "messages";
const TRACES: &str = "meta.traces";
const EVENTS: &str = "usageLedger.events";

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

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        let listed = Listed::open(&store.cx.open(first)?, &[MESSAGES, TRACES, EVENTS])?;
        let id = Thread::from(listed.head()).id().filter(|id| !id.is_empty());
        let id = id.map_or_else(|| fallback_id(&listed.input), |id| Ok(id.into()))?;
        store.session(THREAD, &id, |out| map::thread(&listed, out))
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let listed = Listed::open(&cx.open(place)?, &[MESSAGES, TRACES, EVENTS])?;
        listed.validate::<Thread, Message>(MESSAGES, checker)?;
        listed.validate_list::<Trace>(TRACES, checker)?;
        listed.validate_list::<LedgerEvent>(EVENTS, checker)
    }

    #[cfg(feature = "schema")]
    fn schemas(&self) -> Vec<(&'static str, schemars::Schema)> {
        vec![("thread", schemars::schema_for!(Thread))]
    }
}
