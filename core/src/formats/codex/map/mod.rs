//! Rollouts to messages. Items make the messages; events only add to them, or stand in for items
//! that a file lacks.

mod chain;
mod copied;
mod document;
mod prompt;
mod thread;
mod tools;
mod usage;

pub(super) use document::document;

use super::layout::{self, Head};
use super::{Envelope, ROLLOUT, Record, SessionMeta, TRAE, titles};
use crate::container::json::{Json, List};
use crate::container::{Input, hash};
use crate::formats::support::{ChatNo, MAIN, Place, Resumable, Sink, Store, id_or_fallback};
use crate::model::{Chat, Fork, Git, Result};
use chain::Rollout;
use copied::Copied;
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use thread::{Line, Spawns, Thread};

pub(super) fn rollouts(
    first: &Place,
    input: &Input,
    others: &[PathBuf],
    store: &mut Store<'_>,
) -> Result<()> {
    let head = layout::head(first, store.cx);
    let id = id_or_fallback(head.session(), input)?;
    store.session(ROLLOUT, &id, |out| {
        let mut threads: Vec<Vec<Rollout>> = Vec::new();
        let mut places = HashMap::new();
        for place in std::iter::once(first.clone()).chain(others.iter().cloned().map(Place::File)) {
            let rollout = Rollout::new(place, out.cx);
            let place = *places.entry(rollout.head.thread.clone()).or_insert(threads.len());
            match threads.get_mut(place) {
                Some(files) => files.push(rollout),
                None => threads.push(vec![rollout]),
            }
        }
        let mut spawns = Spawns::default();
        for (index, files) in threads.into_iter().enumerate() {
            let outcome = thread(files, &mut spawns, out);
            if index == 0 { outcome? } else { out.tolerate(outcome).map(drop)? }
        }
        // A subagent can borrow from a file of the same session.
        let mut paths = HashSet::new();
        out.header.sources.retain(|source| paths.insert(source.path.clone()));
        if let Some(path) = first.path()
            && let Some(root) = layout::store_root(path)
        {
            out.header.archived = Some(layout::is_archived(path));
            titles::apply(root, out);
        }
        Ok(())
    })
}

fn thread(files: Vec<Rollout>, spawns: &mut Spawns, out: &mut Sink<'_>) -> Result<()> {
    let mut thread = Thread::new(chat(&files[0].head, spawns, out)?, std::mem::take(spawns));
    let outcome = chain(files, &mut thread, out);
    *spawns = thread.spawns;
    outcome
}

fn chain(files: Vec<Rollout>, thread: &mut Thread, out: &mut Sink<'_>) -> Result<()> {
    if out.cx.agent == TRAE {
        thread.expect_mutations(out);
    }
    let files = chain::resolve(files, out);
    let (borrowed, own) = files.split_at(files.partition_point(|file| file.borrowed.is_some()));
    for rollout in borrowed {
        let outcome = file(rollout, thread, out);
        out.tolerate(outcome)?;
    }
    let borrowed_sources = out.header.sources.len();
    for rollout in own {
        let outcome = file(rollout, thread, out);
        if own.len() == 1 { outcome? } else { out.tolerate(outcome).map(drop)? }
    }
    if thread.chat == MAIN {
        // The session's own file is listed first.
        out.header.sources.rotate_left(borrowed_sources);
        let named = own.iter().find_map(|file| file.head.forked_from.as_ref());
        let mut lenders = borrowed.iter().map(|file| &file.head.thread);
        let parent = named.or_else(|| lenders.rfind(|id| **id != own[0].head.thread)?.as_ref());
        out.header.forked_from = parent.map(|id| Fork::of(&out.header.agent, id));
    }
    Ok(())
}

