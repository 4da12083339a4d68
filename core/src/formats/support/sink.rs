//! Where a mapping puts what it finds. The rules that hold for every format are kept here:
//! unique ids, detail levels, counts, the usage total, fallbacks for title and times.

use super::chats::{ChatNo, Lane, MAIN};
use super::ids::Unique;
use super::journal::Notes;
use super::spare::Spare;
use super::{Consumer, Context, Diagnostics, Facts, MessageNo, Verdict, edits, kin};
use crate::container::json::Json;
use crate::container::{Hashes, Input, hash};
use crate::model::{
    Chat, ChatParent, Detail, Diagnostic, Event, Message, Part, Ref, Result, Role, Session,
    SourceFile, Timestamp, ToolCategory,
};
use std::sync::Arc;

/// One session being emitted.
pub(crate) struct Sink<'a> {
    pub cx: &'a Context,
    /// For the mapping to fill in, at any time.
    pub header: Session,
    pub spare: Spare,
    pub(super) consumer: &'a mut dyn Consumer,
    pub(super) verdict: Arc<Verdict>,
    pub(super) key: Arc<str>,
    pub(super) state: State,
    /// The main chat, until the session has started.
    pub(super) main: Option<Chat>,
    pub(super) edits: edits::Pending,
    /// While a followed log is read.
    pub(super) notes: Option<Box<Notes>>,
}

/// What the messages so far have left behind.
#[derive(Default)]
pub(super) struct State {
    /// By `ChatNo`. Empty until the session has started.
    pub lanes: Vec<Option<Lane>>,
    sources: Hashes,
    /// Of `CHATS`, `MESSAGES` and `CALLS`.
    pub names: [Unique; 3],
    pub origins: Facts<ChatNo>,
    pub spawns: Facts<ChatParent>,
    pub first_prompt: Option<String>,
    pub first_time: Option<Timestamp>,
    pub diagnostics: Diagnostics,
}

pub(super) const CHATS: usize = 0;
const MESSAGES: usize = 1;
const CALLS: usize = 2;

impl<'a> Sink<'a> {
    pub(super) fn new(
        cx: &'a Context,
        consumer: &'a mut dyn Consumer,
        header: Session,
        verdict: Arc<Verdict>,
    ) -> Self {
        Self {
            key: header.key.as_str().into(),
            cx,
            header,
            spare: Spare::default(),
            consumer,
            verdict,
            state: State::default(),
            main: None,
            edits: edits::Pending::default(),
            notes: None,
        }
    }

    /// Whether parts of this level are kept. A mapping need not decode the others.
    pub(crate) fn wants(&self, detail: Detail) -> bool {
        self.cx.detail >= detail
    }

    pub(crate) fn reference(&self, json: Json<'_>) -> Option<Ref> {
        self.wants(Detail::Text).then(|| json.reference())?
    }

    /// Makes room for about this many more tracked messages.
    pub(crate) fn reserve(&mut self, messages: usize) {
        self.state.names[MESSAGES].0.reserve(messages);
        self.state.origins.reserve(messages);
    }

    /// See [`Consumer::set_parallel`].
    pub(crate) fn set_parallel(&mut self, is_parallel: bool) -> Result<()> {
        self.consumer.set_parallel(is_parallel)
    }

    pub(crate) fn source(&mut self, input: &Input) {
        if let Some(path) = input.path() {
            let is_new = self.state.sources.insert(hash(path.as_os_str().as_encoded_bytes()));
            self.header
                .sources
                .extend(is_new.then(|| SourceFile { path: path.into(), size: input.size }));
        }
    }

    pub(crate) fn report(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.state.diagnostics.extend(diagnostics);
    }

    pub(crate) fn id_of(&self, MessageNo(chat, number): MessageNo) -> &str {
        self.state.lane(chat).map_or("", |lane| lane.tracked.get(number))
    }

    /// Emits a finished message, whose ids are still the vendor's.
    ///
    /// A mapping must emit the same messages at every detail level, and always include the text
    /// of prompts and the calls that `tools::is_kept` names.
    pub(crate) fn message(&mut self, chat: ChatNo, mut message: Message) -> Result<()> {
        message.id = self.state.names[MESSAGES].claim(&message.id).unwrap_or(message.id);
        self.emit(chat, &mut message).map(drop)
    }

    /// `message`, for one that later records may name, supersede, or copy into another chat. Its id
    /// and origin stay in memory.
    pub(crate) fn tracked(&mut self, chat: ChatNo, mut message: Message) -> Result<MessageNo> {
        self.track(chat, &mut message)
    }

    /// `tracked` in place. What is left of the message is of no use.
    pub(crate) fn track(&mut self, chat: ChatNo, message: &mut Message) -> Result<MessageNo> {
        if let Some(unique) = self.state.names[MESSAGES].claim(&message.id) {
            message.id = unique;
        }
        self.start()?;
        let number = MessageNo(chat, self.lane_mut(chat).tracked.push(&message.id));
        if let Some(origin) = message.origin_key.as_ref().map(hash) {
            message.inherited |= self.state.origins.update(origin, || chat, |first| *first != chat);
        }
        if self.emit(chat, message)? {
            self.lane_mut(chat).tracked_prompts.push(number);
        }
        Ok(number)
    }

