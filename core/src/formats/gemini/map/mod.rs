//! Files to chats.

mod chat;
mod log;

use super::layout::{Head, Shape};
use super::replay::{Kind, Replay, Slot};
use super::{CHECKPOINT, Conversation, DOCUMENT, Message, project};
use crate::container::Input;
use crate::container::json::List;
use crate::formats::gemini_parts::Content;
use crate::formats::support::{
    ChatNo, Facts, Listed, Loader, MAIN, Sink, Store, file_name, id_or_fallback, stem,
};
use crate::model::{Chat, ChatKind, ChatParent, Result, Timestamp};
use chat::Mapper;
use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;

/// What the files of a session share.
#[derive(Clone, Default)]
struct Shared {
    /// The ids of the main chat's messages, if it may lie in several files.
    seen: Option<Facts<()>>,
    spawns: Vec<Spawn>,
    project_hash: Option<String>,
}

/// A call that started a subagent.
#[derive(Clone)]
struct Spawn {
    parent: ChatParent,
    agent_id: Option<String>,
    agent_name: Option<String>,
    ended: Option<Timestamp>,
}

pub(super) fn session(
    format: &str,
    first: &Input,
    head: &Head,
    others: &[PathBuf],
    store: &mut Store<'_>,
) -> Result<()> {
    let mut id = head.session_id().map(str::to_owned);
    if id.is_none() && format == DOCUMENT {
        // A tool that sorts keys puts it after the messages.
        let listed = Listed::open(&first.without_progress(), &["messages"])?;
        id = Conversation::from(listed.head()).session_id().map(Cow::into_owned);
    }
    let id = id_or_fallback(id, first)?;
    store.session(format, &id, |out| {
        project::from_store(first, out)?;
        let seen = (!others.is_empty()).then(Facts::default);
        let mut shared = Shared { seen, ..Shared::default() };
        shared.file(first, head, head.is_subagent, out)?;
        for path in others {
            let outcome = out.cx.open_file(path).and_then(|input| {
                let head = Head::of(&input)?;
                let is_subagent = head.is_subagent || head.has_task || shared.awaits(&head, out);
                shared.file(&input, &head, is_subagent, out)
            });
            out.tolerate(outcome)?;
        }
        Ok(())
    })
}

impl Shared {
    /// Whether an unmarked file began while the main chat went on, and so does not continue it.
    fn awaits(&self, head: &Head, out: &Sink<'_>) -> bool {
        head.start > out.header.created_at && self.spawns.iter().any(|it| it.ended > head.start)
    }

    fn file(&mut self, input: &Input, head: &Head, aside: bool, out: &mut Sink<'_>) -> Result<()> {
        let (mut replay, is_log) = (Replay::default(), head.shape(input)? == Shape::Log);
        let slots = if is_log {
            let found = log::replay(input, aside, out)?;
            self.project_hash = self.project_hash.take().or(found.project_hash);
            replay = found.replay;
            replay.finish()
        } else {
            let listed = Listed::open(input, &["messages"])?;
            out.source(input);
            header(listed.head().into(), aside, &mut self.project_hash, out);
            out.report(listed.diagnostics());
            listed.spans("messages").iter().copied().map(Slot::at).collect()
        };
        let chat = if aside { self.subagent(input, head, out)? } else { MAIN };
        let seen = self.seen.take_if(|_| chat == MAIN).map(Facts::traced);
        let given = (aside, seen.is_some(), self.project_hash.clone());
        let own = Self { seen, spawns: Vec::new(), project_hash: self.project_hash.clone() };
        let mut mapper = Mapper::new(chat, own, replay);
        let (mut records, mut revisions) = (Loader::new(input), Loader::new(input));
        let mut map = |mapper: &mut Mapper, out: &mut Sink<'_>, range: Range<usize>| {
            for slot in slots[range].iter().filter(|slot| slot.kind != Kind::Copy) {
                out.record_at::<Message, _>(&mut records, slot.record, |out, message| {
                    mapper.message(message, *slot, &mut revisions, out)
                })?;
            }
            Ok(())
        };
        let steps = slots.iter().map(|it| (it.record, it.content, it.kind, it.superseded));
        let outcome = match is_log {
            true => out.steps(input, given, steps, &mut mapper, map),
            false => map(&mut mapper, out, 0..slots.len()),
        };
        self.seen = self.seen.take().or(mapper.shared.seen);
        self.spawns.append(&mut mapper.shared.spawns);
        outcome
    }

    /// Before calls named their subagent, it is that of the first call to end after its start.
    fn subagent(&mut self, input: &Input, head: &Head, out: &mut Sink<'_>) -> Result<ChatNo> {
        let own_id = head.own_id.as_deref().filter(|id| *id != out.header.id);
        let id = own_id.or(input.path().map(stem)).unwrap_or("subagent");
        let named = self.spawns.iter().position(|it| it.agent_id.as_deref() == Some(id));
        let timed = |it: &Spawn| it.agent_id.is_none() && it.ended >= head.start;
        let spawn = named.or_else(|| self.spawns.iter().position(timed));
        let (parent, agent_name) = match spawn.map(|at| self.spawns.remove(at)) {
            Some(spawn) => (spawn.parent, spawn.agent_name),
            None => (out.spawned_by(None), None),
        };
        out.chat(Chat { parent: Some(parent), agent_name, ..Chat::new(ChatKind::Subagent, id) })
    }
}

fn header(
    stored: Conversation<'_>,
    aside: bool,
    project_hash: &mut Option<String>,
    out: &mut Sink<'_>,
) {
    let header = &mut out.header;
    header.created_at = header.created_at.or(stored.start_time());
    header.updated_at = header.updated_at.max(stored.last_updated());
    *project_hash = project_hash.take().or_else(|| Some(stored.project_hash()?.into()));
    if !aside {
        header.title = stored.summary().map(Cow::into_owned).or(header.title.take());
    }
    if stored.directories().is_some() && (!aside || header.folders.is_empty()) {
        header.folders = List::each(stored.directories()).map(Cow::into_owned).collect();
    }
}

pub(super) fn checkpoint(input: &Input, way: &'static str, store: &mut Store<'_>) -> Result<()> {
    let listed = Listed::open(input, &[way])?;
    if listed.spans(way).is_empty() {
        return store.report(listed.diagnostics());
    }
    let name = input.path().and_then(|path| file_name(path).strip_suffix(".json"));
    let name = id_or_fallback(name, input)?;
    // A tag is unique only in its project.
    let project = input.path().and_then(super::layout::project_folder).map(file_name);
    let id = project.map_or_else(|| name.clone(), |project| format!("{project}-{name}"));
    store.session(CHECKPOINT, &id, |out| {
        project::from_store(input, out)?;
        let tag = name.strip_prefix("checkpoint-").map(percent_encoding::percent_decode_str);
        out.header.title = tag.map(|tag| tag.decode_utf8_lossy().into());
        let mut mapper = Mapper::new(MAIN, Shared::default(), Replay::default());
        out.elements::<Content>(&listed, way, |out, content, number| {
            mapper.saved(content, number, out)
        })
    })
}
