//! What each kind of record, item and event does to a thread.

use super::prompts::Witness;
use super::responses::Words;
use super::{Thread, update};
use crate::container::json::{List, Str, Text};
use crate::formats::codex::{Event, Record, Said, TurnItem};
use crate::formats::openai_responses::{self as responses, Content, Item};
use crate::formats::support::{MAIN, Sink};
use crate::model::{Detail, Message, MessageStatus, Part, Result, Role};

impl Thread {
    pub(in super::super) fn record(
        &mut self,
        record: Record<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        match record {
            Record::ResponseItem(line) => {
                if let Some(item) = line.payload()
                    && !self.mirrors.as_mut().is_some_and(|it| it.repeats_item(item, false))
                {
                    self.item(item, out)?;
                }
            }
            Record::Mutation(line) => line.payload().map_or(Ok(()), |it| self.mutation(it, out))?,
            Record::BareItem(item) => self.item(item, out)?,
            Record::Event(line) => line.payload().map_or(Ok(()), |event| self.event(event, out))?,
            Record::TurnContext(line) => self.settings(line.payload(), out),
            Record::UsageRecord(line) => {
                let usage = line.payload().and_then(|record| self.meter.record(record));
                self.pay(usage);
            }
            Record::Compacted(line) => {
                let summary = line.payload().and_then(|compacted| compacted.message());
                self.compaction(summary.filter(|_| out.wants(Detail::Full)), out)?;
            }
            Record::Unknown(_) | Record::HistoryEntry(_) => drop(record.note_unknown()),
            Record::SessionMeta(_)
            | Record::Header(_)
            | Record::State(_)
            | Record::Bookkeeping(_) => {}
        }
        Ok(())
    }

    pub(in super::super) fn item(&mut self, item: Item<'_>, out: &mut Sink<'_>) -> Result<()> {
        match item {
            Item::Message(message) => match message.role().as_deref() {
                Some("user") => self.user_item(message, out),
                Some("assistant") => self.reply(message, out),
                role => self.notice(context_parts(message, role, out), out),
            },
            Item::Reasoning(reasoning) => self.reasoning(reasoning, out),
            Item::Call(call) => self.call(call, true, out),
            Item::WebSearch(call) => self.call(call, false, out),
            Item::Output(output) => self.output(output, out),
            Item::Image(image) => self.answer_with(image.id(), responses::map::image(image), out),
            Item::AgentMessage(letter) => {
                self.flush(out)?;
                let parts = context_parts(letter, Some("agent_message"), out);
                let message = Message { parts, ..self.message(Role::User, letter.id()) };
                self.emit(message, out)
            }
            Item::Compaction(_) => self.compaction(None, out),
            Item::Bookkeeping(_) => Ok(()),
            Item::Unknown(json) => self.notice(vec![json.to_other(item.note_unknown())], out),
        }
    }

    pub(super) fn event(&mut self, event: Event<'_>, out: &mut Sink<'_>) -> Result<()> {
        if self.mirrors.as_mut().is_some_and(|mirrors| mirrors.repeats_event(event)) {
            return Ok(());
        }
        match event {
            Event::TurnStarted(_) => {
                self.meter.start_turn();
                if !self.prompts.awaits_item() {
                    self.end_turn(out)?;
                }
            }
            Event::TurnComplete(turn) => self.turn_ended(turn, MessageStatus::Complete, out)?,
            Event::TurnAborted(turn) => self.turn_ended(turn, MessageStatus::Cancelled, out)?,
            Event::Error(said) => self.failed(MessageStatus::Error, Some(said_text(said)), out)?,
            Event::UserMessage(said) => self.user_event(said, Witness::Event, out)?,
            Event::AgentMessage(said) => self.stand_in(Words::Text, said, out)?,
            Event::AgentReasoning(said) => self.stand_in(Words::Reasoning, said, out)?,
            Event::TokenCount(count) => {
                let usage = self.meter.event(count, self.awaits_usage());
                self.pay(usage);
            }
            Event::CommandEnd(end) | Event::PatchEnd(end) | Event::McpCallEnd(end) => {
                self.outcome(end, out)?
            }
            Event::Spawn(spawn) => self.spawn(spawn),
            Event::ReviewStarted(_) => self.reviewing = true,
            Event::ReviewEnded(_) => self.reviewing = false,
            Event::RolledBack(back) if !self.line.abandoned => {
                self.roll_back(back.num_turns().unwrap_or(0), out)?
            }
            Event::Named(name) if self.chat == MAIN && !self.line.inherited => {
                update(&mut out.header.title, name.thread_name())
            }
            Event::SettingsApplied(applied) => self.settings(applied.thread_settings(), out),
            Event::ItemCompleted(completed) => {
                completed.item().map_or(Ok(()), |item| self.completed(item, out))?
            }
            Event::Unknown(_) => drop(event.note_unknown()),
            Event::RolledBack(_) | Event::Named(_) | Event::Status(_) => {}
        }
        Ok(())
    }

    fn completed(&mut self, item: TurnItem<'_>, out: &mut Sink<'_>) -> Result<()> {
        match item {
            TurnItem::UserMessage(said) => self.user_event(said, Witness::CompletedItem, out)?,
            TurnItem::AgentMessage(said) => self.stand_in(Words::Text, said, out)?,
            TurnItem::Reasoning(said) => self.stand_in(Words::Reasoning, said, out)?,
            TurnItem::Command(end) | TurnItem::FileChange(end) | TurnItem::ToolCall(end) => {
                self.outcome(end, out)?
            }
            TurnItem::Spawn(spawn) => self.spawn(spawn),
            TurnItem::ReviewStarted(_) => self.reviewing = true,
            TurnItem::ReviewEnded(_) => self.reviewing = false,
            TurnItem::Unknown(_) => drop(item.note_unknown()),
            TurnItem::Status(_) => {}
        }
        Ok(())
    }

    /// Usage that no items have claimed is the compaction's own, and not the next response's.
    fn compaction(&mut self, summary: Option<Text<'_>>, out: &mut Sink<'_>) -> Result<()> {
        let mut message = self.message(Role::System, None);
        message.parts.push(Part::compaction(summary.map(Text::get)));
        message.usage = std::mem::take(&mut self.early_usage);
        self.enqueue(message, out)
    }
}

fn context_parts(item: responses::Message<'_>, label: Option<&str>, out: &Sink<'_>) -> Vec<Part> {
    let content = item.content().filter(|_| out.wants(Detail::Full));
    let texts = content.into_iter().flat_map(Content::texts);
    texts.filter_map(|text| Part::context(text.get(), label)).collect()
}

pub(super) fn said_text(said: Said<'_>) -> String {
    if let Some(text) = said.message().or_else(|| said.text()) {
        text.get().into()
    } else if let Some(content) = said.content() {
        content.join("")
    } else {
        let pieces = List::each(said.summary_text()).chain(List::each(said.raw_content()));
        pieces.map(Text::get).collect::<Vec<Str<'_>>>().join("\n\n")
    }
}
