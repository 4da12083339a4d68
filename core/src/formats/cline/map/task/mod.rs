//! Walks the two files of a task side by side.
//!
//! Messages come from the model's file. The panel adds what was typed, times and usage, and stands
//! in for requests whose reply the model's file has lost.

mod rows;

use super::blocks::{may_delegate, parts, reasoning};
use super::panel::{Kind, Panel};
use super::shown;
use super::usage::{Counted, Model, Style};
use super::{Dialogue, Files, Spawns};
use crate::formats::Native;
use crate::formats::cline::index::Item;
use crate::formats::cline::{ApiMessage, HistoryItem, is_roo, mentions};
use crate::formats::support::{ChatNo, Loader, Sink};
use crate::model::{Detail, Message, MessageStatus, Part, Result, Role, Timestamp, UsageScope};
use std::collections::VecDeque;

pub(super) struct Task<'a> {
    chat: ChatNo,
    prefix: String,
    spawns: &'a mut Spawns,
    pub item: Item,
    pub models: Vec<(Option<Timestamp>, Model)>,
}

struct Walk<'a> {
    task: Task<'a>,
    panel: Panel,
    loader: Option<Loader<'a>>,
    style: Style,
    dialogue: Dialogue,
    /// The first request and the first row that have not been passed.
    request: usize,
    row: usize,
    /// The position and the request of each reply that is still to come.
    replies: VecDeque<(usize, Option<usize>)>,
    /// Prompts that have been passed in the panel, and wait for their place.
    typed: Vec<Message>,
    /// Reasoning that is stored as an item of its own, before its reply.
    thoughts: Vec<Part>,
    /// The last reply has no request, so that the panel would repeat what has been emitted.
    is_adrift: bool,
    /// How many of the panel's summaries the model's file no longer has.
    lost_summaries: usize,
    has_usage: bool,
}

impl<'a> Task<'a> {
    pub(super) fn new(chat: ChatNo, prefix: &str, spawns: &'a mut Spawns) -> Self {
        Self { chat, prefix: prefix.to_owned(), spawns, item: Item::default(), models: Vec::new() }
    }

    pub(super) fn read(self, files: &'a Files, out: &mut Sink<'_>) -> Result<()> {
        let panel = files.panel.as_ref().map(|it| Panel::survey(it, out)).transpose()?;
        let panel = panel.unwrap_or_default();
        let mut lost_summaries = panel.rows.iter().filter(|it| it.kind == Kind::Condense).count();
        let mut replies = Vec::new();
        if let Some(api) = &files.api {
            let mut loader = Loader::new(&api.input);
            for (position, span) in api.spans("").iter().enumerate() {
                let Ok(message) = loader.load(*span)?.map(ApiMessage::from) else { continue };
                if message.is_summary() == Some(true) {
                    lost_summaries = lost_summaries.saturating_sub(1);
                } else if is_reply(message) {
                    replies.push((position, message.ts()));
                }
            }
        }
        let style = match panel.requests.iter().any(|it| it.counted.excludes_cache()) {
            _ if !is_roo(out.cx) => Style::Cline,
            true => Style::Exclusive,
            false => Style::Roo,
        };
        let mut walk = Walk {
            task: self,
            replies: replies.iter().map(|it| it.0).zip(panel.pair(&replies)).collect(),
            panel,
            loader: files.panel.as_ref().map(|it| Loader::new(&it.input)),
            style,
            dialogue: Dialogue::default(),
            request: 0,
            row: 0,
            typed: Vec::new(),
            thoughts: Vec::new(),
            is_adrift: false,
            lost_summaries,
            has_usage: false,
        };
        if let Some(api) = &files.api {
            let mut loader = Loader::new(&api.input);
            for (position, span) in api.spans("").iter().enumerate() {
                out.record_at::<ApiMessage, _>(&mut loader, *span, |out, it| {
                    walk.record(it, position, out)
                })?;
            }
        }
        walk.end(out)
    }
}