fn chat(head: &Head, spawns: &Spawns, out: &mut Sink<'_>) -> Result<ChatNo> {
    let Some(kind) = head.kind else {
        return Ok(MAIN);
    };
    let call = head.thread.iter().chain(&head.agent_path).find_map(|name| spawns.get(hash(name)));
    let mut parent = out.spawned_by(call.map(String::as_str));
    if let Some(known) = head.parent.as_ref().filter(|id| out.has_chat(id)) {
        parent.chat_id.clone_from(known);
    }
    let mut chat = Chat::new(kind, head.thread.as_deref().unwrap_or("subagent"));
    chat.parent = Some(parent);
    chat.agent_name.clone_from(&head.agent_name);
    chat.title.clone_from(&head.agent_path);
    out.chat(chat)
}

/// What the lines of one file carry along.
#[derive(Clone)]
struct Reading {
    thread: Thread,
    copied: Copied,
    fills_header: bool,
}

impl Resumable for Reading {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.thread.spawns.carry_over(&fresh.thread.spawns)
    }
}

fn file(rollout: &Rollout, thread: &mut Thread, out: &mut Sink<'_>) -> Result<()> {
    let input = out.cx.open(&rollout.place)?;
    let is_borrowed = rollout.borrowed.is_some();
    thread.start_file(rollout.id());
    thread.spawns = std::mem::take(&mut thread.spawns).traced();
    let mut reading = Reading {
        copied: Copied::new(rollout, out.cx),
        fills_header: !is_borrowed && (thread.chat == MAIN || out.header.cwd.is_none()),
        thread: std::mem::replace(thread, Thread::new(MAIN, Spawns::default())),
    };
    // A later file may move the cuts, and an earlier one of the thread may still grow.
    let given = (rollout.borrowed, rollout.live, reading.fills_header, reading.thread.lines);
    let outcome =
        out.log::<Record, _>(&input, given, &mut reading, |reading, out, record, number| {
            let Reading { thread, copied, fills_header, .. } = reading;
            let json = record.json();
            let (time, ordinal) =
                (Envelope::from(json).timestamp(), Envelope::from(json).ordinal());
            if rollout.borrowed.is_some_and(|cut| !cut.keeps(ordinal, json.offset())) {
                return Ok(());
            }
            thread.lines += 1;
            if let Some(meta) = own_meta(record, &rollout.head) {
                thread.meta(meta);
                if std::mem::take(fills_header) {
                    header(meta, out);
                }
                return Ok(());
            }
            let inherited = is_borrowed || copied.includes(record, time, ordinal);
            let abandoned = !rollout.live.is_some_and(|cut| cut.keeps(ordinal, json.offset()));
            if thread.chat == MAIN && !inherited {
                out.header.updated_at = out.header.updated_at.max(time);
            }
            let reference = out.reference(json);
            thread.move_to(
                Line { number, time, inherited, abandoned, reference, origin: None },
                out,
            )?;
            thread.record(record, out)
        });
    *thread = reading.thread;
    // What was read before a failure is kept.
    outcome.and(thread.end_turn(out))
}

fn own_meta<'a>(record: Record<'a>, head: &Head) -> Option<SessionMeta<'a>> {
    let meta = match record {
        Record::SessionMeta(line) => line.payload()?,
        Record::Header(meta) => meta,
        _ => return None,
    };
    meta.id().is_none_or(|id| Some(&*id) == head.thread.as_deref()).then_some(meta)
}

fn header(meta: SessionMeta<'_>, out: &mut Sink<'_>) {
    let header = &mut out.header;
    header.created_at = header.created_at.or(meta.timestamp());
    header.cwd = meta.cwd().map(Cow::into_owned);
    header.folders = List::each(meta.runtime_workspace_roots()).map(Cow::into_owned).collect();
    header.git = meta
        .git()
        .and_then(|git| Git::known(git.branch(), git.commit_hash(), git.repository_url()));
    header.client = meta.originator().map(Cow::into_owned);
    header.agent_version = meta.cli_version().map(Cow::into_owned);
    header.interactive = match meta.source().and_then(Json::as_str).as_deref() {
        Some("cli" | "vscode") => Some(true),
        Some("exec" | "mcp") => Some(false),
        _ => None,
    };
}
