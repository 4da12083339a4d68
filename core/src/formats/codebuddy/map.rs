//! Lines to messages, in one pass. Only the response at hand is held.

use super::items::{result, said, usage};
use super::{Envelope, Record, layout, titles};
use crate::container::json::{Document, Str};
use crate::container::{Hashes, Input, hash};
use crate::formats::support::{
    ChatNo, Facts, MAIN, MessageNo, Positions, Resumable, Sink, origin_key, tools,
};
use crate::model::{
    Chat, ChatKind, Detail, Message, MessageStatus, Part, RawJson, Result, Role, ToolCategory,
};
use std::borrow::Cow;
use std::path::PathBuf;

pub(super) fn session(first: &Input, others: &[PathBuf], out: &mut Sink<'_>) -> Result<()> {
    out.derive_edits();
    let mut spawns = Spawns::default();
    Transcript::read(first, &mut spawns, out)?;
    for path in others {
        let input = out.cx.open_file(path);
        let outcome = input.and_then(|input| Transcript::read(&input, &mut spawns, out));
        out.tolerate(outcome)?;
    }
    first.path().into_iter().for_each(|path| titles::apply(path, out));
    Ok(())
}

/// What the client writes when it has nothing to make a title of.
fn is_placeholder(title: &str) -> bool {
    matches!(title, "" | "(No content)" | "/compact") || title.starts_with("<image_local_path>")
}

/// The calls that started subagents, by the hash of the prompt, which is their only link.
type Spawns = Facts<Vec<Spawn>>;

#[derive(Clone, PartialEq)]
struct Spawn {
    id: String,
    prompt: u64,
    title: Option<String>,
    agent_name: Option<String>,
}

#[derive(Clone, Default)]
struct Transcript {
    chat: Option<ChatNo>,
    subagent: Option<String>,
    spawns: Spawns,
    /// The response being put together, with the hash of its `messageId`.
    held: Option<(Message, Option<u64>)>,
    paid: Hashes,
    live: Vec<MessageNo>,
    /// By an item's id: where in `live` its message stands, and where the prompt that follows it.
    places: Positions,
    followers: Positions,
    last_prompt: Option<usize>,
    /// A notice has said that the next prompt replaces one, but not which.
    resending: bool,
    just_compacted: bool,
    title_rank: u8,
}

impl Resumable for Transcript {
    fn carries_over(&mut self, fresh: &Self) -> bool {
        self.spawns.carry_over(&fresh.spawns)
    }
}

impl Transcript {
    fn read(input: &Input, spawns: &mut Spawns, out: &mut Sink<'_>) -> Result<()> {
        let subagent = input.path().and_then(layout::agent_id).map(str::to_owned);
        let mut this =
            Self { chat: subagent.is_none().then_some(MAIN), subagent, ..Self::default() };
        this.spawns = std::mem::take(spawns).traced();
        let outcome = out
            .log::<Record, _>(input, (), &mut this, |this, out, it, no| this.record(it, no, out));
        *spawns = std::mem::take(&mut this.spawns);
        this.flush(out).and(outcome)
    }

