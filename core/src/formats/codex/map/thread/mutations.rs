//! TRAE, a fork of Codex, also stores items and completed items in `history_mutation` lines. Some
//! versions write both forms.

use super::Thread;
use super::records::said_text;
use crate::container::json::{List, Str};
use crate::container::{HashedMap, Hashes, hash};
use crate::formats::codex::{Event, Mutation, TurnItem};
use crate::formats::openai_responses::{Content, Item};
use crate::formats::support::Sink;
use crate::model::Result;

/// What the thread has said already, in one form or the other.
#[derive(Clone, Default)]
pub(in super::super) struct Mirrors {
    calls: Hashes,
    /// The ids of this turn's completed items.
    completed: Hashes,
    /// For this turn's words: how much more often the older form has had them than the newer.
    words: HashedMap<i64>,
}

impl Mirrors {
    fn repeats_words(&mut self, key: u64, is_newer: bool) -> bool {
        let (lead, step) = (self.words.entry(key).or_default(), if is_newer { -1 } else { 1 });
        *lead += step;
        *lead * step <= 0
    }

    pub(super) fn repeats_item(&mut self, item: Item<'_>, in_mutation: bool) -> bool {
        let (role, contents) = match item {
            Item::Call(_) | Item::WebSearch(_) | Item::Output(_) => {
                let kind = u64::from(matches!(item, Item::Output(_)));
                let id = item.json().peek::<Str<'_>>("call_id").filter(|id| !id.is_empty());
                return id.is_some_and(|id| !self.calls.insert(hash(&*id) ^ kind));
            }
            Item::Message(message) => (message.role(), [message.content(), None]),
            Item::Reasoning(reasoning) => (None, [reasoning.summary(), reasoning.content()]),
            _ => return false,
        };
        let texts = contents.into_iter().flatten().flat_map(Content::texts);
        let start = hash(&*role.unwrap_or_default());
        let key = texts.fold(start, |sum, text| sum.rotate_left(1) ^ hash(text.undecoded()));
        self.repeats_words(key, in_mutation)
    }

    pub(super) fn repeats_event(&mut self, event: Event<'_>) -> bool {
        match event {
            Event::TurnStarted(_) => {
                self.completed.clear();
                self.words.clear();
                false
            }
            Event::UserMessage(said) => self.repeats_words(hash(said_text(said)), false),
            Event::ItemCompleted(completed) => completed.item().is_some_and(|item| {
                let id = item.json().peek::<Str<'_>>("id").filter(|id| !id.is_empty());
                id.is_some_and(|id| !self.completed.insert(hash(&*id)))
                    || matches!(item, TurnItem::UserMessage(said)
                        if self.repeats_words(hash(said_text(said)), true))
            }),
            _ => false,
        }
    }
}

impl Thread {
    pub(in super::super) fn expect_mutations(&mut self, out: &mut Sink<'_>) -> &mut Mirrors {
        // TRAE also has Claude Code's tools.
        out.derive_edits();
        self.mirrors.get_or_insert_default()
    }

    pub(super) fn mutation(&mut self, mutation: Mutation<'_>, out: &mut Sink<'_>) -> Result<()> {
        match mutation.operation().as_deref() {
            None | Some("append") => {}
            Some("replace") => return Ok(()),
            Some(_) => {
                mutation.json().note_unknown("mutation", "operation");
                return Ok(());
            }
        }
        // A prompt must be confirmed before the model's items end its wait, and any other
        // completed item must find the item that it repeats.
        self.completions(mutation, true, out)?;
        for item in List::each(mutation.items()) {
            let is_display = matches!(item, Item::Unknown(_))
                && item.tag().is_some_and(|tag| tag == "trae_extra_info");
            if !is_display && !self.expect_mutations(out).repeats_item(item, true) {
                self.line.reference = out.reference(item.json());
                self.item(item, out)?;
            }
        }
        self.completions(mutation, false, out)
    }

    fn completions(&mut self, of: Mutation<'_>, prompts: bool, out: &mut Sink<'_>) -> Result<()> {
        for completed in List::each(of.display_completions()) {
            if matches!(completed.item(), Some(TurnItem::UserMessage(_))) == prompts {
                self.expect_mutations(out);
                self.line.reference = out.reference(completed.json());
                self.event(Event::ItemCompleted(completed), out)?;
            }
        }
        Ok(())
    }
}