    /// True if the message counts as a prompt.
    fn emit(&mut self, chat: ChatNo, message: &mut Message) -> Result<bool> {
        self.start()?;
        self.lane_mut(chat).count += 1;
        let was_inherited = message.inherited;
        let copies = &self.verdict.inherited;
        message.inherited |= !copies.is_empty()
            && message.origin_key.as_ref().is_some_and(|key| copies.contains(&hash(key)));
        let superseded = &self.verdict.superseded;
        message.superseded |= !superseded.is_empty() && superseded.contains(&hash(&message.id));
        self.edits.settle(&mut message.parts, self.header.cwd.as_deref());
        self.rename_calls(chat, message);
        self.notes.iter_mut().for_each(|notes| notes.message(chat, message, was_inherited));
        let is_prompt = self.count(chat, message);
        if is_prompt {
            self.consumer.prompt(message);
        }
        message.reduce_to(self.cx.detail);
        if let Some(lane) = self.state.lane(chat) {
            self.consumer.message(&self.key, &lane.id, message)?;
        }
        Ok(is_prompt)
    }

    fn rename_calls(&mut self, chat: ChatNo, message: &mut Message) {
        let answer = |calls: &Unique, id: &mut String| {
            if id.is_empty() {
                id.push_str("call");
            }
            if let Some(latest) = calls.latest(id) {
                *id = latest;
            }
        };
        for part in &mut message.parts {
            match part {
                Part::ToolCall(call) => {
                    let vendors = hash(&call.id);
                    if call.id.is_empty() {
                        call.id.push_str("call");
                    }
                    if let Some(unique) = self.state.names[CALLS].claim(&call.id) {
                        call.native_id.get_or_insert(std::mem::replace(&mut call.id, unique));
                    }
                    if call.category == ToolCategory::Agent && !message.inherited {
                        let parent = ChatParent {
                            chat_id: self.state.lane(chat).map_or("", |it| &it.id).to_owned(),
                            message_id: Some(message.id.clone()),
                            tool_call_id: Some(call.id.clone()),
                            selection: None,
                        };
                        self.state.spawns.insert(vendors, parent);
                    }
                }
                Part::ToolResult(result) => answer(&self.state.names[CALLS], &mut result.call_id),
                Part::FileEdit(edit) => {
                    edit.call_id.iter_mut().for_each(|id| answer(&self.state.names[CALLS], id))
                }
                _ => {}
            }
        }
    }

    fn count(&mut self, chat: ChatNo, message: &Message) -> bool {
        self.header.updated_at = self.header.updated_at.max(message.timestamp);
        self.state.first_time = self.state.first_time.or(message.timestamp);
        let typed = message
            .parts
            .iter()
            .find_map(Part::as_text)
            .filter(|_| chat == MAIN && message.role == Role::User);
        if let Some(text) = typed {
            self.state.first_prompt.get_or_insert_with(|| title_from(text));
        }
        let is_prompt = typed.is_some() && message.is_live();
        self.header.counts.prompts = self.header.counts.prompts.wrapping_add(is_prompt.into());
        if !message.inherited {
            self.header.counts.messages += 1;
            for usage in &message.usage {
                *self.header.usage.get_or_insert_default() += &usage.tokens;
            }
        }
        is_prompt
    }

    /// Flags tracked messages of one chat.
    pub(crate) fn supersede(&mut self, chat: ChatNo, mut messages: Vec<MessageNo>) -> Result<()> {
        if messages.is_empty() {
            return Ok(());
        }
        messages.sort_unstable();
        messages.dedup();
        let Lane { id, tracked_prompts: prompts, .. } = self.lane_mut(chat);
        let first = prompts.partition_point(|prompt| Some(prompt) < messages.first());
        let undone = prompts.extract_if(first.., |prompt| messages.binary_search(prompt).is_ok());
        let (undone, id) = (undone.count() as u64, Arc::clone(id));
        // A followed log counts from nothing, and may undo the prompts of an earlier one.
        self.header.counts.prompts = self.header.counts.prompts.wrapping_sub(undone);
        let ids = messages.iter().map(|number| self.id_of(*number));
        let ids = ids.filter(|id| !self.verdict.superseded.contains(&hash(id)));
        let ids: Vec<_> = ids.map(str::to_owned).collect();
        if ids.is_empty() {
            return Ok(());
        }
        if let Some((_, passed)) = self.notes.as_mut().and_then(|it| it.lanes.get_mut(&chat)) {
            passed.superseded.extend(ids.iter().map(hash));
        }
        self.consumer.event(Event::Superseded { session: Arc::clone(&self.key), chat: id, ids })
    }

    pub(super) fn end(mut self) -> Result<()> {
        self.start()?;
        let Self { mut header, verdict, key: session, state, consumer, cx, .. } = self;
        header.title = header.title.filter(|title| !title.trim().is_empty()).or(state.first_prompt);
        header.cwd = header.cwd.filter(|cwd| !cwd.is_empty());
        let project = header.project.or_else(|| header.cwd.clone());
        header.project = project.filter(|folder| !cx.is_scratch(folder));
        if header.folders.is_empty() {
            header.folders.extend(header.cwd.clone());
        }
        header.created_at = header.created_at.or(state.first_time);
        header.updated_at = header.updated_at.max(header.created_at);
        kin::cut_circles(&mut header.chats);
        header.diagnostics = state.diagnostics.into_vec();
        let skipped =
            cx.skipped.take(header.diagnostics.iter().filter_map(|it| it.path.as_deref()));
        header.diagnostics.extend(skipped.iter().map(Diagnostic::aside));
        verdict.end(session, header, consumer)
    }
}

fn title_from(prompt: &str) -> String {
    let line = prompt.trim_start().lines().next().unwrap_or_default().trim_end();
    match line.char_indices().nth(120) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line.to_owned(),
    }
}
