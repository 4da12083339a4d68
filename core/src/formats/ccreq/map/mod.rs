//! Each request repeats its conversation. Only what its chat has not yet shown is emitted.
//!
//! A response waits for the next request of its chat, whose history has the calls and reasoning
//! that JSON leaves out of it. Tools that were run wait with it.

mod channel;
mod history;
mod parts;
mod request;
mod response;

pub(super) use channel::output;

use super::stored::Stored;
use super::{Entries, Entry, Parsed};
use crate::container::{HashedMap, Hashes, hash};
use crate::formats::support::{ChatNo, MAIN, MessageNo, Sink};
use crate::model::{
    Chat, ChatKind, ChatParent, Detail, Diagnostic, DiagnosticCode, Message, Part, Result, Role,
    ToolCall, ToolCategory,
};
use response::calls;
use std::collections::HashMap;

/// More tools than any one response calls.
const MAX_WAITING: usize = 256;

/// A request goes on with one of so many threads, since it is compared with each.
const MAX_RECENT: usize = 256;

/// Requests whose histories extend one another.
struct Thread {
    chat: ChatNo,
    kind: ChatKind,
    name: String,
    /// How often each key has been emitted.
    seen: HashedMap<u32>,
    /// The prompts that stand, each with the messages of its turn.
    turns: Vec<(u64, Vec<MessageNo>)>,
    turn_id: Option<String>,
    /// The length and last key of the last history.
    end: (usize, u64),
    response: Option<Message>,
    /// The key that the last response will have in a history.
    response_key: u64,
}

/// A tool that was run.
struct Ran {
    /// Whose it is, unless a history says otherwise.
    thread: usize,
    call: ToolCall,
    reasoning: Option<Part>,
    result: Message,
}

#[derive(Default)]
struct Mapper {
    /// Threads keep their positions; `recent` has them with the latest last.
    threads: Vec<Thread>,
    recent: Vec<usize>,
    /// The side threads by name, and the keys that all the others have emitted.
    sides: HashMap<String, usize>,
    shown: Hashes,
    waiting: Vec<Ran>,
    /// An export may hold an entry twice.
    entries: Hashes,
    /// The calls whose result came from a history, before their own entry.
    answered: Hashes,
    /// The calls that started subagents, by the key of the task.
    spawns: HashedMap<ChatParent>,
}

/// `first` has already been taken from `entries`.
pub(super) fn entries(
    first: Option<Parsed>,
    entries: &mut Entries,
    out: &mut Sink<'_>,
) -> Result<()> {
    out.derive_edits();
    let (mut mapper, mut next) = (Mapper::default(), first);
    while let Some(Parsed { entry, prompt, diagnostics }) = next {
        out.report(entries.take_diagnostics().into_iter().chain(diagnostics));
        mapper.entry(&entry, prompt.as_ref().map(|it| &*it.label), &entries.stored, out)?;
        next = entries.next().transpose()?;
    }
    out.report(entries.take_diagnostics());
    for at in 0..mapper.threads.len() {
        mapper.settle(at, None, &Hashes::default(), out)?;
        let thread = &mapper.threads[at];
        let spawn = thread.turns.first().and_then(|(task, _)| mapper.spawns.get(task));
        if let Some(spawn) = spawn.filter(|_| thread.kind == ChatKind::Subagent) {
            out.chat_mut(thread.chat).parent = Some(spawn.clone());
        }
    }
    Ok(())
}

fn start_chat(kind: ChatKind, id: &str, name: &str, out: &mut Sink<'_>) -> Result<ChatNo> {
    let mut chat = Chat::new(kind, id);
    match kind {
        ChatKind::Subagent => {
            chat.agent_name = Some(name.trim_start_matches("tool/").to_owned());
            chat.parent = Some(out.spawned_by(None));
        }
        ChatKind::Side => chat.title = Some(name.to_owned()),
        _ => {}
    }
    out.chat(chat)
}