fn is_reply(record: ApiMessage<'_>) -> bool {
    record.role().is_some_and(|role| role == "assistant")
        && record.is_truncation_marker() != Some(true)
}

impl Walk<'_> {
    fn record(
        &mut self,
        record: ApiMessage<'_>,
        position: usize,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let id = format!("{}{}", self.task.prefix, position + 1);
        let mut message = Message::new(Role::System, id, record.ts());
        message.native_id = record.id().map(Into::into);
        message.refs.extend(out.reference(record.json()));
        if record.is_summary() == Some(true) || record.is_truncation_marker() == Some(true) {
            // The turns that it replaced come first.
            let next = self.replies.front().and_then(|reply| reply.1);
            self.pass(next.unwrap_or(self.request), out)?;
            let parts = parts(record, out.cx.detail);
            let summary = parts.iter().find_map(Part::as_text);
            message
                .parts
                .push(Part::compaction(summary.filter(|_| record.is_summary() == Some(true))));
            return self.emit(message, out);
        }
        match record.role().as_deref() {
            Some("assistant") => {
                self.reply(record, Message { role: Role::Assistant, ..message }, out)
            }
            Some("user") => self.sent(record, message, out),
            _ if record.kind().is_some_and(|kind| kind == "reasoning") => {
                self.thoughts.extend(reasoning(record.json().into()));
                Ok(())
            }
            // An index of tasks, given as if it were one.
            None if HistoryItem::is_known(&record.json().into()) => Ok(()),
            _ => {
                record.json().note_unknown("message", "role");
                Ok(())
            }
        }
    }

    fn sent(
        &mut self,
        record: ApiMessage<'_>,
        mut message: Message,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        // Prompts lie inside results, so these are decoded at every level.
        let sent = self.dialogue.request(parts(record, Detail::Full), out);
        self.pass(self.request, out)?;
        let next = self.replies.front().map_or(Some(usize::MAX), |reply| reply.1);
        let request = self.panel.requests.get(self.request).filter(|_| next.is_some());
        message.timestamp = message.timestamp.or(request.and_then(|it| it.time));
        let ahead = self.rows_before(next.unwrap_or(self.request));
        let is_ahead = self.rows(ahead).any(|row| row.kind == Kind::Typed);
        // The panel has the words as they were typed; here mentions have been rewritten.
        let mut typed =
            if sent.typed.is_empty() { Vec::new() } else { std::mem::take(&mut self.typed) };
        if !typed.is_empty() {
            // The images are here too.
            let is_image = |part: &Part| matches!(part, Part::Attachment(it) if it.uri.is_none());
            typed.iter_mut().for_each(|it| it.parts.retain(|part| !is_image(part)));
        } else if self.is_adrift || !is_ahead {
            typed.extend(sent.typed.into_iter().map(|text| Message {
                id: format!("{}.typed", message.id),
                role: Role::User,
                parts: Part::text(text).into_iter().collect(),
                ..message.clone()
            }));
        }
        match typed.last_mut().filter(|_| !sent.has_results) {
            Some(last) => {
                last.parts.extend(sent.parts);
                message.refs.retain(|it| !last.refs.contains(it));
                last.refs.append(&mut message.refs);
            }
            None => {
                let role = if sent.has_results { Role::Tool } else { Role::User };
                self.emit(Message { role, parts: sent.parts, ..message }, out)?;
            }
        }
        typed.into_iter().try_for_each(|message| self.emit(message, out))
    }

    fn reply(
        &mut self,
        record: ApiMessage<'_>,
        mut message: Message,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let request = self.replies.pop_front().and_then(|reply| reply.1);
        if let Some(request) = request {
            self.pass(request, out)?;
        }
        self.flush(out)?;
        self.is_adrift = request.is_none();
        let detail = match out.cx.detail {
            Detail::Summary if may_delegate(record) => Detail::Text,
            detail => detail,
        };
        message.parts = std::mem::take(&mut self.thoughts);
        message.parts.extend(parts(record, detail));
        self.dialogue.reply(&mut message, out);
        let info = record.model_info().map(|it| Model::new(it.model_id(), it.provider_id()));
        if mentions(record.json(), &["[Response interrupted by user]\""]) {
            message.status = Some(MessageStatus::Cancelled);
        }
        let mut thoughts = Vec::new();
        if request.is_some() {
            self.account(&mut message, info.unwrap_or_default(), out)?;
            let rows: Vec<_> = self.rows(self.rows_before(self.request)).collect();
            for row in rows.iter().filter(|it| it.kind == Kind::Reasoning && detail >= Detail::Text)
            {
                thoughts
                    .extend(self.load(row.span, out, |_, row| shown::reasoning(row))?.flatten());
            }
        } else {
            let model = self.model(info.unwrap_or_default(), message.timestamp);
            message.model.clone_from(&model.id);
            let metrics = record.metrics().filter(|_| self.request >= self.panel.requests.len());
            let usage =
                |it| Counted::of_metrics(it).usage(UsageScope::Call, self.style, model, None);
            message.usage.extend(metrics.and_then(usage));
        }
        if !message.parts.iter().any(|part| matches!(part, Part::Reasoning { .. })) {
            let own = record.reasoning_content().and_then(|text| Part::reasoning(text.get()));
            message.parts.splice(..0, own.map_or(thoughts, |own| vec![own]));
        }
        self.emit(message, out)
    }

    fn model(&self, known: Model, time: Option<Timestamp>) -> Model {
        let models = &self.task.models;
        let then = models.iter().rfind(|(since, _)| *since <= time).or(models.first());
        let id = self.dialogue.model.clone().or_else(|| self.task.item.model.clone());
        known.or(then.map(|it| it.1.clone()).unwrap_or_default()).or(Model { id, provider: None })
    }

    /// Passes the next request, and gives its reply what the panel knows.
    fn account(&mut self, reply: &mut Message, model: Model, out: &mut Sink<'_>) -> Result<()> {
        let Some(request) = self.panel.requests.get(self.request).cloned() else { return Ok(()) };
        self.request += 1;
        let end = reply.timestamp.or(request.time);
        let model = self.model(model.or(request.model), end);
        reply.duration_ms =
            reply.timestamp.zip(request.time).and_then(|(end, start)| end.since(start));
        reply.timestamp = end;
        reply.model.clone_from(&model.id);
        reply.status = request.status.or(reply.status);
        reply.error = request.error;
        reply.usage.extend(request.counted.usage(
            UsageScope::Call,
            self.style,
            model,
            request.time,
        ));
        if let Some(span) = request.span.filter(|_| out.wants(Detail::Text)) {
            reply
                .refs
                .extend(self.load(span, out, |out, row| out.reference(row.json()))?.flatten());
        }
        Ok(())
    }

    fn flush(&mut self, out: &mut Sink<'_>) -> Result<()> {
        std::mem::take(&mut self.typed).into_iter().try_for_each(|it| self.emit(it, out))
    }

    fn emit(&mut self, message: Message, out: &mut Sink<'_>) -> Result<()> {
        self.has_usage |= !message.usage.is_empty();
        self.task.spawns.emit(self.task.chat, message, out)
    }

    fn end(mut self, out: &mut Sink<'_>) -> Result<()> {
        self.pass(usize::MAX, out)?;
        self.flush(out)?;
        // The index repeats the requests, and counts only if they are lost.
        let Item { total, time, model, .. } = std::mem::take(&mut self.task.item);
        let total =
            total.usage(UsageScope::Run, self.style, Model { id: model, provider: None }, time);
        let Some(total) = total.filter(|_| !self.has_usage) else { return Ok(()) };
        let message = Message::new(Role::System, format!("{}total", self.task.prefix), time);
        self.emit(Message { usage: vec![total], ..message }, out)
    }
}
