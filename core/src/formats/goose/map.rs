//! The messages of one chat, from rows or lines.

use super::blocks::{self, Tools};
use super::schema::{Block, Metadata, Session};
use super::usage::Account;
use crate::container::json::{Json, List, Str};
use crate::container::{hash, hash_json};
use crate::formats::support::{ChatNo, Resumable, Sink};
use crate::model::{ChatParent, Message, Part, Ref, Result, Role, Timestamp};

/// What a row and a line have in common.
pub(super) struct Stored<'a> {
    /// The object that has its `role`.
    pub json: Json<'a>,
    pub id: Option<Str<'a>>,
    /// Stands in for a missing id.
    pub position: String,
    pub time: Option<Timestamp>,
    pub content: Option<List<'a, Block<'a>>>,
    pub metadata: Option<Metadata<'a>>,
    pub reference: Option<Ref>,
}

/// A compaction adds a hidden summary, a hidden notice about it and, unless the person asked for
/// it, the last prompt again.
#[derive(Clone)]
pub(super) struct Mapper {
    pub chat: ChatNo,
    pub account: Account,
    tools: Tools,
    /// An older compaction's mark, which stands for it unless a summary follows.
    mark: Option<Message>,
    /// Hidden text in the person's place, which is a summary if the notice follows.
    hidden: Option<(Message, String)>,
    /// The hash of the last prompt.
    prompt: Option<u64>,
    may_repeat: bool,
    /// The model no longer sees the last prompt or reply.
    is_cut: bool,
    last: Option<Timestamp>,
}

impl Resumable for Mapper {}

impl Mapper {
    pub(super) fn new(chat: ChatNo) -> Self {
        let (account, tools) = Default::default();
        Self {
            chat,
            account,
            tools,
            mark: None,
            hidden: None,
            prompt: None,
            may_repeat: false,
            is_cut: false,
            last: None,
        }
    }

