//! Reads a tree, an export, or one file on its own.

use super::layout::{Node, Tree};
use super::map::{Draft, Head, KINDS, Link, Spawns, Transcript, families};
use super::{
    EXPORT, Export, Exported, MessageInfo, PROJECT_TREE, Part, Project, SessionInfo, TREE,
};
use crate::container::json::{List, Str};
use crate::formats::support::{Listed, Place, Sink, Store, id_or_fallback, stem};
use crate::model::{Result, Role};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(super) fn read(first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
    let cx = store.cx;
    let listed = Listed::open(&cx.open(first)?, &["messages"])?;
    let node = first.path().and_then(|path| Node::at(path, cx));
    let Some(Node { tree, .. }) = node.filter(|_| !listed.head().has("info")) else {
        return document(&listed, store);
    };
    let (mut files, mut links) = (HashMap::new(), Vec::new());
    for path in first.path().into_iter().chain(others.iter().map(PathBuf::as_path)) {
        if let Some(node) = Node::at(path, cx).filter(|node| !files.contains_key(&node.session)) {
            links.push(node.link(path, cx));
            files.insert(node.session, node.is_session.then_some(path));
        }
    }
    for (id, members) in families(links) {
        store.session(if tree.is_projects() { PROJECT_TREE } else { TREE }, &id, |out| {
            let mut spawns = Spawns::default();
            for link in members {
                let file = files.get(&link.id).copied().flatten();
                let mut head = Head::new(link);
                file.map_or(Ok(()), |file| describe(&mut head, file, tree, out))?;
                messages(Transcript::start(head, &mut spawns, out)?, tree, out)?;
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn describe(head: &mut Head, file: &Path, tree: Tree<'_>, out: &mut Sink<'_>) -> Result<()> {
    if let Ok(Some(input)) = out.cx.companion(file) {
        out.source(&input);
    }
    let Some(info) = out.document::<SessionInfo>(file)? else { return Ok(()) };
    head.add_info(info.get(), out.cx.agent);
    if let Some(path) = info.get().project_id().and_then(|id| tree.project(&id)) {
        head.worktree =
            out.document::<Project>(&path)?.and_then(|it| Some(it.get().worktree()?.into()));
    }
    out.report(info.get().json().take_notes());
    Ok(())
}

fn messages(mut transcript: Transcript<'_>, tree: Tree<'_>, out: &mut Sink<'_>) -> Result<()> {
    let mut drafts = Vec::new();
    for file in tree.messages(&transcript.head.id, out.cx) {
        let info = out.document::<MessageInfo>(&file)?;
        let draft = info.as_ref().map(|info| transcript.draft(stem(&file), info.get(), out));
        drafts.push(draft.unwrap_or_else(|| Draft::bare(Role::System, stem(&file))));
        out.report(info.iter().flat_map(|info| info.get().json().take_notes()));
    }
    drafts.sort_by_key(|draft| draft.message.timestamp);
    for mut draft in drafts {
        for file in tree.parts(&transcript.head.id, &draft.message.id, out.cx) {
            if let Some(part) = out.document::<Part>(&file)? {
                transcript.add_record(&mut draft, part.get(), out);
                out.report(part.get().json().take_notes());
            }
        }
        transcript.emit(draft, out)?;
    }
    Ok(())
}

/// An export, or a file of a tree that is not in its place.
fn document(listed: &Listed, store: &mut Store<'_>) -> Result<()> {
    let json = listed.head();
    let message = json.has("role").then(|| MessageInfo::from(json));
    let owner = json.peek::<Str<'_>>("sessionID").or_else(|| message?.metadata()?.session_id());
    let info = Export::from(json).info().or(owner.is_none().then(|| json.into()));
    let id = id_or_fallback(owner.or_else(|| info?.id()), &listed.input)?;
    let parent = info.and_then(SessionInfo::parent_id).filter(|it| *it != id).map(String::from);
    let format = if json.has("info") { EXPORT } else { TREE };
    store.session(format, &parent.clone().unwrap_or(id.clone()), |out| {
        let (mut head, mut spawns) =
            (Head::new(Link { id, parent, created: None }), Spawns::default());
        info.into_iter().for_each(|info| head.add_info(info, out.cx.agent));
        let mut transcript = Transcript::start(head, &mut spawns, out)?;
        if let Some(draft) = message.and_then(|it| Some(transcript.draft(&it.id()?, it, out))) {
            transcript.emit(draft, out)?;
        }
        let mut has_entries = false;
        out.elements::<Exported>(listed, "messages", |out, element, number| {
            let id = |id: Option<Str<'_>>| id.map_or_else(|| number.to_string(), Into::into);
            let draft = match element {
                Exported::Entry(entry) => {
                    let kind = entry.kind().unwrap_or_default();
                    if !KINDS.contains(&&*kind) {
                        entry.json().note_unknown("message", "type");
                    }
                    has_entries = true;
                    transcript.entry(&id(entry.id()), &kind, entry, out)
                }
                Exported::WithParts(it) => {
                    let info = it.info().unwrap_or(it.json().into());
                    let mut draft = transcript.draft(&id(info.id()), info, out);
                    let parts = List::each(it.info().and(it.parts()));
                    parts.for_each(|part| transcript.add_record(&mut draft, part, out));
                    Some(draft)
                }
            };
            draft.map_or(Ok(()), |draft| transcript.emit(draft, out))
        })?;
        if has_entries { transcript.settle(out) } else { Ok(()) }
    })
}
