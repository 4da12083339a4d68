//! The panel's side of the walk.

use super::Walk;
use crate::formats::cline::UiMessage;
use crate::formats::cline::map::blocks::prompt;
use crate::formats::cline::map::panel::{self, Kind, Row};
use crate::formats::cline::map::shown::Shown;
use crate::formats::cline::map::usage::{Counted, Model};
use crate::formats::support::Sink;
use crate::model::{Message, Part, Result, Role, Span, UsageScope};
use std::ops::Range;

impl Walk<'_> {
    /// The rows that have not been passed, up to a request.
    pub(super) fn rows_before(&self, request: usize) -> Range<usize> {
        self.row..self.panel.requests.get(request).map_or(self.panel.rows.len(), |it| it.rows)
    }

    pub(super) fn rows(&self, range: Range<usize>) -> impl Iterator<Item = Row> {
        self.panel.rows.get(range).unwrap_or_default().iter().copied()
    }

    pub(super) fn load<R>(
        &mut self,
        span: Span,
        out: &mut Sink<'_>,
        map: impl FnOnce(&mut Sink<'_>, UiMessage<'_>) -> R,
    ) -> Result<Option<R>> {
        let Some(loader) = &mut self.loader else { return Ok(None) };
        out.record_at::<UiMessage, _>(loader, span, |out, row| Ok(map(out, row)))
    }

    /// Moves through the panel up to a request. Those on the way have no reply in the model's file.
    pub(super) fn pass(&mut self, until: usize, out: &mut Sink<'_>) -> Result<()> {
        loop {
            let range = self.rows_before(self.request);
            for row in self.rows(range.clone()).collect::<Vec<_>>() {
                self.aside(row, out)?;
            }
            self.row = self.row.max(range.end);
            if self.request >= until.min(self.panel.requests.len()) {
                return Ok(());
            }
            self.flush(out)?;
            self.stand_in(out)?;
        }
    }

    /// A row that is no part of a reply.
    fn aside(&mut self, Row { kind, number, span }: Row, out: &mut Sink<'_>) -> Result<()> {
        if matches!(kind, Kind::Shown | Kind::Reasoning) || (kind == Kind::Typed && self.is_adrift)
        {
            return Ok(());
        }
        let id = format!("{}ui{number}", self.task.prefix);
        let (style, is_lost) = (self.style, self.lost_summaries > 0);
        self.lost_summaries -= usize::from(is_lost && kind == Kind::Condense);
        let message = self.load(span, out, |out, row| {
            let mut message = Message::new(Role::System, id, row.ts());
            message.refs.extend(out.reference(row.json()));
            let (counted, scope) = if kind == Kind::Typed {
                return Some(prompt(row, message));
            } else if kind == Kind::Condense {
                let condense = row.context_condense()?;
                message.parts.extend(
                    is_lost.then(|| Part::compaction(condense.summary().map(|it| it.get()))),
                );
                (Counted::cost(condense.cost()), UsageScope::Call)
            } else {
                message.superseded = panel::subtype(row) != "subagent_usage";
                (panel::counts(row, |it| Counted::new(it.counters(), it.cost()))?, UsageScope::Run)
            };
            message.usage.extend(counted.usage(scope, style, Model::default(), row.ts()));
            (!message.usage.is_empty() || !message.parts.is_empty()).then_some(message)
        })?;
        match message.flatten() {
            Some(message) if kind == Kind::Typed => self.typed.push(message),
            Some(message) => self.emit(message, out)?,
            None => {}
        }
        Ok(())
    }

    /// Emits the next request from the panel alone.
    fn stand_in(&mut self, out: &mut Sink<'_>) -> Result<()> {
        let number = self.panel.requests.get(self.request).map_or(0, |it| it.number);
        let id = format!("{}ui{number}", self.task.prefix);
        let mut shown = Shown::new(Message::new(Role::Assistant, id, None));
        self.account(&mut shown.reply, Model::default(), out)?;
        let rows = self.rows(self.rows_before(self.request));
        let rows =
            rows.filter(|it| matches!(it.kind, Kind::Shown | Kind::Reasoning) && !self.is_adrift);
        for row in rows.collect::<Vec<_>>() {
            self.load(row.span, out, |out, row| {
                shown.reply.refs.extend(out.reference(row.json()));
                shown.add(row, out.header.cwd.as_deref());
            })?;
        }
        let Shown { mut reply, results, .. } = shown;
        let tool = Message::new(Role::Tool, format!("{}.results", reply.id), reply.timestamp);
        if reply.parts.is_empty() && reply.status.is_none() {
            reply.role = Role::System;
        }
        if reply.role == Role::Assistant || !reply.usage.is_empty() {
            self.emit(reply, out)?;
        }
        if !results.is_empty() {
            self.emit(Message { parts: results, ..tool }, out)?;
        }
        Ok(())
    }
}