    pub(super) fn message(&mut self, stored: Stored<'_>, out: &mut Sink<'_>) -> Result<()> {
        let Stored { content, metadata, time, .. } = stored;
        let has = |test: fn(Block<'_>) -> bool| List::each(content).any(test);
        let is_user = match stored.json.get("role").and_then(Json::raw_str) {
            Some(b"user") => true,
            Some(b"assistant") => false,
            _ => {
                stored.json.note_unknown("role", "role");
                return Ok(());
            }
        };
        let has_tools = has(|it| matches!(it, Block::Request(_) | Block::Response(_)));
        let is_hidden = metadata.and_then(Metadata::user_visible) == Some(false) && !has_tools;
        let is_set = |flag: Option<Json<'_>>| flag.is_some_and(|it| it.as_bool() != Some(false));
        let is_injected =
            metadata.is_some_and(|it| is_set(it.turn_context()) || is_set(it.system_update()));
        let is_event = content.is_some_and(|it| !it.is_empty())
            && !has(|it| !matches!(it, Block::Notice(_) | Block::Action(_) | Block::Compacted(_)));
        let mut role = match is_user {
            true if has_tools => Role::Tool,
            _ if is_hidden || is_injected || is_event => Role::System,
            true => Role::User,
            false => Role::Assistant,
        };
        let text =
            if role == Role::User || is_hidden { blocks::text(content) } else { String::new() };
        if role == Role::User {
            let prompt = Some(hash(&text));
            if self.may_repeat && self.prompt == prompt {
                role = Role::System;
            }
            self.prompt = prompt;
        }
        self.may_repeat &= role == Role::System && !is_user;
        if matches!(role, Role::User | Role::Assistant) {
            self.is_cut = metadata.and_then(Metadata::agent_visible) == Some(false);
        }
        self.last = self.last.max(time);

        let id = stored.id.filter(|id| !id.is_empty()).map(String::from);
        let mut message = Message::new(role, id.clone().unwrap_or(stored.position), time);
        // A copied session keeps ids and times. Some providers' ids repeat by themselves.
        message.origin_key = id.as_ref().zip(time).zip(content).map(|((id, time), content)| {
            format!("{id}@{}#{:x}", time.as_millis(), hash_json(content.json()))
        });
        (message.native_id, message.refs) = (id, Vec::from_iter(stored.reference));
        self.paid(metadata, &mut message);
        for block in List::each(content) {
            self.tools.block(block, &mut message, out);
        }

        if is_hidden
            && !is_user
            && (self.is_cut || text.contains("summary"))
            && let Some((mut summary, words)) = self.hidden.take()
        {
            summary.parts = vec![Part::compaction(Some(words))];
            self.mark.iter_mut().for_each(|mark| mark.parts.clear());
            self.flush(out)?;
            out.message(self.chat, summary)?;
            (self.may_repeat, self.is_cut) = (!text.contains("user's request"), false);
        } else if is_hidden && is_user && !is_injected {
            if self.hidden.is_some() {
                self.flush(out)?;
            }
            // A prompt that had no answer yet is hidden from all, and its copy stands for it.
            if metadata.and_then(Metadata::agent_visible) == Some(false) {
                self.prompt.take_if(|prompt| *prompt == hash(&text));
            }
            self.hidden = Some((message, text));
            return Ok(());
        }
        self.flush(out)?;
        if has(|block| matches!(block, Block::Compacted(_))) {
            self.mark = Some(message);
            return Ok(());
        }
        out.message(self.chat, message)
    }

    fn paid(&mut self, metadata: Option<Metadata<'_>>, message: &mut Message) {
        let (inference, stored) =
            (metadata.and_then(Metadata::inference), metadata.and_then(Metadata::usage));
        let mut usage = stored.and_then(|stored| self.account.claim(stored));
        let model = inference.and_then(|it| it.resolved_model().or_else(|| it.requested_model()));
        let model = model.map(String::from).or_else(|| usage.as_ref()?.model.clone());
        let model = model.or_else(|| self.account.model.clone());
        if let Some(usage) = &mut usage {
            usage.model = usage.model.take().or_else(|| model.clone());
            usage.provider = inference.and_then(|it| it.provider()).map(Into::into);
        }
        message.model = model.filter(|_| message.role == Role::Assistant);
        message.duration_ms = stored.and_then(|it| it.elapsed_ms());
        message.usage.extend(usage);
    }

    fn flush(&mut self, out: &mut Sink<'_>) -> Result<()> {
        let mut held = self.mark.take().into_iter().chain(self.hidden.take().map(|it| it.0));
        held.try_for_each(|message| out.message(self.chat, message))
    }

    /// Gives the calls that started subagents, by the subagents' ids.
    pub(super) fn end(mut self, id: &str, out: &mut Sink<'_>) -> Result<Vec<(String, ChatParent)>> {
        self.flush(out)?;
        let rest = self.account.close(id, self.last);
        rest.into_iter().try_for_each(|message| out.message(self.chat, message))?;
        Ok(self.tools.spawns)
    }
}

pub(super) fn title(session: Session<'_>) -> Option<String> {
    let mut titles = [session.name(), session.description()].into_iter().flatten();
    titles.find(|title| !matches!(&**title, "" | "CLI Session" | "New Chat")).map(Into::into)
}

pub(super) fn header(session: Session<'_>, out: &mut Sink<'_>) {
    let (header, kind) = (&mut out.header, session.session_type());
    header.title = title(session);
    header.cwd = session.working_dir().map(Into::into);
    (header.created_at, header.updated_at) = (session.created_at(), session.updated_at());
    header.archived = session.archived_at().map(|_| true);
    let is_scheduled = kind.as_deref() == Some("scheduled") || session.schedule_id().is_some();
    header.interactive = is_scheduled.then_some(false);
    header.client =
        kind.filter(|it| matches!(&**it, "terminal" | "gateway" | "acp")).map(Into::into);
}
