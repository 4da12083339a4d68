//! A document as a session: its id, its header, and which generation it is of.

use super::index::{id_of, indexed_start, start_of};
use super::{History, ITEMS, NODES, Node, SESSION, Session, TIMELINE, map, timeline};
use crate::formats::support::{Listed, Place, Store, id_or_fallback, paths, stem};
use crate::model::Result;

pub(super) fn read(first: &Place, store: &mut Store<'_>) -> Result<()> {
    let listed = Listed::open(&store.cx.open(first)?, &[ITEMS, NODES])?;
    let session = Session::from(listed.head());
    let info = session.session_info().unwrap_or(session.info());
    // Continue goes by the file's name, which means nothing outside its folder.
    let stored = first.path().filter(|it| it.parent().is_some_and(|it| it.ends_with("sessions")));
    let id = id_or_fallback(
        stored.map(|path| stem(path).to_owned()).or_else(|| id_of(info)),
        &listed.input,
    )?;
    let is_timeline = matches!(session.history(), Some(History::Timeline(_)));
    store.session(if is_timeline { TIMELINE } else { SESSION }, &id, |out| {
        let title = info.title().filter(|it| !matches!(&**it, "New Session" | "Untitled Session"));
        out.header.title = title.map(Into::into);
        let folder = info.workspace_directory().or_else(|| info.old_workspace_directory());
        out.header.cwd = folder.map(|folder| paths::from_uri(&folder));
        out.header.created_at = start_of(info).or_else(|| indexed_start(first.path()?, &id, out));
        if is_timeline {
            out.elements::<Node>(&listed, NODES, timeline::node)
        } else {
            map::items(&listed, out)
        }
    })
}
