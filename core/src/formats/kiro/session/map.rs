//! The lines of a session folder as messages. A response lasts until a tool answers.

use super::schema::{Answer, Call, Entry, File, Header, Payload, Record, Said, Subagent};
use crate::container::json::{List, Text};
use crate::container::{Hashes, Input, hash};
use crate::formats::kiro::{Content, SESSION, is_header, layout, map};
use crate::formats::support::{
    ChatNo, Children, MAIN, Positions, Resumable, Sink, Store, Thread, file_name, id_or_fallback,
    media, paths, stem,
};
use crate::model::{
    Attachment, Chat, ChatKind, Detail, Message, MessageStatus, Part, Result, Role, ToolCategory,
    ToolResult, ToolStatus,
};
use std::collections::HashMap;
use std::path::Path;

pub(in crate::formats::kiro) fn read(
    input: &Input,
    others: &[&Path],
    store: &mut Store<'_>,
) -> Result<()> {
    let folder = input.path().and_then(layout::folder).filter(|it| !file_name(it).is_empty());
    let id = id_or_fallback(folder.map(file_name), input)?;
    store.session(SESSION, &id, |out| {
        let model = folder.map(|folder| header(folder, out)).transpose()?.flatten();
        let orphan = input.path().filter(|path| folder.is_some() && path.parent() != folder);
        let (mut logged, mut logs) = (Children::default(), Vec::new());
        for path in orphan.iter().chain(others) {
            logs.push((*path, logged.start(out, Chat::new(ChatKind::Subagent, stem(path)))?));
        }
        let log = |input: &Input, chat, out: &mut Sink<'_>| {
            let mut mapper = Mapper::new(chat, model.clone().filter(|_| chat == MAIN), &logged);
            let outcome =
                out.log::<Record, _>(input, (), &mut mapper, |mapper, out, it, number| {
                    mapper.record(out, it, number)
                });
            mapper.thread.flush(out).and(outcome)
        };
        if orphan.is_none() && !is_header(input) {
            log(input, MAIN, out)?;
        }
        for (path, chat) in logs {
            let outcome = out.cx.open_file(path).and_then(|it| log(&it, chat, out));
            out.tolerate(outcome)?;
        }
        Ok(())
    })
}

/// Fills in the session's header, and gives its model.
fn header(folder: &Path, out: &mut Sink<'_>) -> Result<Option<String>> {
    let Some(stored) = out.document::<Header>(&folder.join("session.json"))? else {
        return Ok(None);
    };
    let (it, header) = (stored.get(), &mut out.header);
    header.title = it.title().filter(|title| title != "New Session").map(Into::into);
    header.folders = List::each(it.workspace_paths()).map(|path| paths::from_uri(&path)).collect();
    header.cwd = header.folders.first().cloned();
    (header.created_at, header.updated_at) = (it.created_at(), it.last_modified_at());
    let model = it.model_id().map(Into::into);
    out.report(it.json().take_notes());
    Ok(model)
}

#[derive(Clone)]
struct Mapper {
    thread: Thread,
    model: Option<String>,
    is_answered: bool,
    /// Where the message of each record stands, for a revert.
    positions: Positions,
    /// The calls of this turn, which may be written again as their status changes.
    calls: Hashes,
    denied: Hashes,
    logged: Children,
    unlogged: Children,
    /// Only their prompt ties a subagent to its call, and either may come first.
    tasks: HashMap<u64, (Option<ChatNo>, Option<String>)>,
}

impl Resumable for Mapper {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.model == fresh.model && self.logged.carry_over(&fresh.logged)
    }
}

impl Mapper {
    fn new(chat: ChatNo, model: Option<String>, logged: &Children) -> Self {
        Self {
            thread: Thread::new(chat),
            model,
            is_answered: false,
            positions: Positions::default(),
            calls: Hashes::default(),
            denied: Hashes::default(),
            logged: logged.traced(),
            unlogged: Children::default(),
            tasks: HashMap::new(),
        }
    }

