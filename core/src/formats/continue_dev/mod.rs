//! Continue: one JSON document for each session, from the editor extensions and the CLI alike.
//!
//! Read a [`Session`] with [`Owned::parse`](super::Owned::parse).

mod map;
mod origins;
mod schema;
mod timeline;
mod usage;

pub use schema::*;

use super::support::{
    Context, Family, Listed, Loader, Place, Sink, Store, fallback_id, paths, stem,
};
use crate::container::json::{Checker, Json};
use crate::model::{Diagnostic, Result, Timestamp};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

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
        let listed = Listed::open(&store.cx.open(first)?, &[ITEMS, NODES])?;
        let session = Session::from(listed.head());
        let info = session.session_info().unwrap_or(session.info());
        // Continue goes by the file's name, which means nothing outside its folder.
        let stored =
            first.path().filter(|it| it.parent().is_some_and(|it| it.ends_with("sessions")));
        let id = match stored.map(|path| stem(path).to_owned()).or_else(|| id_of(info)) {
            Some(id) => id,
            None => fallback_id(&listed.input)?,
        };
        let is_timeline = matches!(session.history(), Some(History::Timeline(_)));
        store.session(if is_timeline { TIMELINE } else { SESSION }, &id, |out| {
            let title =
                info.title().filter(|it| !matches!(&**it, "New Session" | "Untitled Session"));
            out.header.title = title.map(Into::into);
            let folder = info.workspace_directory().or_else(|| info.old_workspace_directory());
            out.header.cwd = folder.map(|folder| paths::from_uri(&folder));
            out.header.created_at =
                start_of(info).or_else(|| indexed_start(first.path()?, &id, out));
            if is_timeline {
                out.elements::<Node>(&listed, NODES, timeline::node)
            } else {
                map::items(&listed, out)
            }
        })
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

fn id_of(info: SessionInfo<'_>) -> Option<String> {
    info.session_id().or_else(|| info.old_session_id()).filter(|id| !id.is_empty()).map(Into::into)
}

fn start_of(info: SessionInfo<'_>) -> Option<Timestamp> {
    info.date_created().or_else(|| info.old_date_created())
}

/// The index is the only place where a session's time is kept.
fn indexed_start(file: &Path, id: &str, out: &mut Sink<'_>) -> Option<Timestamp> {
    let (path, cx) = (file.with_file_name(INDEX), out.cx);
    let index = cx.shared(&path, || -> Result<(HashMap<String, Timestamp>, Vec<Diagnostic>)> {
        let Some(input) = cx.companion(&path)?.filter(|input| input.size > 0) else {
            return Ok(Default::default());
        };
        let listed = Listed::open(&input.without_progress(), &[""])?;
        let (mut starts, mut damage) = (HashMap::new(), listed.diagnostics());
        let mut loader = Loader::new(&listed.input);
        for span in listed.spans("") {
            match loader.load(*span)? {
                Ok(row) => starts.extend(id_of(row.into()).zip(start_of(row.into()))),
                Err(fault) => damage.push(fault),
            }
        }
        Ok((starts, damage))
    });
    match &*index {
        Ok((starts, _)) if starts.contains_key(id) => return starts.get(id).copied(),
        Ok((_, damage)) => out.report(damage.iter().cloned()),
        Err(error) => out.report([Diagnostic::aside(error)]),
    }
    None
}
