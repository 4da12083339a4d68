//! Rollouts to messages. Items make the messages; events only add to them, or stand in for items
//! that a file lacks.

mod copied;
mod prompt;
mod response;
mod thread;
mod tools;
mod usage;

use super::layout::{self, Cut, Head};
use super::{DOCUMENT, Document, Envelope, ROLLOUT, Record, SessionMeta, titles};
use crate::container::Input;
use crate::container::json::{self, Fault, List, Outline, Shape, Str};
use crate::formats::openai_responses::Item;
use crate::formats::support::{MAIN, Place, Sink, Store, fallback_id, origin_key};
use crate::model::{Chat, Diagnostic, DiagnosticCode, Fork, Git, Result, Span};
use copied::Copied;
use std::borrow::Cow;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use thread::{Spot, Thread};

/// One file of a thread.
struct Rollout {
    place: Place,
    head: Arc<Head>,
}

impl Rollout {
    fn new(place: Place, out: &Sink<'_>) -> Self {
        Self { head: layout::head(&place, out.cx), place }
    }

    fn id(&self) -> &str {
        layout::rollout_id(self.place.path(), &self.head)
    }
}

pub(super) fn rollouts(
    first: &Place,
    input: &Input,
    others: &[PathBuf],
    store: &mut Store<'_>,
) -> Result<()> {
    let id = layout::head(first, store.cx)
        .session()
        .map_or_else(|| fallback_id(input), |id| Ok(id.to_owned()))?;
    store.session(ROLLOUT, &id, |out| {
        let mut threads: Vec<Vec<Rollout>> = Vec::new();
        for place in std::iter::once(first.clone()).chain(others.iter().cloned().map(Place::File)) {
            let rollout = Rollout::new(place, out);
            match threads.iter_mut().find(|files| files[0].head.thread == rollout.head.thread) {
                Some(files) => files.push(rollout),
                None => threads.push(vec![rollout]),
            }
        }
        let mut spawns = HashMap::new();
        for (index, files) in threads.iter().enumerate() {
            let outcome = thread(files, &mut spawns, out);
            if index == 0 { outcome? } else { out.tolerate(outcome).map(drop)? }
        }
        let Some((path, root)) =
            first.path().and_then(|path| Some((path, layout::store_root(path)?)))
        else {
            return Ok(());
        };
        out.header.archived = Some(layout::is_archived(path));
        if out.cx.companions {
            let titles = titles::of_store(root, out.cx);
            let own = out.header.title.take();
            out.header.title = titles
                .indexed
                .get(&id)
                .cloned()
                .or(own)
                .or_else(|| titles.stored.get(&id).cloned());
            out.report(titles.problems.iter().cloned());
        }
        Ok(())
    })
}

/// `spawns` has the id of the call that started each thread.
fn thread(
    files: &[Rollout],
    spawns: &mut HashMap<String, String>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let head = &files[0].head;
    let chat = match head.kind {
        None => MAIN,
        Some(kind) => {
            let mut chat = Chat::new(kind, head.thread.as_deref().unwrap_or("subagent"));
            let call = [&head.thread, &head.agent_path]
                .into_iter()
                .flatten()
                .find_map(|name| spawns.get(name));
            let mut parent = out.spawned_by(call.map(String::as_str));
            let mut chats = out.header.chats.iter().map(|chat| &chat.id);
            if let Some(id) = head.parent.as_ref().filter(|id| chats.any(|known| known == *id)) {
                parent.chat_id.clone_from(id);
            }
            (chat.parent, chat.agent_name, chat.title) =
                (Some(parent), head.agent_name.clone(), head.agent_path.clone());
            out.chat(chat)?
        }
    };
    let mut thread = Thread::new(chat, spawns);
    let foreign = foreign_bases(files, out);
    for (index, (rollout, cut)) in foreign.iter().rev().enumerate() {
        let outcome = file(rollout, index, Some(*cut), &mut thread, out);
        out.tolerate(outcome)?;
    }
    let borrowed = out.header.sources.len();
    for (index, rollout) in files.iter().enumerate() {
        file(rollout, foreign.len() + index, None, &mut thread, out)?;
    }
    if chat == MAIN {
        out.header.sources.rotate_left(borrowed);
    }

    // A revert starts a new file on a cut of an older one. What the newest file does not build on
    // is abandoned.
    let all: Vec<_> = foreign.iter().rev().map(|(rollout, _)| rollout).chain(files).collect();
    let mut cuts = vec![None; all.len()];
    let mut next = Some((all.len() - 1, Cut::default()));
    while let Some((index, cut)) = next.filter(|(index, _)| cuts[*index].is_none()) {
        cuts[index] = Some(cut);
        let base = all[index].head.base.as_ref();
        next = base
            .and_then(|(id, cut)| Some((all.iter().position(|rollout| rollout.id() == id)?, *cut)));
    }
    thread
        .finish(|spot| cuts[spot.file].is_some_and(|cut| cut.keeps(spot.ordinal, spot.offset)), out)
}

