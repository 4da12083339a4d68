//! Continue: one JSON document for each session, from the editor extensions and the CLI alike.
//!
//! Read a [`Session`] with [`Owned::parse`](super::Owned::parse).

mod index;
mod map;
mod origins;
mod schema;
mod session;
mod timeline;
mod usage;

pub use schema::*;

use super::support::{Context, Family, Listed, Place, Store};
use crate::container::json::{Checker, Json};
use crate::model::Result;
use std::path::PathBuf;

pub(crate) struct Continue;

const SESSION: &str = "continue-session";
const TIMELINE: &str = "continue-timeline";

const INDEX: &str = "sessions.json";
const ITEMS: &str = "history";
const NODES: &str = "history.timeline";

impl Family for Continue {
    fn name(&self) -> &'static str {
        "continue"
    }

    fn formats(&self) -> &'static [&'static str] {
        &[SESSION, TIMELINE]
    }

    fn recognises(&self, json: Json<'_>) -> bool {
        let Some(history) = json.get("history") else { return false };
        let starts_with =
            |list: Json<'_>, key| list.children().next().is_some_and(|it| it.has(key));
        match history.get("timeline") {
            Some(nodes) => history.has("current_index") || starts_with(nodes, "step"),
            None => {
                json.has("sessionId") && json.has("workspaceDirectory")
                    || starts_with(history, "contextItems")
            }
        }
    }

    fn is_spare(&self, name: &str) -> bool {
        name == INDEX
    }

    fn read(&self, first: &Place, _: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
        session::read(first, store)
    }

    fn validate(&self, place: &Place, cx: &Context, checker: &mut Checker) -> Result<()> {
        let listed = Listed::open(&cx.open(place)?, &[ITEMS, NODES])?;
        listed.validate::<Session, Item>(ITEMS, checker)?;
        listed.validate_list::<Node>(NODES, checker)
    }

    schemas! {
        "session" => Session,
        "index-row" => SessionInfo,
    }
}
