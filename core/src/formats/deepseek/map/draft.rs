//! A response that exists only as its stream: it failed, was stopped, or the log ends in it.

use super::calls;
use super::content::{self, Route};
use crate::container::json::{Document, List};
use crate::formats::deepseek::{Chunk, Delta, Reason};
use crate::model::{Message, MessageStatus, Part, RawJson, Tokens};
use std::collections::BTreeMap;

#[derive(Clone)]
pub(super) struct Draft {
    message: Message,
    blocks: BTreeMap<u64, Block>,
    keeps_text: bool,
    pub tokens: Option<Tokens>,
    /// No message will follow for this call.
    pub has_failed: bool,
}

#[derive(Clone)]
struct Block {
    kind: Kind,
    text: String,
}

#[derive(Clone)]
enum Kind {
    Text,
    Reasoning,
    Call { id: String, name: String },
}

impl Draft {
    pub(super) fn new(message: Message, keeps_text: bool) -> Self {
        Self { message, blocks: BTreeMap::new(), keeps_text, tokens: None, has_failed: false }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.has_failed || self.message.status.is_some()
    }

    pub(super) fn add(&mut self, chunk: Chunk<'_>) {
        let inner = if let Chunk::Timed(timed) = chunk { timed.chunk() } else { None };
        match inner.unwrap_or(chunk) {
            Chunk::Usage(it) => self.tokens = it.usage().map(content::tokens),
            Chunk::Finish(it) => self.end(it.reason()),
            Chunk::Boundary(_) | Chunk::Timed(_) => {}
            unknown @ Chunk::Unknown(_) => drop(unknown.note_unknown()),
            Chunk::Text(it) | Chunk::Reasoning(it) | Chunk::ToolCall(it) => {
                self.extend(inner.unwrap_or(chunk), it);
            }
        }
    }

    /// `chunk` tells what kind of block `delta` is of.
    pub(super) fn extend(&mut self, chunk: Chunk<'_>, delta: Delta<'_>) {
        if !self.keeps_text {
            return;
        }
        let kind = match chunk {
            Chunk::Reasoning(_) => Kind::Reasoning,
            Chunk::ToolCall(_) => Kind::Call { id: String::new(), name: String::new() },
            _ => Kind::Text,
        };
        let new = Block { kind, text: String::new() };
        let block = self.blocks.entry(delta.index().unwrap_or(0)).or_insert(new);
        block.text.extend(delta.text().or_else(|| delta.arguments_delta()));
        block.text.extend(List::each(delta.texts().or_else(|| delta.args())));
        if let Kind::Call { id, name } = &mut block.kind {
            for (known, stated) in [(id, delta.id()), (name, delta.name())] {
                known.extend(stated.filter(|_| known.is_empty()));
            }
        }
    }

    /// The first reason stands: that of the response, or else that of its turn.
    pub(super) fn end(&mut self, reason: Option<Reason<'_>>) {
        let Some(reason) = reason.filter(|_| self.message.status.is_none()) else { return };
        let status = match reason.kind().as_deref() {
            Some("error") => MessageStatus::Error,
            Some("aborted" | "interrupted" | "forked") => MessageStatus::Cancelled,
            _ => MessageStatus::Complete,
        };
        self.has_failed |= status == MessageStatus::Error;
        self.message.status = Some(status);
        let failure = reason.failure().or_else(|| reason.error());
        self.message.error = failure.and_then(|it| it.message()).map(String::from);
    }

    pub(super) fn finish(self, route: &Route, retried: bool) -> Message {
        let Self { mut message, blocks, tokens, .. } = self;
        let part = |Block { kind, text }| match kind {
            Kind::Text => Part::text(text),
            Kind::Reasoning => Part::reasoning(text),
            Kind::Call { id, name } => {
                Some(Part::ToolCall(calls::call(id, &name, arguments(&text))))
            }
        };
        blocks.into_values().for_each(|block| content::join(&mut message.parts, part(block)));
        let unended = if retried { MessageStatus::Error } else { MessageStatus::InProgress };
        message.status.get_or_insert(unended);
        message.superseded = retried;
        message.model.clone_from(&route.model);
        message.usage.extend(route.clone().bill(tokens));
        message
    }
}

fn arguments(text: &str) -> RawJson {
    Document::parse(text.into())
        .map_or_else(|_| RawJson::string(text), |it| it.root().to_raw_json())
}
