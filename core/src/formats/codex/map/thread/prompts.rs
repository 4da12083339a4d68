//! Pairs user items with the events that say they were typed. Either can come first, or be absent.

use super::Thread;
use super::records::said_text;
use crate::container::json::{List, Str};
use crate::formats::codex::Said;
use crate::formats::codex::map::prompt::{self, Block, Evidence};
use crate::formats::openai_responses::{self as responses, Content};
use crate::formats::support::Sink;
use crate::model::{Attachment, Detail, Message, Part, Result, Role};

/// Twins lie a few lines apart, so more than this need not be held.
const MAX_WAITING: usize = 32;

/// The two records that tell of a typed prompt. A file can have both.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Witness {
    Event,
    CompletedItem,
}

/// The messages since the model last spoke.
#[derive(Clone, Default)]
pub(super) struct Prompts {
    waiting: Vec<Waiting>,
    /// They interrupt a run of tool calls.
    mid_turn: bool,
    /// The thread is known to store an event for each prompt.
    witnessed: bool,
}

/// With neither an item nor an event, a finished message that only keeps its place.
#[derive(Clone)]
struct Waiting {
    message: Message,
    item: Option<UserItem>,
    event: Option<(Witness, String)>,
}

#[derive(Clone)]
struct UserItem {
    blocks: Vec<Block>,
    has_image: bool,
}

impl UserItem {
    fn is_twin_of(&self, typed: &str) -> bool {
        if typed.trim().is_empty() {
            return self.has_image || self.blocks.iter().all(|block| block.injected().is_none());
        }
        self.blocks.iter().any(|block| block.says(typed))
    }
}

impl Prompts {
    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub(super) fn awaits_item(&self) -> bool {
        self.waiting.iter().any(|it| it.event.is_some() && it.item.is_none())
    }
}

impl Thread {
    pub(super) fn user_item(
        &mut self,
        source: responses::Message<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        self.reviewing = false;
        let content = source.content();
        let has_image = content.into_iter().flat_map(Content::blocks).any(|it| it.text().is_none());
        let item = UserItem { blocks: prompt::blocks(source), has_image };
        if self.cwd.is_none() {
            self.cwd = item.blocks.iter().find_map(Block::cwd).map(str::to_owned);
            out.header.cwd = out.header.cwd.take().or_else(|| self.cwd.clone());
        }
        let mut message = self.message(Role::User, source.id());
        if self.response.is_some()
            && let [marker] = &item.blocks[..]
            && marker.injected() == Some("turn_aborted")
        {
            // The event that follows it marks the response, which must still be held.
            marker.push_parts(Evidence::Against, &mut message.parts);
            return self.enqueue(message, out);
        }
        if out.wants(Detail::Full) {
            message.parts.extend(content.into_iter().flat_map(Content::attachments));
        }
        let is_twin = |it: &&mut Waiting| {
            it.item.is_none() && it.event.as_ref().is_some_and(|(_, typed)| item.is_twin_of(typed))
        };
        match self.prompts.waiting.iter_mut().find(is_twin) {
            Some(twin) => {
                // The id must not change when the item is appended.
                twin.message = Message { id: std::mem::take(&mut twin.message.id), ..message };
                twin.item = Some(item);
                Ok(())
            }
            None => self.wait(Waiting { message, item: Some(item), event: None }, out),
        }
    }

    pub(super) fn user_event(
        &mut self,
        said: Said<'_>,
        witness: Witness,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        self.prompts.witnessed = true;
        let typed = said_text(said);
        let is_twin = |it: &&mut Waiting| match (&it.event, &it.item) {
            (Some((other, text)), _) => *other != witness && *text == typed,
            (None, item) => item.as_ref().is_some_and(|item| item.is_twin_of(&typed)),
        };
        if let Some(twin) = self.prompts.waiting.iter_mut().rfind(is_twin) {
            twin.event.get_or_insert((witness, typed));
            return Ok(());
        }
        // Damage to one twin can make their words differ. The item's stand.
        if !self.reviewing
            && self.mirrors.is_none()
            && let Some(Waiting { item: Some(item), event: event @ None, .. }) =
                self.prompts.waiting.last_mut()
            && let Some(text) = item.blocks.iter().rev().find_map(Block::plain_text)
        {
            *event = Some((witness, text.to_owned()));
            return Ok(());
        }
        let mut message = self.message(Role::User, None);
        if self.reviewing {
            // The client words the reviewer's task.
            message.parts.extend(Part::context(typed, Some("review")));
            return self.wait(Waiting { message, item: None, event: None }, out);
        }
        let image = |path: Str<'_>| Attachment { uri: Some(path.into()), ..Attachment::default() };
        message.parts.extend(List::each(said.local_images()).map(image).map(Part::Attachment));
        self.wait(Waiting { message, item: None, event: Some((witness, typed)) }, out)
    }

    pub(super) fn wait_behind_prompts(
        &mut self,
        message: Message,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        self.wait(Waiting { message, item: None, event: None }, out)
    }

    fn wait(&mut self, waiting: Waiting, out: &mut Sink<'_>) -> Result<()> {
        if self.prompts.is_empty() {
            self.prompts.mid_turn = self.response.as_ref().is_some_and(|response| {
                response.followers.last().is_some_and(|last| last.role == Role::Tool)
            });
            self.end_turn(out)?;
        } else if self.prompts.waiting.len() == MAX_WAITING {
            self.flush_prompts(out)?;
        }
        self.prompts.waiting.push(waiting);
        Ok(())
    }

    pub(super) fn flush_prompts(&mut self, out: &mut Sink<'_>) -> Result<()> {
        let Prompts { waiting, mid_turn, witnessed } = &mut self.prompts;
        // A lone item that starts a turn is taken as typed: damage may have cost it its event.
        // Not in TRAE, whose own notices look the same.
        let is_doubtful = *mid_turn || self.mirrors.is_some();
        let needs_event =
            (*witnessed && is_doubtful) || waiting.iter().any(|it| it.event.is_some());
        for waiting in std::mem::take(waiting) {
            let (message, starts_turn) = waiting.finish(needs_event);
            if starts_turn && !message.superseded {
                self.turns.push(self.standing.len());
            }
            self.emit(message, out)?;
        }
        Ok(())
    }
}

impl Waiting {
    /// The message, and whether a rollback counts it as a turn.
    fn finish(self, needs_event: bool) -> (Message, bool) {
        let Self { mut message, item, event } = self;
        let typed = event.as_ref().map(|(_, typed)| typed.as_str());
        let item = item.unwrap_or_else(|| UserItem {
            blocks: typed.map(Block::new).into_iter().collect(),
            has_image: typed.is_some_and(str::is_empty),
        });
        let evidence = match typed {
            Some(typed) => Evidence::Typed(typed),
            None if needs_event => Evidence::Against,
            None => Evidence::None,
        };
        let rest = std::mem::take(&mut message.parts);
        item.blocks.iter().for_each(|block| block.push_parts(evidence, &mut message.parts));
        message.parts.extend(rest);
        let starts_turn = item.has_image || message.parts.iter().any(|it| it.as_text().is_some());
        (message, starts_turn)
    }
}
