//! What `state.json` and the index say of a session.

use super::schema::{IndexEntry, State};
use crate::container::json::List;
use crate::formats::Records;
use crate::formats::kimi::layout;
use crate::formats::support::{Context, Sink, is_uuid};
use crate::model::Fork;
use std::collections::HashMap;
use std::path::Path;

/// True if the session was migrated from one that kimi-cli still has.
pub(super) fn header(folder: &Path, state: State<'_>, out: &mut Sink<'_>) -> bool {
    let header = &mut out.header;
    header.title = state.title().filter(|title| title != "New Session").map(Into::into);
    header.cwd = state.cwd().or_else(|| state.work_dir()).map(Into::into);
    let more = List::each(state.additional_dirs()).map(Into::into);
    header.folders = header.cwd.iter().cloned().chain(more).collect();
    (header.created_at, header.updated_at) = (state.created_at(), state.updated_at());
    header.archived = state.archived();
    let migrated = state.custom().and_then(|it| it.kimi_cli_session_id()).filter(|id| {
        let original = || {
            let cwd = header.cwd.clone().or_else(|| indexed_cwd(folder, &header.id, out.cx))?;
            let sessions = folder.ancestors().nth(4)?.join(".kimi/sessions");
            Some(sessions.join(layout::bucket(&cwd)).join(&**id))
        };
        is_uuid(id)
            && original().is_some_and(|it| it.is_dir() || it.with_extension("jsonl").exists())
    });
    let source = state.forked_from().or(migrated.clone());
    header.forked_from = source.map(|id| Fork::of(&header.agent, &id));
    migrated.is_some()
}

pub(super) fn indexed_cwd(folder: &Path, id: &str, cx: &Context) -> Option<String> {
    let path = folder.ancestors().nth(3)?.join("session_index.jsonl");
    let index = cx.shared(&path, || {
        let mut found = HashMap::<String, String>::new();
        let mut records = Records::<IndexEntry>::new(&cx.optional(&path)?).ok()?;
        while let Ok(Some(entry)) = records.next_record() {
            let pair = entry.session_id().zip(entry.work_dir());
            found.extend(pair.map(|(id, cwd)| (id.into(), cwd.into())));
        }
        Some(found)
    });
    index.as_ref().as_ref()?.get(id).cloned()
}
