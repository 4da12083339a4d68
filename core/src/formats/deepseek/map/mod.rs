//! Logs to chats.

mod calls;
mod content;
mod draft;
mod log;

use super::Record;
use super::layout::{self, Identity};
use crate::container::{Input, hash};
use crate::formats::support::{MAIN, Place, Sink};
use crate::model::{Chat, ChatKind, ChatParent, Result, Timestamp};
use log::Log;
use std::collections::HashMap;
use std::path::PathBuf;

/// A call that may have started a subagent.
#[derive(Clone)]
struct Spawn {
    prompt: Option<u64>,
    time: Option<Timestamp>,
    place: ChatParent,
}

/// The chats that have been read, by the id of their log: the chat's id and its spawns.
type Parents = HashMap<String, (String, Vec<Spawn>)>;

pub(super) fn session(
    first: &Input,
    identity: &Identity,
    others: &[PathBuf],
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut parents = Parents::new();
    chat(first, identity, &mut parents, out)?;
    for path in others {
        let place = Place::File(path.clone());
        let identity = layout::identify(&place, out.cx);
        let outcome = out.cx.open(&place).and_then(|it| chat(&it, &identity, &mut parents, out));
        out.tolerate(outcome)?;
    }
    Ok(())
}

fn chat(input: &Input, who: &Identity, parents: &mut Parents, out: &mut Sink<'_>) -> Result<()> {
    let kind = if who.is_side { ChatKind::Side } else { ChatKind::Subagent };
    let chat = if who.owner.is_some() { out.chat(Chat::new(kind, &who.id))? } else { MAIN };
    let input = &out.seamed(input);
    let copied = if who.is_seeded { log::last_seed_mark(input, out)? } else { 0 };
    let mut log = Log::new(input, chat, copied, out);
    out.log::<Record, _>(input, copied, &mut log, |log, out, record, number| {
        log.record(record, number, out)
    })?;
    log.flush(false, out)?;
    let Some(owner) = &who.owner else {
        out.header.title = log.title;
        parents.insert(who.id.clone(), ("main".to_owned(), log.calls.spawns));
        return Ok(());
    };
    // No record ties a subagent to its call. The task does, or else the time.
    let parent = parents.get(owner).map(|(chat_id, spawns)| {
        let fit =
            |it: &&Spawn| (it.prompt.is_some() && it.prompt == log.task, it.time <= who.created_at);
        let fitting = spawns.iter().filter(|it| !who.is_side && fit(it) != (false, false));
        let unknown = || ChatParent { chat_id: chat_id.clone(), ..ChatParent::default() };
        fitting.max_by_key(fit).map_or_else(unknown, |spawn| spawn.place.clone())
    });
    let parent = parent.unwrap_or_else(|| out.spawned_by(None));
    let chat = out.chat_mut(chat);
    (chat.parent, chat.title, chat.agent_name) =
        (Some(parent), log.label.or(log.title), log.preset);
    parents.insert(who.id.clone(), (chat.id.clone(), log.calls.spawns));
    Ok(())
}

fn task_key(prompt: &str) -> u64 {
    hash(prompt.trim())
}
