//! Gathers the items of one model call, its usage and its ending into one message.

use super::Thread;
use super::records::said_text;
use crate::container::json::{Json, Str};
use crate::formats::codex::{Said, Turn};
use crate::formats::openai_responses::{self as responses, Content, Reasoning};
use crate::formats::support::Sink;
use crate::model::{Detail, Message, MessageStatus, Part, Result, Role, Usage};
use std::borrow::Cow;

#[derive(Clone, Copy)]
pub(super) enum Words {
    Text,
    Reasoning,
}

/// Usage can come before a call's items, after them, or after their outputs. So the message is
/// held until the next call begins.
#[derive(Clone)]
pub(super) struct Response {
    message: Message,
    /// Whether an item has gone in, and not only events.
    has_items: bool,
    /// Usage has followed the items.
    paid: bool,
    /// Tool outputs and notices.
    pub followers: Vec<Message>,
    /// By `Words`: what events said, which counts only if no item brings it.
    stand_ins: [Vec<Part>; 2],
}

impl Response {
    fn new(message: Message) -> Self {
        let (followers, stand_ins) = Default::default();
        Self { message, has_items: false, paid: false, followers, stand_ins }
    }

    fn is_open(&self) -> bool {
        !self.paid && self.followers.is_empty()
    }

    pub(super) fn into_messages(self) -> impl Iterator<Item = Message> {
        let Self { mut message, followers, stand_ins: [text, reasoning], .. } = self;
        message.parts.splice(..0, reasoning.into_iter().chain(text));
        std::iter::once(message).chain(followers)
    }
}

impl Thread {
    /// The open response, or a new one. An item brings its `id`; the first names the message.
    fn response(
        &mut self,
        is_item: bool,
        id: Option<Str<'_>>,
        out: &mut Sink<'_>,
    ) -> Result<&mut Response> {
        let mut response = match self.response.take_if(|response| response.is_open()) {
            Some(response) => response,
            None => {
                self.flush(out)?;
                let (model, usage) = (self.model.clone(), std::mem::take(&mut self.early_usage));
                Response::new(Message { model, usage, ..self.bare_message(Role::Assistant) })
            }
        };
        if is_item && !std::mem::replace(&mut response.has_items, true) {
            self.identify(&mut response.message, id);
        }
        response.message.refs.extend(self.line.reference.take());
        Ok(self.response.insert(response))
    }

    pub(super) fn answer_with(
        &mut self,
        id: Option<Str<'_>>,
        part: Part,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        self.response(true, id, out)?.message.parts.push(part);
        Ok(())
    }

    pub(super) fn reply(&mut self, item: responses::Message<'_>, out: &mut Sink<'_>) -> Result<()> {
        let content = item.content().filter(|_| out.wants(Detail::Text));
        let text = content.and_then(|content| Part::text(content.join("")));
        let parts = text.into_iter().chain(content.into_iter().flat_map(Content::attachments));
        self.words(Words::Text, item.id(), parts, out)
    }

    pub(super) fn reasoning(&mut self, item: Reasoning<'_>, out: &mut Sink<'_>) -> Result<()> {
        let [summary, content] = [item.summary(), item.content()]
            .map(|it| it.filter(|_| out.wants(Detail::Text)).map(|it| it.join("\n\n")));
        let content = content.filter(|content| Some(content) != summary.as_ref());
        let parts = summary.into_iter().chain(content).filter_map(Part::reasoning);
        self.words(Words::Reasoning, item.id(), parts, out)
    }

    fn words(
        &mut self,
        kind: Words,
        id: Option<Str<'_>>,
        parts: impl Iterator<Item = Part>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        self.stores[kind as usize] = true;
        let response = self.response(true, id, out)?;
        response.stand_ins[kind as usize].clear();
        response.message.parts.extend(parts);
        Ok(())
    }

    pub(super) fn stand_in(
        &mut self,
        kind: Words,
        said: Said<'_>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        if self.stores[kind as usize] || self.reviewing {
            return Ok(());
        }
        let part = match kind {
            Words::Text => Part::text(said_text(said)),
            Words::Reasoning => Part::reasoning(said_text(said)),
        };
        let parts = &mut self.response(false, None, out)?.stand_ins[kind as usize];
        // An event and a completed item can both tell of it.
        parts.extend(part.filter(|part| parts.last() != Some(part)));
        Ok(())
    }

    pub(super) fn awaits_usage(&self) -> bool {
        self.response.as_ref().is_some_and(|response| response.message.usage.is_empty())
    }

    pub(super) fn pay(&mut self, usage: Option<Usage>) {
        let Some(mut usage) = usage else { return };
        usage.model = usage.model.or_else(|| self.model.clone());
        usage.provider.clone_from(&self.provider);
        usage.service_tier.clone_from(&self.tier);
        match &mut self.response {
            Some(response) if response.message.usage.is_empty() => {
                response.message.usage.push(usage);
                response.paid = response.has_items;
            }
            _ => self.early_usage.push(usage),
        }
    }

    pub(super) fn turn_ended(
        &mut self,
        turn: Turn<'_>,
        status: MessageStatus,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        if let Some(Response { message, .. }) = &mut self.response {
            message.status.get_or_insert(status);
            message.duration_ms = turn.duration_ms();
        }
        if let Some(error) = turn.error() {
            let words = Json::as_str(error.get("message").unwrap_or(error));
            self.failed(MessageStatus::Error, words.map(Cow::into_owned), out)?;
        } else if status == MessageStatus::Cancelled {
            self.failed(status, None, out)?;
        }
        self.end_turn(out)
    }

    /// Marks the response at hand, or leaves a notice if the model had not begun.
    pub(super) fn failed(
        &mut self,
        status: MessageStatus,
        error: Option<String>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        if let Some(Response { message, .. }) = &mut self.response {
            message.status = Some(status);
            message.error = error.or(message.error.take());
            return Ok(());
        }
        let message = Message { status: Some(status), error, ..self.message(Role::System, None) };
        self.enqueue(message, out)
    }
}