    fn record(&mut self, record: Record<'_>, number: u64, out: &mut Sink<'_>) -> Result<()> {
        let line = Envelope::from(record.json());
        out.header.cwd = out.header.cwd.take().or_else(|| Some(line.cwd()?.into()));
        let (wants_text, mut parts) = (out.wants(Detail::Text), Vec::new());
        let role = match record {
            Record::Message(it) if it.role().is_some_and(|role| role == "assistant") => {
                let content = it.content().filter(|_| wants_text);
                parts.extend(content.and_then(|content| Part::text(content.join(""))));
                Role::Assistant
            }
            Record::Message(it) => said(it, self.just_compacted, &mut parts),
            Record::Reasoning(it) => {
                let contents = [it.raw_content(), it.content()].into_iter().flatten();
                let mut texts = contents.filter(|_| wants_text).map(|content| content.join("\n\n"));
                parts.extend(texts.find_map(Part::reasoning));
                Role::Assistant
            }
            Record::Call(it) => {
                let name = it.name().unwrap_or_default();
                let is_agent = tools::category(&name) == ToolCategory::Agent;
                if tools::is_kept(out.cx.detail, tools::category(&name), it.call_id().as_deref()) {
                    let input = it.arguments().map_or_else(RawJson::null, |it| it.to_arguments());
                    let call = tools::call(it.call_id().unwrap_or_default(), &name, input);
                    if let Some(spawn) =
                        is_agent.then(|| Spawn::of(&call.id, &call.input)).flatten()
                    {
                        self.spawns.update(spawn.prompt, Vec::new, |alike| alike.push(spawn));
                    }
                    parts.push(Part::ToolCall(call));
                }
                Role::Assistant
            }
            Record::CallResult(it) => {
                if out.wants(Detail::Full) {
                    result(it, &mut parts);
                }
                Role::Tool
            }
            Record::Summary(it) => {
                // This one only repeats the first prompt.
                let source =
                    line.provider_data().and_then(|it| it.json().peek::<Str<'_>>("source"));
                if source.is_some_and(|source| source == "initial-user-message") {
                    return Ok(());
                }
                parts.push(Part::compaction(it.summary().map(|text| text.get())));
                Role::System
            }
            Record::Title(it) => {
                let ranked = [(3, it.custom_title()), (2, it.ai_title()), (1, it.topic())];
                let found = ranked.into_iter().find_map(|(rank, title)| {
                    Some((rank, title.filter(|it| rank == 3 || !is_placeholder(it))?))
                });
                if let Some((rank, title)) = found
                    && rank >= self.title_rank
                    && self.subagent.is_none()
                {
                    (self.title_rank, out.header.title) = (rank, Some(title.into()));
                }
                return Ok(());
            }
            Record::Resend(it) => {
                self.flush(out)?;
                let from = self.place(it.edited_user_item_id()).or(self.after(line));
                self.resending = from.is_none();
                return self.undo(from, out);
            }
            Record::Bookkeeping(_) => return Ok(()),
            Record::Unknown(_) => {
                record.note_unknown();
                return Ok(());
            }
        };
        self.just_compacted = matches!(parts.first(), Some(Part::Compaction { .. }));
        if self.chat.is_none() {
            self.chat = Some(self.start(&parts, role, out)?);
        }
        self.add(role, parts, line, number, out)
    }

    fn start(&mut self, parts: &[Part], role: Role, out: &mut Sink<'_>) -> Result<ChatNo> {
        let task = parts.iter().find_map(Part::as_text).filter(|_| role == Role::User);
        let task = task.map(|text| hash(text.trim()));
        let oldest = |alike: &mut Vec<Spawn>| (!alike.is_empty()).then(|| alike.remove(0));
        let spawn = task.and_then(|task| self.spawns.update(task, Vec::new, oldest));
        let mut chat = Chat::new(ChatKind::Subagent, self.subagent.clone().unwrap_or_default());
        chat.parent = Some(out.spawned_by(spawn.as_ref().map(|spawn| &*spawn.id)));
        (chat.title, chat.agent_name) = spawn.map_or((None, None), |it| (it.title, it.agent_name));
        out.chat(chat)
    }

    fn add(
        &mut self,
        role: Role,
        parts: Vec<Part>,
        line: Envelope<'_>,
        number: u64,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let data = line.provider_data().filter(|_| role == Role::Assistant);
        let (response, usage) = (data.and_then(|it| it.message_id()), data.and_then(usage));
        let key = response.as_deref().map(hash);
        let goes_on = |(held, its): &(Message, Option<u64>)| match its.zip(key) {
            Some((its, key)) => its == key,
            None => role == Role::Assistant && (usage.is_none() || held.usage.is_empty()),
        };
        if !self.held.as_ref().is_some_and(goes_on) {
            self.flush(out)?;
        }
        if role == Role::User && parts.iter().any(|part| part.as_text().is_some()) {
            self.prompt(line, out)?;
        }
        let (id, time) = (line.id(), line.timestamp());
        if let Some(id) = &id {
            self.places.extend([(hash(&**id), self.live.len())]);
        }
        let (mut message, its) = self.held.take().unwrap_or_else(|| {
            let own = id.as_deref().map_or_else(|| format!("line-{number}"), str::to_owned);
            let origin_key = id.as_deref().and_then(|id| origin_key(id, time));
            let native_id = id.map(Cow::into_owned);
            (Message { origin_key, native_id, ..Message::new(role, own, time) }, None)
        });
        for part in parts {
            match (part, message.parts.last_mut().filter(|_| role == Role::Assistant)) {
                (Part::Text { text }, Some(Part::Text { text: before })) => before.push_str(&text),
                (part, _) => message.parts.push(part),
            }
        }
        message.refs.extend(out.reference(line.json()));
        if role != Role::Assistant {
            self.live.push(out.tracked(self.chat.unwrap_or(MAIN), message)?);
            return Ok(());
        }
        let model = || data.and_then(|it| it.model().or(it.request_model_name()));
        message.model = message.model.or_else(|| model().map(Cow::into_owned));
        message.usage = usage.map_or(message.usage, |usage| vec![usage]);
        message.status = match line.status().as_deref() {
            Some("completed") => Some(MessageStatus::Complete),
            Some("incomplete" | "cancelled") => Some(MessageStatus::Cancelled),
            Some("error" | "failed") => Some(MessageStatus::Error),
            Some("in_progress") => Some(MessageStatus::InProgress),
            _ => message.status,
        };
        self.held = Some((message, its.or(key)));
        Ok(())
    }

    fn flush(&mut self, out: &mut Sink<'_>) -> Result<()> {
        let Some((mut message, key)) = self.held.take() else { return Ok(()) };
        // A result can stand between two items of one response.
        if !message.usage.is_empty() && key.is_some_and(|key| !self.paid.insert(key)) {
            message.usage.clear();
        }
        message.usage.iter_mut().for_each(|usage| usage.model.clone_from(&message.model));
        self.live.push(out.tracked(self.chat.unwrap_or(MAIN), message)?);
        Ok(())
    }

    fn place(&self, id: Option<Str<'_>>) -> Option<usize> {
        self.places.get(hash(&*id?))
    }

    fn after(&self, line: Envelope<'_>) -> Option<usize> {
        self.place(line.parent_id()).map(|place| place + 1)
    }

    /// A prompt replaces an earlier one that has the same parent, or that a notice has withdrawn.
    fn prompt(&mut self, line: Envelope<'_>, out: &mut Sink<'_>) -> Result<()> {
        let parent = line.parent_id().map(|id| hash(&*id));
        let sibling = parent.and_then(|parent| self.followers.get(parent));
        let resent =
            std::mem::take(&mut self.resending).then(|| self.after(line).or(self.last_prompt));
        self.undo(sibling.or(resent.flatten()), out)?;
        self.last_prompt = Some(self.live.len());
        self.followers.extend(parent.zip(self.last_prompt));
        Ok(())
    }

    fn undo(&mut self, from: Option<usize>, out: &mut Sink<'_>) -> Result<()> {
        let Some(from) = from.filter(|from| *from < self.live.len()) else { return Ok(()) };
        self.places.rewind(from);
        self.followers.rewind(from);
        out.supersede(self.chat.unwrap_or(MAIN), self.live.split_off(from))
    }
}

impl Spawn {
    fn of(id: &str, input: &RawJson) -> Option<Self> {
        let input = Document::parse(input.as_str().into()).ok()?;
        let text = |key| input.root().peek::<Str<'_>>(key).map(Cow::into_owned);
        let (title, agent_name) = (text("description"), text("subagent_type"));
        Some(Self { id: id.to_owned(), prompt: hash(text("prompt")?.trim()), title, agent_name })
    }
}
