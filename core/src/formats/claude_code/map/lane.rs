//! The messages of one chat that cannot be emitted yet.

use super::tree::NodeNo;
use crate::container::HashedMap;
use crate::formats::support::{ChatNo, MessageNo, Sink};
use crate::model::{Message, Part, Result, Usage};

pub(super) struct Lane {
    pub chat: ChatNo,
    pub last: Option<NodeNo>,
    /// What the first held message waits for. The others wait behind it, to keep their order.
    pub waiting: Option<Waiting>,
    held: Vec<Held>,
    /// The messages by the line that began them, in order.
    pub emitted: Vec<(NodeNo, MessageNo)>,
    /// The counts already emitted for each response.
    counted: HashedMap<[Option<u64>; 5]>,
}

#[derive(PartialEq)]
pub(super) enum Waiting {
    /// More lines of the response whose id has this hash.
    Response(Option<u64>),
    /// Whether this slash command starts a turn, or is the client's own business.
    Command(String),
    /// The summary that follows a compaction boundary.
    Summary,
}

pub(super) struct Held {
    pub node: NodeNo,
    pub parent: Option<NodeNo>,
    pub message: Message,
}

impl Lane {
    pub(super) fn new(chat: ChatNo) -> Self {
        let (held, emitted) = (Vec::new(), Vec::new());
        Self { chat, last: None, waiting: None, held, emitted, counted: HashedMap::default() }
    }

    /// The message that waits.
    pub(super) fn first(&mut self) -> Option<&mut Held> {
        self.held.first_mut()
    }

    pub(super) fn response(&mut self) -> Option<&mut Message> {
        let open = matches!(self.waiting, Some(Waiting::Response(_)));
        self.first().filter(|_| open).map(|held| &mut held.message)
    }

    pub(super) fn push(&mut self, held: Held, out: &mut Sink<'_>) -> Result<()> {
        if self.waiting.is_some() {
            self.held.push(held);
            return Ok(());
        }
        self.emit(held, out)
    }

    /// Makes the waiting slash command a typed prompt. Otherwise it stays context.
    pub(super) fn command_starts_turn(&mut self) {
        if let Some(Waiting::Command(typed)) = &self.waiting
            && let Some(Held { message, .. }) = self.held.first_mut()
        {
            let is_wrapper = |part: &Part| matches!(part, Part::Context { label: Some(label), .. } if label.starts_with("command-"));
            message.parts.retain(|part| !is_wrapper(part));
            message.parts.extend(Part::text(typed.as_str()));
        }
    }

    pub(super) fn flush(&mut self, out: &mut Sink<'_>) -> Result<()> {
        let mut held = std::mem::take(&mut self.held);
        if let Some(Waiting::Response(Some(id))) = self.waiting.take()
            && let Some(usage) = held.first_mut().and_then(|first| first.message.usage.first_mut())
        {
            self.count_once(id, usage);
        }
        held.drain(..).try_for_each(|held| self.emit(held, out))?;
        self.held = held;
        Ok(())
    }

    /// A response can go on after something else came between. Then only its growth is new.
    fn count_once(&mut self, response: u64, usage: &mut Usage) {
        let counted = self.counted.entry(response).or_default();
        if counted.iter().any(Option::is_some) {
            (usage.cache_write_1h, usage.tokens.costs) = (None, Vec::new());
        }
        for (count, before) in usage.tokens.counts_mut().into_iter().zip(counted) {
            let growth = count.map(|count| count.saturating_sub(before.unwrap_or(0)));
            (*count, *before) = (growth, (*count).max(*before));
        }
    }

    fn emit(&mut self, Held { node, parent, mut message }: Held, out: &mut Sink<'_>) -> Result<()> {
        let at = parent
            .map(|parent| (parent, self.emitted.partition_point(|(node, _)| *node <= parent)));
        let above = at.and_then(|(parent, after)| {
            self.emitted[..after].last().filter(|(node, _)| *node == parent)
        });
        message.parent_id = above.map(|(_, number)| out.id_of(*number).to_owned());
        self.emitted.push((node, out.tracked(self.chat, message)?));
        Ok(())
    }
}
