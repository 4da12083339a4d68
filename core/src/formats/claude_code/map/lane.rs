//! The messages of one chat that cannot be emitted yet.

use super::transcript::snapshots::{self, Ids};
use super::tree::NodeNo;
use crate::container::HashedMap;
use crate::formats::support::{ChatNo, MessageNo, Sink};
use crate::model::{Message, Part, Result, Usage};

#[derive(Clone)]
pub(super) struct Lane {
    pub chat: ChatNo,
    pub last: Option<NodeNo>,
    /// What the first held message waits for. The others wait behind it, to keep their order.
    pub waiting: Option<Waiting>,
    /// The client has said that the next command is not meant for the model.
    pub after_caveat: bool,
    /// Of the waiting response, if it comes in snapshots.
    pub ids: Option<Ids>,
    /// The hash of the usage on its last line, as written.
    pub usage: Option<u64>,
    held: Vec<Held>,
    /// The messages by the line that began them, in order.
    pub emitted: Vec<(NodeNo, MessageNo)>,
    /// The counts already emitted for each response.
    counted: HashedMap<[Option<u64>; 5]>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Waiting {
    /// More lines of the response whose id has this hash.
    Response(Option<u64>),
    /// Whether this slash command starts a turn, or is the client's own business.
    Command(Command),
    /// The summary that follows a compaction boundary.
    Summary,
}

#[derive(Clone, PartialEq)]
pub(super) struct Command {
    typed: String,
    after_caveat: bool,
    /// The client has shown its output. Only a response can still make it a turn.
    printed: bool,
}

#[derive(Clone)]
pub(super) struct Held {
    pub node: NodeNo,
    pub parent: Option<NodeNo>,
    pub message: Message,
}

impl Lane {
    pub(super) fn new(chat: ChatNo) -> Self {
        Self {
            chat,
            last: None,
            waiting: None,
            after_caveat: false,
            ids: None,
            usage: None,
            held: Vec::new(),
            emitted: Vec::new(),
            counted: HashedMap::default(),
        }
    }

    /// The message that waits.
    pub(super) fn first(&mut self) -> Option<&mut Held> {
        self.held.first_mut()
    }

    pub(super) fn response(&mut self) -> Option<&mut Message> {
        let open = matches!(self.waiting, Some(Waiting::Response(_)));
        self.first().filter(|_| open).map(|held| &mut held.message)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, mut held: Held, out: &mut Sink<'_>) -> Result<()> {
        if self.waiting.is_some() {
            self.held.push(held);
            return Ok(());
        }
        self.emit(&mut held, out)
    }

    /// What a prompt waits for, if it is a slash command.
    pub(super) fn wait_for_command(&mut self, typed: Option<String>) -> Option<Waiting> {
        let after_caveat = std::mem::take(&mut self.after_caveat);
        Some(Waiting::Command(Command { typed: typed?, after_caveat, printed: false }))
    }

    /// Makes the waiting slash command a typed prompt. Otherwise it stays context.
    pub(super) fn command_starts_turn(&mut self) {
        if let Some(Waiting::Command(command)) = &self.waiting
            && let Some(Held { message, .. }) = self.held.first_mut()
        {
            message.parts.retain(|part| !is_command_wrapper(part));
            message.parts.extend(Part::text(command.typed.as_str()));
        }
    }

    /// What a command expands to follows it directly, and shows that it went to the model.
    pub(super) fn command_expanded(&mut self, out: &mut Sink<'_>) -> Result<()> {
        if matches!(self.waiting, Some(Waiting::Command(Command { printed: false, .. }))) {
            self.command_starts_turn();
            self.flush(out)?;
        }
        Ok(())
    }

    /// A command can print something and then ask the model, but not one behind a caveat.
    pub(super) fn command_printed(&mut self, out: &mut Sink<'_>) -> Result<()> {
        match &mut self.waiting {
            Some(Waiting::Command(command)) if !command.after_caveat => command.printed = true,
            _ => self.drop_command(out)?,
        }
        Ok(())
    }

    /// Leaves a waiting command as context, since whatever comes next has another cause.
    pub(super) fn drop_command(&mut self, out: &mut Sink<'_>) -> Result<()> {
        match self.waiting {
            Some(Waiting::Command(_)) => self.flush(out),
            _ => Ok(()),
        }
    }

    pub(super) fn flush(&mut self, out: &mut Sink<'_>) -> Result<()> {
        self.usage = None;
        let mut held = std::mem::take(&mut self.held);
        if let Some((_, first)) = self.ids.take().zip(held.first_mut()) {
            snapshots::settle(&mut first.message.parts);
        }
        if let Some(Waiting::Response(Some(id))) = self.waiting.take()
            && let Some(usage) = held.first_mut().and_then(|first| first.message.usage.first_mut())
        {
            self.count_once(id, usage);
        }
        held.iter_mut().try_for_each(|held| self.emit(held, out))?;
        held.clear();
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

    fn emit(
        &mut self,
        Held { node, parent, message }: &mut Held,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let parent = parent.and_then(|parent| self.begun_by(parent));
        let mut spare = std::mem::take(&mut out.spare);
        message.parent_id = parent.map(|number| spare.copy(out.id_of(number)));
        self.emitted.push((*node, out.track(self.chat, message)?));
        spare.reclaim(message);
        out.spare = spare;
        Ok(())
    }

    /// The last emitted message that this line began.
    fn begun_by(&self, line: NodeNo) -> Option<MessageNo> {
        let is_before = |(node, _): &(NodeNo, _)| *node <= line;
        let search = || self.emitted[..self.emitted.partition_point(is_before)].last();
        let (node, message) = self.emitted.last().filter(|it| is_before(it)).or_else(search)?;
        (*node == line).then_some(*message)
    }
}

fn is_command_wrapper(part: &Part) -> bool {
    matches!(part, Part::Context { label: Some(label), .. } if label.starts_with("command-"))
}
