//! From the files of a session to its header and chats.

use super::chat::{self, Walk};
use super::layout::folder_of;
use super::{MESSAGES, Manifest, Message, SESSION, Transcript};
use crate::container::hash;
use crate::formats::Native;
use crate::formats::cline::map::Spawns;
use crate::formats::support::{
    Listed, Loader, MAIN, Place, Sink, Store, file_name, id_or_fallback, stem,
};
use crate::model::{Chat, ChatKind, Fork, Part, Result, Timestamp};
use std::path::{Path, PathBuf};

pub(super) fn session(first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
    let listed = Listed::open(&store.cx.open(first)?, &["messages"])?;
    let head = listed.head();
    let named = Transcript::from(head).session_id().or_else(|| Manifest::from(head).session_id());
    // The id of a subagent's chat is `<session>__<agent>`.
    let named = named.as_deref().and_then(|id| id.split("__").next());
    let folder = first.path().and_then(folder_of);
    let id = named.or(folder.map(file_name)).filter(|id| !id.is_empty());
    let id = id_or_fallback(id, &listed.input)?;
    let base = first.path().and_then(|path| match folder {
        Some(folder) => Some(folder.join(file_name(folder))),
        None => Some(path.with_file_name(file_name(path).strip_suffix(MESSAGES)?)),
    });
    store.session(SESSION, &id, |out| {
        let beside =
            |end| base.as_deref().map(|it| it.with_file_name([file_name(it), end].concat()));
        let mut walk = Walk::new(MAIN);
        if let Some(manifest) =
            beside(".json").map(|it| out.document::<Manifest>(&it)).transpose()?.flatten()
        {
            header(manifest.get(), &mut walk, out);
        }
        if let Some(path) = beside(".compaction.json") {
            let compaction = compaction(&path, out);
            walk.compaction = out.tolerate(compaction)?.flatten();
        }
        let mut files = vec![listed];
        for path in others {
            let input = out.cx.open_file(path);
            files.extend(out.tolerate(input.and_then(|it| Listed::open(&it, &["messages"])))?);
        }
        let (mut spawns, mut children, mut main) = (Spawns::default(), Vec::new(), Some(walk));
        for listed in &files {
            let head = Transcript::from(listed.head());
            if Manifest::is_known(&head.json().into())
                || (head.source_message_count().is_some() && files.len() > 1)
            {
                continue;
            }
            if let Some(origin) = head.origin() {
                out.header.client = out.header.client.take().or(origin.source().map(Into::into));
                out.header.agent_version =
                    out.header.agent_version.take().or(origin.version().map(Into::into));
            }
            match main.take_if(|_| head.agent().is_none_or(|agent| agent == "lead")) {
                Some(walk) => walk.read(listed, &mut spawns, out)?,
                None => children.push((opening(listed)?, listed)),
            }
        }
        // A chat starts after the one that spawned it.
        children.sort_by_key(|((time, _), _)| *time);
        for ((_, prompt), listed) in children {
            let head = Transcript::from(listed.head());
            let own = head.session_id();
            let own = own.as_deref().and_then(|id| Some(id.split_once("__")?.1));
            let own = own.or(listed.input.path().map(stem)).unwrap_or("subagent");
            let teammate = own.strip_prefix("teamtask__").and_then(|rest| rest.split("__").next());
            let chat = Chat {
                agent_name: teammate.map(Into::into),
                parent: prompt
                    .and_then(|it| spawns.take(it))
                    .or_else(|| Some(out.spawned_by(None))),
                ..Chat::new(ChatKind::Subagent, own)
            };
            Walk::new(out.chat(chat)?).read(listed, &mut spawns, out)?;
        }
        Ok(())
    })
}

fn header(manifest: Manifest<'_>, walk: &mut Walk, out: &mut Sink<'_>) {
    let header = &mut out.header;
    header.cwd = manifest.cwd().map(Into::into);
    header.project = manifest.workspace_root().filter(|it| !it.is_empty()).map(Into::into);
    header.client = manifest.source().map(Into::into);
    header.interactive = manifest.interactive();
    (header.created_at, header.updated_at) = (manifest.started_at(), manifest.ended_at());
    if let Some(metadata) = manifest.metadata() {
        header.title = metadata.title().map(Into::into);
        walk.is_migrated = metadata.migrated_from_legacy_task() == Some(true);
        if let Some(fork) = metadata.fork() {
            let key = fork.forked_from_session_id().map(|id| format!("{}:{id}", header.agent));
            header.forked_from = Some(Fork { key, message_id: None });
            walk.forked_at = fork.forked_at();
        }
    }
    out.report(manifest.json().take_notes());
}

fn first_message<R>(listed: &Listed, map: impl FnOnce(Message<'_>) -> R) -> Result<Option<R>> {
    let Some(span) = listed.spans("messages").first() else { return Ok(None) };
    Ok(Loader::new(&listed.input).load(*span)?.ok().map(|json| map(json.into())))
}

/// When a chat began, and the hash of its first prompt.
fn opening(listed: &Listed) -> Result<(Option<Timestamp>, Option<u64>)> {
    let opening = first_message(listed, |message| {
        let prompt = chat::first_text(message).map(|text| hash(text.get().trim()));
        (message.ts(), prompt)
    });
    Ok(opening?.unwrap_or_default())
}

/// After how many messages the model's view was shortened, and to what.
fn compaction(path: &Path, out: &mut Sink<'_>) -> Result<Option<(u64, Part)>> {
    let Some(input) = out.cx.companion(path)? else { return Ok(None) };
    let listed = Listed::open(&input, &["messages"])?;
    let count = Transcript::from(listed.head()).source_message_count();
    let summary = first_message(&listed, |it| Some(it.metadata()?.summary()?.get().into_owned()))?;
    out.report(listed.diagnostics());
    Ok(count.map(|count| (count, Part::compaction(summary.flatten()))))
}
