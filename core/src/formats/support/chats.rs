//! The chats of the session that a sink emits.

use super::MessageNo;
use super::ids::IdList;
use super::journal::Notes;
use super::sink::{CHATS, Sink, State};
use crate::container::hash;
use crate::model::{Chat, ChatKind, ChatParent, Event, Result};
use std::sync::Arc;

/// Stands for a chat of the session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ChatNo(u32);

pub(crate) const MAIN: ChatNo = ChatNo(0);

fn main_chat() -> Chat {
    Chat::new(ChatKind::Main, "main")
}

/// What the messages of one chat have left behind.
#[derive(Clone, Default)]
pub(super) struct Lane {
    pub id: Arc<str>,
    /// Among the chats of the header.
    pub position: usize,
    pub count: usize,
    pub tracked: IdList,
    pub tracked_prompts: Vec<MessageNo>,
}

impl State {
    pub(super) fn lane(&self, ChatNo(number): ChatNo) -> Option<&Lane> {
        self.lanes.get(number as usize)?.as_ref()
    }
}

impl Lane {
    /// 0 until it has a message.
    pub(super) fn digest(&self) -> u64 {
        let counts = (self.count as u64) << 32 | self.tracked_prompts.len() as u64;
        counts.wrapping_mul(hash(&self.tracked.text) | 1)
    }
}

impl Sink<'_> {
    pub(super) fn start(&mut self) -> Result<()> {
        if self.state.lanes.is_empty() {
            let header = Box::new(self.header.clone());
            self.consumer.event(Event::SessionStart { session: Arc::clone(&self.key), header })?;
            let main = self.main.take().unwrap_or_else(main_chat);
            self.start_chat(main)?;
        }
        Ok(())
    }

    fn start_chat(&mut self, mut chat: Chat) -> Result<ChatNo> {
        chat.id = self.state.names[CHATS].claim(&chat.id).unwrap_or(chat.id);
        let kept = self.consumer.bookmarks().map(|it| it.chat_number(&self.key, &chat.id));
        let number = ChatNo(kept.unwrap_or(self.state.lanes.len() as u32));
        self.notes.iter_mut().for_each(|notes| notes.chats.push((number, None)));
        self.add_chat(number, chat.clone());
        let (session, id) = (Arc::clone(&self.key), chat.id.as_str().into());
        self.consumer.event(Event::ChatStart { session, chat: id, header: Box::new(chat) })?;
        Ok(number)
    }

    pub(super) fn add_chat(&mut self, ChatNo(number): ChatNo, chat: Chat) {
        let (id, position) = (chat.id.as_str().into(), self.header.chats.len());
        let lanes = &mut self.state.lanes;
        lanes.resize(lanes.len().max(number as usize + 1), None);
        lanes[number as usize] = Some(Lane { id, position, ..Lane::default() });
        self.header.chats.push(chat);
    }

    /// Of a chat that has started.
    pub(super) fn lane_mut(&mut self, chat: ChatNo) -> &mut Lane {
        let lane = self.state.lanes[chat.0 as usize].get_or_insert_default();
        if let Some(notes) = &mut self.notes {
            notes.lanes.entry(chat).or_insert_with(|| (lane.digest(), Default::default()));
        }
        lane
    }

    /// Starts a chat beside the main one.
    pub(crate) fn chat(&mut self, chat: Chat) -> Result<ChatNo> {
        self.start()?;
        self.start_chat(chat)
    }

    /// Whether a chat with this id has started.
    pub(crate) fn has_chat(&self, id: &str) -> bool {
        self.state.names[CHATS].is_taken(id)
    }

    /// The main chat or one that `chat` gave, for what is learnt later.
    pub(crate) fn chat_mut(&mut self, number: ChatNo) -> &mut Chat {
        if self.state.lanes.is_empty() {
            return self.main.get_or_insert_with(main_chat);
        }
        let chat = &mut self.header.chats[self.state.lane(number).map_or(0, |it| it.position)];
        if let Some(Notes { chats, .. }) = self.notes.as_deref_mut()
            && chats.iter().all(|(known, _)| *known != number)
        {
            chats.push((number, Some(chat.clone())));
        }
        chat
    }

    /// Where an emitted call of category `agent` stands, by the vendor's id. If it is not known,
    /// the main chat.
    pub(crate) fn spawned_by(&self, call_id: Option<&str>) -> ChatParent {
        let known = call_id.and_then(|id| self.state.spawns.get(hash(id)));
        known
            .cloned()
            .unwrap_or_else(|| ChatParent { chat_id: "main".to_owned(), ..ChatParent::default() })
    }
}