    fn record(&mut self, out: &mut Sink<'_>, record: Record<'_>, number: u64) -> Result<()> {
        let payload = match record {
            Record::Flat(it) if record.tag().is_some_and(|role| role == "user") => {
                Payload::User(it)
            }
            Record::Flat(it) => Payload::Assistant(it),
            Record::Entry(entry) => entry.payload().unwrap_or(Payload::State(entry.json())),
            Record::Unknown(json) => {
                record.note_unknown();
                Payload::State(json)
            }
        };
        let entry = Entry::from(record.json());
        let id = entry.id();
        let new = |out: &Sink<'_>, role| {
            map::message(out, role, (id.as_deref(), number), entry.timestamp(), entry.json())
        };
        let mut position = self.thread.position();
        let operation =
            if let Payload::Assistant(it) = payload { it.operation_type() } else { None };
        match payload {
            Payload::User(it) => {
                self.thread.flush(out)?;
                self.calls.clear();
                let mut message = new(out, Role::User);
                it.content().into_iter().for_each(|it| it.prompt(&mut message.parts));
                message.parts.extend(files(it.images()).chain(files(it.documents())));
                self.thread.push(out, message)?;
            }
            Payload::Assistant(it) if operation.as_deref() == Some("Summary") => {
                self.thread.flush(out)?;
                let parts = vec![Part::compaction(text(out, Detail::Full, it))];
                self.thread.push(out, Message { parts, ..new(out, Role::System) })?;
            }
            Payload::Assistant(it) => {
                position = self.open(out, new(out, Role::Assistant))?;
                match (text(out, Detail::Text, it), operation.as_deref()) {
                    // Three dots stand for reasoning that is kept from the client.
                    (Some(text), Some("Reasoning")) if text == "..." => {}
                    (Some(text), Some("Reasoning")) => self.thread.append(Part::Reasoning { text }),
                    (Some(text), _) => self.thread.append(Part::Text { text }),
                    (None, _) => {}
                }
            }
            Payload::Call(it) => {
                let key = hash(&*it.id().unwrap_or_default());
                self.denied.extend(it.status().filter(|it| it == "denied").map(|_| key));
                if self.calls.insert(key) {
                    position = self.open(out, new(out, Role::Assistant))?;
                    self.call(out, it);
                }
            }
            Payload::Result(it) => {
                self.is_answered = true;
                let parts = if out.wants(Detail::Full) { self.result(it) } else { Vec::new() };
                self.thread.push(out, Message { parts, ..new(out, Role::Tool) })?;
            }
            Payload::Usage(it) => {
                let usage = Vec::from_iter(map::credits(it.charges(), self.model.as_deref()));
                if let Some(reply) = &mut self.thread.reply {
                    reply.duration_ms = it.elapsed_ms();
                    reply.usage.extend(usage);
                    reply.refs.extend(out.reference(entry.json()));
                } else if !usage.is_empty() {
                    self.thread.push(out, Message { usage, ..new(out, Role::System) })?;
                }
            }
            Payload::TurnEnd(it) => {
                let status = match it.stop_reason().as_deref() {
                    Some("end_turn") => Some(MessageStatus::Complete),
                    Some("cancelled" | "aborted") => Some(MessageStatus::Cancelled),
                    Some("error" | "failed") => Some(MessageStatus::Error),
                    _ => None,
                };
                self.thread.reply.iter_mut().for_each(|reply| reply.status = status);
                self.thread.flush(out)?;
            }
            Payload::Note(it) => {
                let note = text(out, Detail::Full, it)
                    .and_then(|it| Part::context(it, Some("agent_note")));
                self.thread
                    .push(out, Message { parts: Vec::from_iter(note), ..new(out, Role::System) })?;
            }
            Payload::SubagentStart(it) => {
                self.subagent(out, it, it.prompt(), new(out, Role::User))?
            }
            Payload::SubagentEnd(it) => {
                self.subagent(out, it, it.response(), new(out, Role::Assistant))?
            }
            Payload::Tombstone(it) => {
                let from = it.from().and_then(|id| self.positions.get(hash(&*id)));
                if let Some(from) =
                    from.filter(|_| it.kind().is_some_and(|it| it == "checkpoint_revert"))
                {
                    self.thread.rewind(out, from)?;
                    self.positions.rewind(from);
                    position = from;
                }
            }
            Payload::State(_) => {}
            Payload::Unknown(_) => drop(payload.note_unknown()),
        }
        self.positions.extend(id.as_ref().map(|id| (hash(&**id), position)));
        Ok(())
    }

    /// Continues the open response, or opens `new`. Gives its position.
    fn open(&mut self, out: &mut Sink<'_>, mut new: Message) -> Result<usize> {
        if std::mem::take(&mut self.is_answered) {
            self.thread.flush(out)?;
        }
        match &mut self.thread.reply {
            Some(reply) => reply.refs.append(&mut new.refs),
            none => *none = Some(Message { model: self.model.clone(), ..new }),
        }
        Ok(self.thread.position().saturating_sub(1))
    }

    fn call(&mut self, out: &mut Sink<'_>, call: Call<'_>) {
        let [id, name] = [call.id(), call.name()].map(Option::unwrap_or_default);
        map::call(out, &id, &name, call.args()).into_iter().for_each(|it| self.thread.append(it));
        if map::category(&name) == ToolCategory::Agent {
            self.tie(call.args().and_then(|args| args.peek("prompt")), None, Some(id.into()));
        }
    }

    fn tie(&mut self, prompt: Option<Text<'_>>, chat: Option<ChatNo>, call: Option<String>) {
        let Some(key) = prompt.map(|prompt| hash(prompt.undecoded())) else { return };
        let (known_chat, known_call) = self.tasks.remove(&key).unwrap_or_default();
        match (chat.or(known_chat), call.or(known_call)) {
            (Some(chat), Some(call)) => self.thread.spawned(chat, &call),
            half => drop(self.tasks.insert(key, half)),
        }
    }

    fn result(&mut self, answer: Answer<'_>) -> Vec<Part> {
        let text = answer.content().map(Content::text).unwrap_or_default();
        let code = text.trim_end().rsplit_once("\nExit Code: ").and_then(|(_, it)| it.parse().ok());
        let id = answer.id().unwrap_or_default();
        let is_denied = self.denied.remove(&hash(&*id));
        let mut result = ToolResult::new(id, text, answer.success().map(|success| !success));
        result.duration_ms = answer.duration_ms();
        if is_denied || answer.status().is_some_and(|status| status == "denied") {
            result.status = Some(ToolStatus::Denied);
        }
        result.exited(code);
        [Part::ToolResult(result)].into_iter().chain(files(answer.images())).collect()
    }

    /// A subagent without a log still has its task and its answer.
    fn subagent(
        &mut self,
        out: &mut Sink<'_>,
        it: Subagent<'_>,
        text: Option<Text<'_>>,
        mut message: Message,
    ) -> Result<()> {
        let Some(id) = it.id() else { return Ok(()) };
        let chat = match self.logged.get(&id) {
            Some(chat) => chat,
            None => {
                let chat = self.unlogged.start(out, Chat::new(ChatKind::Subagent, id))?;
                message.parts.extend(text.and_then(|text| Part::text(text.get())));
                out.message(chat, message)?;
                chat
            }
        };
        let header = out.chat_mut(chat);
        header.agent_name = it.name().map(Into::into).or(header.agent_name.take());
        header.title = it.explanation().map(Into::into).or(header.title.take());
        self.tie(it.prompt(), Some(chat), None);
        Ok(())
    }
}

fn text(out: &Sink<'_>, detail: Detail, said: Said<'_>) -> Option<String> {
    said.content().filter(|_| out.wants(detail)).map(Content::text)
}

fn files<'a>(files: Option<List<'a, File<'a>>>) -> impl Iterator<Item = Part> {
    List::each(files).map(|file| {
        let stored = file.data().map(|data| media::from_base64(data, file.mime_type()));
        Part::Attachment(Attachment {
            name: file.name().map(Into::into),
            ..stored.unwrap_or_default()
        })
    })
}
