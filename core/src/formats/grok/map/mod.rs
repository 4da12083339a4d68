//! A session's folder, then those of its subagents.

mod history;
mod prompt;
mod sent;
mod tools;
mod updates;
mod usage;

use super::{HISTORY, PromptContext, Record, Summary, UPDATES, is_history, layout};
use crate::container::json::{List, Owned};
use crate::container::{Input, hash};
use crate::formats::support::{ChatNo, Facts, MAIN, Place, Sink, Store, file_name, id_or_fallback};
use crate::model::{Chat, ChatKind, ChatParent, Fork, Git, Result};
use percent_encoding::percent_decode_str;
use std::path::{Path, PathBuf};

/// What a parent's updates say of its subagents, by their session ids.
type Spawns = Facts<Spawn>;

#[derive(Clone, Default, PartialEq)]
struct Spawn {
    parent: Option<ChatParent>,
    title: Option<String>,
    kind: Option<String>,
    /// Whether the parent's usage includes its own.
    is_billed: bool,
}

/// One folder's log, and where its messages go.
struct Log<'a> {
    input: &'a Input,
    id: &'a str,
    folder: Option<&'a Path>,
    summary: Option<Summary<'a>>,
    chat: ChatNo,
    is_billed: bool,
}

pub(super) fn session(first: &Place, others: &[PathBuf], store: &mut Store<'_>) -> Result<()> {
    let (input, top) = (store.cx.open(first)?, first.path().and_then(layout::folder));
    let named = store.cx.peek::<Record, _>(first, |record| {
        record.params().unwrap_or(record.bare()).session_id().map(String::from)
    });
    let id = named.or_else(|| top.map(|folder| file_name(folder).to_owned()));
    let id = id_or_fallback(id.filter(|id| !id.is_empty()), &input)?;
    let format = if is_history(first, store.cx) { HISTORY } else { UPDATES };
    store.session(format, &id, |out| {
        let (mut spawns, summary) = (Spawns::default(), summary(top, out)?);
        let summary = summary.as_ref().map(Owned::get);
        describe(top, summary, out)?;
        let is_orphan = summary.is_some_and(Summary::is_subagent);
        let chat = if is_orphan { subagent(&id, summary, Spawn::default(), out)? } else { MAIN };
        let log = Log { input: &input, id: &id, folder: top, summary, chat, is_billed: false };
        log.read(first, &mut spawns, out)?;
        let has_usage = out.header.usage.is_some();
        let mut last = top;
        for path in others {
            if std::mem::replace(&mut last, path.parent()) != path.parent() {
                let outcome = child(path, has_usage, &mut spawns, out);
                out.tolerate(outcome)?;
            }
        }
        Ok(())
    })
}

/// A subagent that no update tells of is taken to be in its parent's usage, if that has any.
fn child(path: &Path, is_billed: bool, spawns: &mut Spawns, out: &mut Sink<'_>) -> Result<()> {
    let (place, folder) = (Place::File(path.to_owned()), path.parent());
    let (input, id) = (out.cx.open(&place)?, folder.map(file_name).unwrap_or_default());
    let summary = summary(folder, out)?;
    let summary = summary.as_ref().map(Owned::get);
    let spawn = spawns.remove(hash(id)).unwrap_or(Spawn { is_billed, ..Spawn::default() });
    let is_billed = spawn.is_billed;
    let chat = subagent(id, summary, spawn, out)?;
    Log { input: &input, id, folder, summary, chat, is_billed }.read(&place, spawns, out)
}

impl Log<'_> {
    fn read(&self, place: &Place, spawns: &mut Spawns, out: &mut Sink<'_>) -> Result<()> {
        if is_history(place, out.cx) {
            history::read(self, out)?;
        } else {
            updates::read(self, spawns, out)?;
        }
        out.report(self.summary.map(|it| it.json().take_notes()).unwrap_or_default());
        Ok(())
    }

    /// Ids are positions, so a subagent's need its name in front.
    fn message_id(&self, number: u64) -> String {
        if self.chat == MAIN { number.to_string() } else { format!("{}-{number}", self.id) }
    }
}

fn summary(folder: Option<&Path>, out: &mut Sink<'_>) -> Result<Option<Owned<Summary<'static>>>> {
    folder.map_or(Ok(None), |folder| out.document(&folder.join("summary.json")))
}

fn title(summary: Summary<'_>) -> Option<String> {
    let titles = [summary.generated_title(), summary.session_summary()];
    titles.into_iter().flatten().find(|title| !title.is_empty()).map(String::from)
}

fn subagent(
    id: &str,
    summary: Option<Summary<'_>>,
    spawn: Spawn,
    out: &mut Sink<'_>,
) -> Result<ChatNo> {
    out.chat(Chat {
        title: spawn.title.or_else(|| title(summary?)),
        agent_name: spawn.kind.or_else(|| summary?.agent_name().map(String::from)),
        parent: spawn.parent.or_else(|| Some(out.spawned_by(None))),
        ..Chat::new(ChatKind::Subagent, id)
    })
}

fn describe(folder: Option<&Path>, summary: Option<Summary<'_>>, out: &mut Sink<'_>) -> Result<()> {
    let Some(folder) = folder else { return Ok(()) };
    let context = out.document::<PromptContext>(&folder.join("prompt_context.json"))?;
    let stored = summary.and_then(|it| it.info()?.cwd()).map(String::from);
    out.header.cwd = stored.or_else(|| working_directory(folder.parent()?, out));
    let header = &mut out.header;
    header.interactive = context.and_then(|it| it.get().is_non_interactive()).map(|it| !it);
    let Some(summary) = summary else { return Ok(()) };
    if summary.session_kind().as_deref() == Some("headless") {
        header.interactive = Some(false);
    }
    header.title = title(summary);
    header.created_at = summary.created_at();
    header.updated_at = summary.last_active_at().or(summary.updated_at());
    let project = summary.source_workspace_dir().or(summary.git_root_dir());
    header.project =
        project.map(|it| it.trim_end_matches(['/', '\\']).to_owned()).filter(|it| !it.is_empty());
    let remote = List::each(summary.git_remotes()).next();
    header.git = Git::known(summary.head_branch(), summary.head_commit(), remote);
    if let Some(parent) = summary.parent_session_id().filter(|_| !summary.is_subagent()) {
        header.forked_from = Some(Fork::of(&header.agent, &parent));
    }
    Ok(())
}

/// A group of sessions is named after it, unless that would be too long.
fn working_directory(group: &Path, out: &Sink<'_>) -> Option<String> {
    let name = percent_decode_str(file_name(group)).decode_utf8_lossy();
    if name.contains(['/', '\\']) {
        return Some(name.into());
    }
    let bytes = out.cx.content(&group.join(".cwd"))?;
    Some(String::from_utf8_lossy(&bytes).trim_end().to_owned())
}
