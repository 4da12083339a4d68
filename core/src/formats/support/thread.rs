//! Chats of stores that spread one response over several records.

use super::{ChatNo, Facts, MessageNo, Sink};
use crate::container::hash;
use crate::model::{Chat, Message, Part, Result};

/// The most messages that wait for a response to end.
const WAITING: usize = 256;

/// Holds a response until it ends, and behind it what was written meanwhile, such as results.
#[derive(Clone)]
pub(crate) struct Thread {
    pub chat: ChatNo,
    pub reply: Option<Message>,
    after: Vec<Message>,
    emitted: Vec<MessageNo>,
    spawns: Vec<(ChatNo, String)>,
}

impl Thread {
    pub(crate) fn new(chat: ChatNo) -> Self {
        Self { chat, reply: None, after: Vec::new(), emitted: Vec::new(), spawns: Vec::new() }
    }

    /// Adds a finished message, behind the open response if there is one.
    pub(crate) fn push(&mut self, out: &mut Sink<'_>, message: Message) -> Result<()> {
        self.after.push(message);
        if self.reply.is_none() || self.after.len() >= WAITING { self.flush(out) } else { Ok(()) }
    }

    /// Adds a part to the open response. Text or reasoning, which may be blank, continues a last
    /// part of its kind.
    pub(crate) fn append(&mut self, part: Part) {
        let Some(Message { parts, .. }) = &mut self.reply else { return };
        match (parts.last_mut(), part) {
            (Some(Part::Text { text }), Part::Text { text: more })
            | (Some(Part::Reasoning { text }), Part::Reasoning { text: more }) => *text += &more,
            (_, part) => parts.push(part),
        }
    }

    /// Notes that a call of this chat, held or just emitted, started `child`. The first one counts.
    pub(crate) fn spawned(&mut self, child: ChatNo, call_id: &str) {
        self.spawns.extend((child != self.chat).then(|| (child, call_id.to_owned())));
    }

    /// Ends the open response.
    pub(crate) fn flush(&mut self, out: &mut Sink<'_>) -> Result<()> {
        for mut message in self.reply.take().into_iter().chain(self.after.drain(..)) {
            message.parts.retain(|part| match part {
                Part::Text { text } | Part::Reasoning { text } => !text.trim_start().is_empty(),
                _ => true,
            });
            self.emitted.push(out.tracked(self.chat, message)?);
        }
        for (child, call_id) in self.spawns.drain(..) {
            let found = out.spawned_by(Some(&call_id));
            let parent = &mut out.chat_mut(child).parent;
            if found.tool_call_id.is_some()
                && parent.as_ref().is_none_or(|parent| parent.tool_call_id.is_none())
            {
                *parent = Some(found);
            }
        }
        Ok(())
    }

    /// How many messages come before the next one.
    pub(crate) fn position(&self) -> usize {
        self.emitted.len() + usize::from(self.reply.is_some()) + self.after.len()
    }

    /// Supersedes the messages from a `position` on.
    pub(crate) fn rewind(&mut self, out: &mut Sink<'_>, position: usize) -> Result<()> {
        self.flush(out)?;
        let undone = self.emitted.split_off(position.min(self.emitted.len()));
        out.supersede(self.chat, undone)
    }
}

/// The chats beside the main one, by the vendor's id.
#[derive(Clone, Default)]
pub(crate) struct Children(Facts<ChatNo>);

impl Children {
    /// For the state of the next log.
    pub(crate) fn traced(&self) -> Self {
        Self(self.0.clone().traced())
    }

    pub(crate) fn carry_over(&mut self, fresh: &Self) -> bool {
        self.0.carry_over(&fresh.0)
    }

    pub(crate) fn get(&self, id: &str) -> Option<ChatNo> {
        self.0.get(hash(id)).copied()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Starts a chat, under the main one unless it has a parent, if its id is new.
    pub(crate) fn start(&mut self, out: &mut Sink<'_>, mut chat: Chat) -> Result<ChatNo> {
        if let Some(known) = self.get(&chat.id) {
            return Ok(known);
        }
        chat.parent.get_or_insert_with(|| out.spawned_by(None));
        let (id, number) = (hash(&chat.id), out.chat(chat)?);
        self.0.insert(id, number);
        Ok(number)
    }
}