impl Mapper {
    fn entry(
        &mut self,
        entry: &Entry,
        label: Option<&str>,
        stored: &Stored,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let time = match entry {
            Entry::Request(it) => it.metadata.start_time,
            Entry::ToolCall(it) => it.time,
            Entry::Note(it) => it.time,
            Entry::Element(_) => return Ok(()),
            Entry::Lost(_) => {
                let lost = Diagnostic::new(
                    DiagnosticCode::BadRecord,
                    "the editor could not export an entry",
                );
                let path = out.header.sources.first().map(|it| it.path.clone());
                out.report([lost.at(path.as_deref(), stored.json().map(|it| it.offset()))]);
                return Ok(());
            }
        };
        if time.is_some() && !self.entries.insert(hash(format!("{}{time:?}", entry.id()))) {
            return Ok(());
        }
        out.header.created_at = out.header.created_at.into_iter().chain(time).min();
        let refs: Vec<_> =
            out.wants(Detail::Text).then(|| stored.whole()).flatten().into_iter().collect();
        match entry {
            Entry::Request(request) => {
                let template = Message { refs, ..Message::new(Role::User, "", None) };
                self.request(request, label, &template, stored, out)
            }
            Entry::ToolCall(it) => {
                let call = parts::call(&it.id, &it.name, it.arguments.as_ref());
                if self.answered.remove(&hash(&call.id)) {
                    return Ok(());
                }
                // A subagent has ended by the time that its call is logged.
                let may_call = |at: &&usize| match self.threads[**at].kind {
                    ChatKind::Subagent => call.category != ToolCategory::Agent,
                    kind => kind != ChatKind::Side,
                };
                let has_called = |at: &&usize| {
                    self.threads[**at].response.iter().flat_map(calls).any(|it| it.id == call.id)
                };
                let recent = || self.recent.iter();
                let thread = match recent().rfind(has_called).or_else(|| recent().rfind(may_call)) {
                    Some(thread) => *thread,
                    None => self.start(ChatKind::Main, "", "", out)?,
                };
                let reasoning = it.thinking.as_ref().and_then(|it| Part::reasoning(&*it.text));
                let result = Message { refs, ..parts::ran(it, stored) };
                self.waiting.push(Ran { thread, call, reasoning, result });
                match self.waiting.len() > MAX_WAITING {
                    true => self.settle(self.waiting[0].thread, None, &Hashes::default(), out),
                    false => Ok(()),
                }
            }
            Entry::Note(note) => {
                let at = self.side(if note.name.is_empty() { "note" } else { &note.name }, out)?;
                let id = if note.id.is_empty() { "note" } else { &note.id };
                let parts = Part::context(&*note.content, Some(&self.threads[at].name));
                let parts = parts.into_iter().collect();
                self.emit(at, Message { parts, refs, ..Message::new(Role::System, id, time) }, out)
            }
            Entry::Element(_) | Entry::Lost(_) => Ok(()),
        }
    }

    fn start(&mut self, kind: ChatKind, id: &str, name: &str, out: &mut Sink<'_>) -> Result<usize> {
        let chat = match kind {
            ChatKind::Main if self.threads.iter().all(|it| it.chat != MAIN) => MAIN,
            ChatKind::Main => start_chat(ChatKind::Peer, id, name, out)?,
            _ => start_chat(kind, id, name, out)?,
        };
        let (name, seen, turns) = (name.to_owned(), HashedMap::default(), Vec::new());
        self.recent.drain(..self.recent.len().saturating_sub(MAX_RECENT));
        self.recent.push(self.threads.len());
        self.threads.push(Thread {
            chat,
            kind,
            name,
            seen,
            turns,
            turn_id: None,
            end: (0, 0),
            response: None,
            response_key: 0,
        });
        Ok(self.threads.len() - 1)
    }

    fn side(&mut self, name: &str, out: &mut Sink<'_>) -> Result<usize> {
        if let Some(known) = self.sides.get(name) {
            return Ok(*known);
        }
        let at = self.start(ChatKind::Side, name, name, out)?;
        self.sides.insert(name.to_owned(), at);
        Ok(at)
    }

    /// Counts a key as emitted by a thread.
    fn see(&mut self, at: usize, key: u64) {
        let thread = &mut self.threads[at];
        *thread.seen.entry(key).or_default() += 1;
        self.shown.extend((thread.kind != ChatKind::Side).then_some(key));
    }

    fn emit(&mut self, at: usize, message: Message, out: &mut Sink<'_>) -> Result<()> {
        let task = |call: &ToolCall| {
            let task = call.argument(&["prompt", "query"])?;
            Some((history::key(Role::User, &task), call.id.clone()))
        };
        let spawning = calls(&message).filter(|call| call.category == ToolCategory::Agent);
        let tasks: Vec<_> = spawning.filter_map(task).collect();
        let thread = &mut self.threads[at];
        let number = out.tracked(thread.chat, message)?;
        if let Some((_, messages)) = thread.turns.last_mut() {
            messages.push(number);
        }
        self.spawns.extend(tasks.into_iter().map(|(task, id)| (task, out.spawned_by(Some(&id)))));
        Ok(())
    }
}
