//! A session of the command line: its `store.db`, and those of its subagents.

use super::super::{ChatMeta, STORE, StoreMeta, layout, proto, tables};
use super::graph::{self, Blobs, Links};
use super::{claim_project, filled, find_title};
use crate::container::json::Owned;
use crate::container::sqlite::Database;
use crate::formats::support::{MAIN, Sink, Store, file_name, paths};
use crate::model::{Chat, ChatKind, Diagnostic, Git, Result, Timestamp};
use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;

struct Opened {
    database: Database,
    meta: Result<Option<Owned<StoreMeta<'static>>>, Diagnostic>,
}

impl Opened {
    fn new(database: Database) -> Result<Self> {
        Ok(Self { meta: tables::meta(&database)?, database })
    }

    fn meta(&self) -> Option<StoreMeta<'_>> {
        Some(self.meta.as_ref().ok()?.as_ref()?.get())
    }

    fn id(&self) -> String {
        let folder = || self.database.path().parent().map_or("", file_name).to_owned();
        filled(self.meta().and_then(StoreMeta::agent_id)).unwrap_or_else(folder)
    }

    fn title(&self) -> Option<String> {
        filled(self.meta()?.name()).filter(|name| name != "New Agent")
    }
}

pub(crate) fn read(database: Database, store: &mut Store<'_>) -> Result<()> {
    let paths = layout::stores(database.path(), store.cx);
    let first = paths.first().filter(|first| *first != database.path());
    let first = Opened::new(first.map_or(Ok(database), |path| store.cx.database(path))?)?;
    store.session(STORE, &first.id(), |out| {
        // They are opened twice and one at a time, since each takes memory and a file descriptor.
        let (cx, rest) = (out.cx, paths.iter().skip(1));
        let open = |path: &PathBuf| cx.database(path).and_then(Opened::new);
        // A subagent with a store of its own may be in its parent's too.
        let ids = rest.clone().filter_map(|path| Some(open(path).ok()?.id()));
        let mut seen: HashSet<_> = ids.chain([first.id()]).collect();
        chats(&first, true, &mut seen, out)?;
        for path in rest {
            if let Some(store) = out.tolerate(open(path))? {
                chats(&store, false, &mut seen, out)?;
            }
        }
        Ok(())
    })
}

fn chats(
    store: &Opened,
    is_first: bool,
    seen: &mut HashSet<String>,
    out: &mut Sink<'_>,
) -> Result<()> {
    out.source_database(&store.database);
    out.report(store.meta.as_ref().err().cloned());
    let (blobs, meta) = (Blobs::of_store(&store.database), store.meta());
    let root = match filled(meta.and_then(StoreMeta::latest_root_blob_id)) {
        Some(id) => blobs.load_hex(&id, out)?.unwrap_or_default(),
        None => proto::Root::default(),
    };
    if is_first {
        describe(store, &root, out)?;
    }
    let chat = match meta.and_then(StoreMeta::subagent_info) {
        Some(info) => out.chat(Chat {
            title: store.title(),
            agent_name: filled(info.type_name()),
            parent: Some(out.spawned_by(info.tool_call_id().as_deref())),
            ..Chat::new(ChatKind::Subagent, store.id())
        })?,
        None => MAIN,
    };
    let model = filled(meta.and_then(StoreMeta::last_used_model));
    out.report(meta.into_iter().flat_map(|meta| meta.json().take_notes()));
    let links = graph::read(blobs, root, chat, model, out)?;
    nested(blobs, links, seen, out)
}

/// The subagents whose states lie among their parent's blobs.
fn nested(
    blobs: Blobs<'_>,
    links: Links,
    seen: &mut HashSet<String>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut waiting = VecDeque::from([links]);
    while let Some(Links { mut subagents, stored_subagents, runs }) = waiting.pop_front() {
        for (id, blob) in stored_subagents.into_iter().filter(|(id, _)| !seen.contains(id)) {
            subagents.extend(blobs.load(&blob, out)?.map(|state| (id, state)));
        }
        for (id, state) in subagents.into_iter().filter(|(id, _)| seen.insert(id.clone())) {
            let run = runs.iter().find(|(_, run)| run.subagent == id);
            let chat = out.chat(Chat {
                title: run.and_then(|(_, run)| run.title.clone()),
                parent: Some(out.spawned_by(run.map(|(call, _)| &**call))),
                ..Chat::new(ChatKind::Subagent, id)
            })?;
            let root = blobs.decode(&state.root, out).unwrap_or_default();
            waiting.push_back(graph::read(blobs, root, chat, state.model, out)?);
        }
    }
    Ok(())
}

fn describe(store: &Opened, root: &proto::Root, out: &mut Sink<'_>) -> Result<()> {
    let path = store.database.path();
    let beside = out.document::<ChatMeta>(&path.with_file_name("meta.json"))?;
    let beside = beside.as_ref().map(Owned::get);
    let header = &mut out.header;
    header.client = layout::client(path).map(str::to_owned);
    header.title = filled(beside.and_then(ChatMeta::title)).filter(|title| title != "New Agent");
    header.title = header.title.take().or_else(|| store.title());
    header.folders = root.workspaces.iter().map(|uri| paths::from_uri(uri)).collect();
    header.cwd = filled(beside.and_then(ChatMeta::cwd)).or_else(|| header.folders.first().cloned());
    header.created_at = (store.meta().and_then(StoreMeta::created_at))
        .or_else(|| beside?.created_at_ms())
        .or_else(|| Timestamp::from_millis(root.started?));
    header.updated_at = beside.and_then(ChatMeta::updated_at_ms);
    let repository = root.repositories.iter().find(|it| claim_project(&it.path, out));
    out.header.git =
        Git::known(root.branch.as_ref().or(repository.map(|it| &it.branch)), None, None);
    find_title(path, "chats", out);
    Ok(())
}
