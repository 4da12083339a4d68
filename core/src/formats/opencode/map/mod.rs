//! From messages and parts to events, wherever they are stored.

mod draft;
mod entry;
mod head;
mod tool;
mod usage;

pub(crate) use draft::Draft;
pub(crate) use entry::KINDS;
pub(crate) use head::{Head, Link, families};

use crate::formats::support::{ChatNo, MAIN, Sink, origin_key};
use crate::model::{
    Chat, ChatParent, Message, MessageStatus, Part, Result, Role, Tokens, Usage, UsageScope,
};
use std::collections::HashMap;

/// Precedes the reply that holds a command which the person ran.
const BY_HAND: &str = "The following tool was executed by the user";

/// The call that started each subagent, by the id of its session.
pub(crate) type Spawns = HashMap<String, ChatParent>;

/// The chat of one of the vendor's sessions.
pub(crate) struct Transcript<'a> {
    pub head: Head,
    pub chat: ChatNo,
    /// Whether the messages that follow were taken back.
    is_undone: bool,
    spawns: &'a mut Spawns,
    /// As stored, and as far as the session's totals cover it.
    spent: Tokens,
    is_by_hand: bool,
    has_failed: bool,
}

impl<'a> Transcript<'a> {
    pub(crate) fn start(head: Head, spawns: &'a mut Spawns, out: &mut Sink<'_>) -> Result<Self> {
        let chat = match &head.parent {
            None => {
                head.describe(&mut out.header);
                MAIN
            }
            Some(parent) => {
                if out.header.cwd.is_none() {
                    head.locate(&mut out.header);
                }
                let chat_id = if out.has_chat(parent) { parent.clone() } else { "main".to_owned() };
                let above = ChatParent { chat_id, ..ChatParent::default() };
                out.chat(Chat {
                    title: head.title(),
                    agent_name: head.agent.clone(),
                    parent: spawns.remove(&head.id).or(Some(above)),
                    ..Chat::new(head.kind, &head.id)
                })?
            }
        };
        let spent = Tokens::default();
        Ok(Self {
            head,
            chat,
            is_undone: false,
            spawns,
            spent,
            is_by_hand: false,
            has_failed: false,
        })
    }

    /// Emits a message that has all its parts.
    pub(crate) fn emit(&mut self, mut draft: Draft, out: &mut Sink<'_>) -> Result<()> {
        let id = draft.message.id.clone();
        let undo = self.head.revert.as_ref().filter(|undo| undo.message == id);
        draft.message.superseded |= self.is_undone || undo.is_some_and(|undo| undo.is_whole);
        self.is_undone |= undo.is_some();
        draft.message.inherited |= self.head.has_copied(&draft.message);
        if draft.message.inherited && self.chat == MAIN {
            out.header.forked_from.get_or_insert_default().key.clone_from(&self.head.source);
        }
        self.note_place(&mut draft, out);
        self.charge(&mut draft, out);
        self.recast(&mut draft);
        let Draft { mut message, spawns, asks_for_summary, .. } = draft;
        if asks_for_summary && message.role == Role::User && message.text().is_empty() {
            return Ok(());
        }
        self.has_failed = message.error.is_some();
        message.origin_key = origin_key(&id, message.timestamp);
        message.native_id = Some(id);
        let is_own = !message.inherited;
        out.message(self.chat, message)?;
        for (child, call) in spawns.into_iter().filter(|_| is_own) {
            self.spawns.entry(child).or_insert_with(|| out.spawned_by(Some(&call)));
        }
        Ok(())
    }

    /// The oldest sessions leave their folder and their agent to their messages.
    fn note_place(&mut self, draft: &mut Draft, out: &mut Sink<'_>) {
        if out.header.cwd.is_none() && draft.cwd.is_some() {
            out.header.cwd = draft.cwd.take();
            out.header.project = out.header.project.take().or(draft.root.take());
        }
        if self.chat != MAIN {
            let name = &mut out.chat_mut(self.chat).agent_name;
            *name = name.take().or(draft.agent.take());
        }
    }

    fn charge(&mut self, draft: &mut Draft, out: &Sink<'_>) {
        let is_apart = usage::counts_reasoning_apart(&self.head, draft.message.timestamp, out.cx);
        for call in draft.take_calls() {
            if !(draft.message.inherited && self.head.is_linked_fork) {
                self.spent += &call.tokens;
            }
            let usage = draft.usage(call.unified(is_apart));
            draft.message.usage.push(usage);
        }
    }

    /// Some replies are the client's or the person's doing.
    fn recast(&mut self, draft: &mut Draft) {
        let message = &mut draft.message;
        let announces = |part: &Part| matches!(part, Part::Context { text, .. } if text == BY_HAND);
        let is_by_hand =
            std::mem::replace(&mut self.is_by_hand, message.parts.iter().any(announces));
        if draft.is_summary {
            let is_done = matches!(message.status, None | Some(MessageStatus::Complete));
            let summary = is_done.then(|| Part::compaction(Some(message.text())));
            (message.role, message.parts) = (Role::System, summary.into_iter().collect());
        } else if is_by_hand && message.role == Role::Assistant && message.usage.is_empty() {
            let shown = |part| match part {
                Part::ToolCall(call) => Part::context(call.input.as_str(), Some("shell")),
                Part::ToolResult(result) => Part::context(result.text, Some("shell-output")),
                _ => None,
            };
            message.parts = message.parts.drain(..).filter_map(shown).collect();
            (message.role, message.model, message.status) = (Role::User, None, None);
        }
    }

    /// Version 2 counts calls that leave no message, such as the one for the title, in its totals.
    pub(super) fn settle(self, out: &mut Sink<'_>) -> Result<()> {
        let Some(rest) = usage::excess(self.head.totals, &self.spent) else { return Ok(()) };
        let id = format!("{}-usage", self.head.id);
        let mut message = Message::new(Role::System, id, self.head.updated);
        message.usage.push(Usage::new(UsageScope::Run, rest));
        out.message(self.chat, message)
    }
}
