//! Each request repeats its conversation. Only what its chat has not yet shown is emitted.
//!
//! A response waits for the next request of its chat, whose history has the calls and reasoning
//! that JSON leaves out of it. Tools that were run wait with it.

mod history;
mod parts;

use super::entries::Stored;
use super::{Entries, Entry, OutputLine, Parsed, Request};
use crate::container::{HashedMap, Hashes, hash};
use crate::formats::support::{ChatNo, MAIN, MessageNo, Sink};
use crate::model::{
    Chat, ChatKind, ChatParent, Detail, Diagnostic, DiagnosticCode, Message, MessageStatus, Part,
    Result, Role, ToolCall, ToolCategory,
};
use history::Sent;
use std::collections::HashMap;

/// More tools than any one response calls.
const MAX_WAITING: usize = 256;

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

/// The output channel has a response's model, duration and end, and nothing that was said.
pub(super) fn output(
    lines: impl Iterator<Item = Result<OutputLine>>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut chats = HashMap::new();
    for line in lines {
        let line = line?;
        let (Some(id), Some(name), Some(status)) = (line.uri.id(), line.name, line.status) else {
            continue;
        };
        let (name, kind) = history::purpose(&name);
        let chat = match (kind.unwrap_or(ChatKind::Side), chats.get(name)) {
            (ChatKind::Main, _) => MAIN,
            (_, Some(chat)) => *chat,
            (kind, None) => {
                *chats.entry(name.to_owned()).or_insert(start_chat(kind, name, name, out)?)
            }
        };
        let mut message = Message::new(Role::Assistant, id, None);
        (message.model, message.duration_ms) =
            (line.resolved_model.or(line.model), line.duration_ms);
        (message.status, message.error) = match &*status {
            "success" => (Some(MessageStatus::Complete), None),
            "cancelled" => (Some(MessageStatus::Cancelled), None),
            _ => (Some(MessageStatus::Error), Some(status)),
        };
        out.message(chat, message)?;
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

fn calls(message: &Message) -> impl Iterator<Item = &ToolCall> {
    message.parts.iter().filter_map(|part| match part {
        Part::ToolCall(call) => Some(call),
        _ => None,
    })
}

/// The key that a response will have in a history.
fn key_of(response: &Message) -> u64 {
    let said = calls(response).next().map_or_else(|| response.text(), |call| call.id.clone());
    history::key(Role::Assistant, &said)
}

/// Adds to a response what it lacks of another account of it.
fn complete(response: &mut Message, parts: impl IntoIterator<Item = Part>) {
    let has_reasoning = response.parts.iter().any(|it| matches!(it, Part::Reasoning { .. }));
    let (has_text, mut reasonings) = (response.parts.iter().any(|it| it.as_text().is_some()), 0);
    for part in parts {
        match part {
            Part::Reasoning { .. } if !has_reasoning => {
                response.parts.insert(reasonings, part);
                reasonings += 1;
            }
            Part::Reasoning { .. } => {}
            Part::Text { .. } if has_text => {}
            Part::ToolCall(new) => {
                let old = response.parts.iter_mut().find_map(|part| match part {
                    Part::ToolCall(old) if old.id == new.id => Some(old),
                    _ => None,
                });
                match old {
                    Some(old) => old.native_id = old.native_id.take().or(new.native_id),
                    None => response.parts.push(Part::ToolCall(new)),
                }
            }
            part => response.parts.push(part),
        }
    }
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
        });
        Ok(self.threads.len() - 1)
    }

    fn side(&mut self, name: &str, out: &mut Sink<'_>) -> Result<usize> {
        let known = self.threads.iter().position(|it| it.kind == ChatKind::Side && it.name == name);
        known.map_or_else(|| self.start(ChatKind::Side, name, name, out), Ok)
    }

    /// The thread that a request goes on with.
    fn find(&self, kind: ChatKind, request: &Request, history: &[Sent<'_>]) -> Option<usize> {
        let is_summarised = history.iter().any(|sent| sent.summary().is_some());
        let last_prompt = history.iter().rposition(|sent| sent.typed.is_some());
        let fit = |thread: &Thread| {
            let held = thread.response.as_ref().map(key_of);
            let has =
                |sent: &Sent<'_>| thread.seen.contains_key(&sent.key) || held == Some(sent.key);
            // Two conversations may open alike, so a first prompt alone proves nothing.
            let telling = history.iter().enumerate().filter(|(at, sent)| match sent.message.role {
                Role::User => sent.typed.is_some() && *at + 1 < history.len() && has(sent),
                role => role != Role::System && has(sent),
            });
            let repeats = last_prompt.is_some_and(|at| has(&history[at]));
            let failed = thread
                .response
                .as_ref()
                .is_some_and(|it| it.status != Some(MessageStatus::Complete));
            let same_turn =
                thread.turn_id.is_some() && thread.turn_id == request.metadata.our_request_id;
            (
                same_turn && (repeats || kind == ChatKind::Main),
                telling.count(),
                (repeats && failed) || is_summarised || thread.seen.is_empty(),
            )
        };
        let threads = self.recent.iter().filter(|at| self.threads[**at].kind == kind);
        let fits = threads.map(|at| (fit(&self.threads[*at]), *at));
        fits.filter(|(fit, _)| *fit != (false, 0, false)).max_by_key(|(fit, _)| *fit).map(|it| it.1)
    }

    fn request(
        &mut self,
        request: &Request,
        label: Option<&str>,
        template: &Message,
        stored: &Stored,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let (kind, (name, _)) = (history::kind(request), history::purpose(&request.name));
        let history = history::read(request, label.filter(|_| kind != ChatKind::Side));
        let at = match (kind, self.find(kind, request, &history)) {
            (ChatKind::Side, _) => self.side(name, out)?,
            (_, Some(at)) => at,
            (_, None) => self.start(kind, &request.id, name, out)?,
        };
        self.recent.retain(|other| *other != at);
        self.recent.push(at);
        let (mut fresh, opening) = self.news(at, request, &history);
        let message = |index: usize, sent: &Sent<'_>| Message {
            id: format!("{}/{index}", request.id).trim_start_matches('/').to_owned(),
            role: sent.message.role,
            parts: parts::sent(sent, stored),
            ..template.clone()
        };

        // The last response comes first, with the results of its calls.
        let echo = self.threads[at].echo(&history, &fresh);
        let called = history.iter().zip(&fresh).filter(|(_, is_fresh)| **is_fresh);
        let called = called
            .flat_map(|(sent, _)| &sent.message.calls)
            .map(|it| parts::call(&it.id, "", None));
        let called: Hashes = called.map(|call| hash(call.id)).collect();
        self.settle(
            at,
            echo.map(|index| (history[index].key, message(index, &history[index]))),
            &called,
            out,
        )?;
        let results = echo.map_or(0..0, |index| {
            fresh[index] = false;
            let results =
                history[index + 1..].iter().take_while(|it| it.message.role == Role::Tool);
            index + 1..index + 1 + results.count()
        });
        let turn = &request.metadata.our_request_id;
        let goes_on = turn.is_some() && *turn == self.threads[at].turn_id;
        if let Some(index) = opening.filter(|_| kind == ChatKind::Main && !goes_on) {
            self.rewind(at, &history[..index], out)?;
        }
        let last_prompt = history.iter().rposition(|sent| sent.typed.is_some());
        for index in results.chain(0..history.len()) {
            if !std::mem::take(&mut fresh[index]) {
                continue;
            }
            let (sent, mut message) = (&history[index], message(index, &history[index]));
            *self.threads[at].seen.entry(sent.key).or_default() += 1;
            if sent.typed.is_some() {
                self.threads[at].turns.push((sent.key, Vec::new()));
            }
            if Some(index) == last_prompt && kind == ChatKind::Main {
                let turn = turn.as_ref().filter(|id| id.len() >= 16);
                message.origin_key = turn.map(|turn| format!("{turn}/{:x}", sent.key));
            }
            message.timestamp = request.metadata.start_time.filter(|_| Some(index) == opening);
            self.enrich(&mut message);
            self.emit(at, message, out)?;
        }
        let thread = &mut self.threads[at];
        thread.turn_id.clone_from(&request.metadata.our_request_id);
        thread.end = (history.len(), history.last().map_or(0, |sent| sent.key));
        thread.response =
            parts::response(request).map(|it| Message { refs: template.refs.clone(), ..it });
        Ok(())
    }

    /// Which messages have not been emitted, and the prompt if the request opens a turn.
    fn news(
        &self,
        at: usize,
        request: &Request,
        history: &[Sent<'_>],
    ) -> (Vec<bool>, Option<usize>) {
        let (thread, mut counts) = (&self.threads[at], HashedMap::<u32>::default());
        let is_elsewhere = |key| {
            let mut others = self.threads.iter().filter(|it| it.kind != ChatKind::Side);
            thread.kind == ChatKind::Side && others.any(|it| it.seen.contains_key(key))
        };
        let mut fresh: Vec<_> = (history.iter())
            .map(|sent| {
                let count = counts.entry(sent.key).or_default();
                *count += 1;
                thread.seen.get(&sent.key).is_none_or(|seen| *count > *seen)
                    && !is_elsewhere(&sent.key)
            })
            .collect();
        let is_asking = |sent: &&Sent<'_>| matches!(sent.message.role, Role::User | Role::System);
        let tail = history.len() - history.iter().rev().take_while(is_asking).count();
        let prompt = history.iter().rposition(|sent| sent.typed.is_some()).filter(|at| *at >= tail);
        // The same words in another turn are another prompt.
        let turn = &request.metadata.our_request_id;
        if let Some(prompt) = prompt.filter(|_| turn.is_some() && *turn != thread.turn_id) {
            fresh[prompt] |= !is_elsewhere(&history[prompt].key);
        }
        let opening = prompt.filter(|at| fresh[*at]);
        (fresh, opening)
    }

    /// Flags the last turns if the history before a new prompt has dropped them.
    fn rewind(&mut self, at: usize, history: &[Sent<'_>], out: &mut Sink<'_>) -> Result<()> {
        let thread = &mut self.threads[at];
        let kept: Vec<_> =
            history.iter().filter(|it| it.typed.is_some()).map(|it| it.key).collect();
        let is_start = thread.turns.iter().map(|(key, _)| key).take(kept.len()).eq(&kept);
        if !is_start || history.iter().any(|sent| sent.summary().is_some()) {
            return Ok(());
        }
        let dropped = thread.turns.drain(kept.len()..).flat_map(|(_, messages)| messages);
        out.supersede(thread.chat, dropped.collect())
    }

    /// Puts in what the entries of its tools add to a message from a history.
    fn enrich(&mut self, message: &mut Message) {
        let own = |ran: &&Ran| calls(message).any(|call| call.id == ran.call.id);
        let told = self.waiting.iter().filter(own);
        let told: Vec<_> = told.map(|it| (it.reasoning.clone(), it.call.clone())).collect();
        for (reasoning, call) in told {
            complete(message, reasoning.into_iter().chain([Part::ToolCall(call)]));
        }
        let Some(Part::ToolResult(result)) = message.parts.first() else { return };
        match self.waiting.iter().position(|ran| ran.call.id == result.call_id) {
            Some(at) => *message = self.waiting.remove(at).result,
            None => drop(self.answered.insert(hash(&result.call_id))),
        }
    }

    /// Emits the response that a thread holds, as its `echo` in a history completes it, and the
    /// results that no history brings. `called` has the calls that the history does bring.
    fn settle(
        &mut self,
        at: usize,
        echo: Option<(u64, Message)>,
        called: &Hashes,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let is_left = |ran: &mut Ran| ran.thread == at && !called.contains(&hash(&ran.call.id));
        let left: Vec<_> = self.waiting.extract_if(.., is_left).collect();
        let unasked = |ran: &Ran| Message {
            refs: ran.result.refs.clone(),
            ..Message::new(Role::Assistant, format!("{}/call", ran.result.id), None)
        };
        let Some(mut response) =
            self.threads[at].response.take().or_else(|| left.first().map(unasked))
        else {
            return Ok(());
        };
        let key = echo.map(|(key, echo)| {
            complete(&mut response, echo.parts);
            key
        });
        self.enrich(&mut response);
        let mut results = Vec::new();
        for Ran { call, reasoning, result, .. } in left {
            *self.threads[at].seen.entry(history::key(Role::Tool, &call.id)).or_default() += 1;
            complete(&mut response, reasoning.into_iter().chain([Part::ToolCall(call)]));
            results.push(result);
        }
        let key = key.unwrap_or_else(|| key_of(&response));
        *self.threads[at].seen.entry(key).or_default() += 1;
        [response].into_iter().chain(results).try_for_each(|message| self.emit(at, message, out))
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

impl Thread {
    /// Where a history repeats the response that is held.
    fn echo(&self, history: &[Sent<'_>], fresh: &[bool]) -> Option<usize> {
        let response = self.response.as_ref()?;
        let (text, call) = (response.text(), calls(response).next());
        let answered = response.status == Some(MessageStatus::Complete);
        let is_new = |at: &usize| {
            fresh.get(*at) == Some(&true) && history[*at].message.role == Role::Assistant
        };
        let (length, last) = self.end;
        let follows =
            |at: &usize| answered && history[..*at].last().is_some_and(|it| it.key == last);
        let is_alike = |at: &usize| match call {
            Some(call) => history[*at].key == history::key(Role::Assistant, &call.id),
            None => history[*at].text.trim() == text.trim() && (answered || !text.is_empty()),
        };
        let next = Some(length).filter(is_new).filter(follows);
        next.or_else(|| (0..history.len()).filter(is_new).find(is_alike))
    }
}