/// The files of other threads that this one's start lies in, nearest first.
fn foreign_bases(files: &[Rollout], out: &mut Sink<'_>) -> Vec<(Rollout, Cut)> {
    let mut bases: Vec<(Rollout, Cut)> = Vec::new();
    while let last = bases.last().map_or(&files[0], |(rollout, _)| rollout)
        && let Some((id, cut)) = last.head.base.clone()
        && !files
            .iter()
            .chain(bases.iter().map(|(rollout, _)| rollout))
            .any(|known| known.id() == id)
    {
        let Some(path) = last.place.path().and_then(|path| layout::find(&id, path, out.cx)) else {
            let message = "the start of this conversation is in a rollout that is not at hand";
            out.report([Diagnostic::new(DiagnosticCode::MissingSource, message)
                .at(last.place.path(), Some(0))]);
            break;
        };
        bases.push((Rollout::new(Place::File(path), out), cut));
    }
    bases
}

/// With a `cut`, the file is another thread's, and its lines up to there are inherited.
fn file(
    rollout: &Rollout,
    index: usize,
    cut: Option<Cut>,
    thread: &mut Thread<'_>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let input = out.cx.open(&rollout.place)?;
    let mut copied = Copied::default();
    let mut has_meta = false;
    thread.start_file(rollout.id(), out)?;
    out.records::<Record>(&input, |out, record, line| {
        let json = record.json();
        let (time, ordinal) = (Envelope::from(json).timestamp(), Envelope::from(json).ordinal());
        let spot = Spot { file: index, ordinal, offset: json.offset() };
        if cut.is_some_and(|cut| !cut.keeps(ordinal, spot.offset)) {
            return Ok(());
        }
        let meta = match record {
            Record::SessionMeta(line) => line.payload(),
            Record::Header(meta) => Some(meta),
            _ => None,
        };
        if let Some(meta) = meta.filter(|meta| {
            meta.id().is_none() || meta.id().as_deref() == rollout.head.thread.as_deref()
        }) {
            thread.meta(meta);
            if !std::mem::replace(&mut has_meta, true) {
                copied = Copied::new(meta, time, &rollout.place, out.cx);
                if cut.is_none() && (thread.chat == MAIN || out.header.cwd.is_none()) {
                    header(meta, thread.chat == MAIN, out);
                }
            }
            return Ok(());
        }
        let inherited = cut.is_some() || copied.includes(record, time, ordinal);
        if thread.chat == MAIN && !inherited {
            out.header.updated_at = out.header.updated_at.max(time);
        }
        thread.at(spot, line, time, inherited, out.reference(json), out)?;
        thread.record(record, out)
    })
}

fn header(meta: SessionMeta<'_>, main: bool, out: &mut Sink<'_>) {
    let header = &mut out.header;
    header.created_at = header.created_at.or(meta.timestamp());
    header.cwd = meta.cwd().map(Cow::into_owned);
    header.folders = List::each(meta.runtime_workspace_roots()).map(Cow::into_owned).collect();
    header.git = meta
        .git()
        .and_then(|git| Git::known(git.branch(), git.commit_hash(), git.repository_url()));
    header.client = meta.originator().map(Cow::into_owned);
    header.agent_version = meta.cli_version().map(Cow::into_owned);
    header.interactive = match meta.source().and_then(json::Json::as_str).as_deref() {
        Some("cli" | "vscode") => Some(true),
        Some("exec" | "mcp") => Some(false),
        _ => None,
    };
    if let Some(parent) = meta.forked_from_id().filter(|_| main) {
        header.forked_from =
            Some(Fork { key: Some(format!("{}:{parent}", header.agent)), message_id: None });
    }
}

/// The one document of the TypeScript CLI, which wrote short chats whole.
pub(super) fn document(input: &Input, store: &mut Store<'_>) -> Result<()> {
    const SHAPE: Shape = Shape::Object(&[("items", Shape::List)]);
    let parse = |outline: &Outline| json::Document::assemble(input, outline).ok();
    let (document, fault) = match json::Document::parse_at(input.read_all()?, &input.origin, 0) {
        Ok(document) => (Some(document), None),
        Err(fault) => {
            let outline = Outline::salvage(input, Span { start: 0, end: input.size }, &SHAPE)?;
            (outline.as_ref().and_then(parse), Some(fault))
        }
    };
    let root = document.as_ref().map(|document| Document::from(document.root()));
    let meta = root.and_then(Document::session);
    let id =
        meta.and_then(SessionMeta::id).map_or_else(|| fallback_id(input), |id| Ok(id.into()))?;
    store.session(DOCUMENT, &id, |out| {
        out.source(input);
        let place = |fault: Fault| if fault == Fault::Torn { input.size } else { 0 };
        out.report(fault.map(|fault| fault.diagnostic(true).at(input.path(), Some(place(fault)))));
        meta.into_iter().for_each(|meta| header(meta, true, out));
        let mut spawns = HashMap::new();
        let mut thread = Thread::new(MAIN, &mut spawns);
        thread.start_file(&id, out)?;
        let items: Vec<Item<'_>> = List::each(root.and_then(Document::items)).collect();
        for (index, item) in items.iter().enumerate() {
            // Early builds saved each state under a new id. A prompt has no id of its own, so its
            // copies are known by the reply that follows.
            let next =
                items[index..].iter().take(4).find_map(|item| item.json().peek::<Str<'_>>("id"));
            thread.at(
                Spot::default(),
                index as u64 + 1,
                None,
                false,
                out.reference(item.json()),
                out,
            )?;
            thread.origin =
                next.and_then(|id| origin_key(&id, None)).map(|id| format!("{id}#{index}"));
            thread.item(*item, out)?;
        }
        out.report(root.map(|root| root.json().take_notes()).unwrap_or_default());
        thread.finish(|_| true, out)
    })
}
