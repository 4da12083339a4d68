//! Folds a history into rows.

use super::column::Rows;
use super::schema::{FileEdits, Messages, Place, Sessions, ToolCalls, Usage};
use super::{TableName, Tables};
use crate::container::parallel;
use crate::formats::support::Diagnostics;
use crate::history::{Bills, History, Paid};
use crate::model::{ChatKind, Detail, Diagnostic, Event, Message, Part, Result, Session, ToolCall};
use crate::spending::{Estimator, UsageTotals};
use arrow_array::RecordBatch;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

/// What is known when the last row is made.
#[derive(Default)]
pub(super) struct End {
    pub diagnostics: Vec<Diagnostic>,
    #[cfg(feature = "redact")]
    pub redactions: crate::redact::Redactions,
}

#[derive(Default)]
pub(super) struct Builders {
    sessions: Sessions,
    messages: Messages,
    tool_calls: ToolCalls,
    usage: Usage,
    file_edits: FileEdits,
}

impl Builders {
    pub(super) fn rows(&mut self, name: TableName) -> &mut dyn Rows {
        match name {
            TableName::Sessions => &mut self.sessions,
            TableName::Messages => &mut self.messages,
            TableName::ToolCalls => &mut self.tool_calls,
            TableName::Usage => &mut self.usage,
            TableName::FileEdits => &mut self.file_edits,
        }
    }
}

/// The session whose rows are being made.
struct Open {
    header: Session,
    kinds: BTreeMap<String, ChatKind>,
    totals: UsageTotals,
    /// The calls that wait for their result, each with its number.
    waiting: HashMap<String, (u64, Place, ToolCall)>,
    calls: u64,
}

impl Open {
    fn new(header: Session) -> Self {
        let kinds = header.chats.iter().map(|chat| (chat.id.clone(), chat.kind)).collect();
        Self { header, kinds, totals: UsageTotals::default(), waiting: HashMap::new(), calls: 0 }
    }
}

pub(super) struct Filler<'a> {
    wanted: &'a [TableName],
    send: &'a mut (dyn FnMut(TableName, RecordBatch) -> Result<()> + Send),
    estimator: Estimator,
    tables: Builders,
    options: &'a Tables,
    end: End,
}

impl<'a> Filler<'a> {
    pub(super) fn new(
        wanted: &'a [TableName],
        options: &'a Tables,
        send: &'a mut (dyn FnMut(TableName, RecordBatch) -> Result<()> + Send),
    ) -> Self {
        Self {
            wanted,
            send,
            estimator: Estimator::new(&options.prices),
            tables: Builders::default(),
            options,
            end: End::default(),
        }
    }

    pub(super) fn run(mut self, history: History) -> Result<End> {
        self.end.diagnostics = match self.wanted.iter().map(|name| name.detail()).max() {
            None => Vec::new(),
            Some(Detail::Summary) => self.fold_ledger(&history)?,
            Some(needed) => self.fold_events(history, needed)?,
        };
        self.flush()?;
        Ok(self.end)
    }

    fn flush(&mut self) -> Result<()> {
        for &name in self.wanted {
            let rows = self.tables.rows(name);
            if rows.size().0 > 0 {
                (self.send)(name, rows.take())?;
            }
        }
        Ok(())
    }

    fn fold_ledger(&mut self, history: &History) -> Result<Vec<Diagnostic>> {
        let ledger = history.ledger(self.wanted.contains(&TableName::Sessions))?;
        #[cfg(feature = "redact")]
        let ledger = self.redacted(ledger, crate::redact::Redactor::ledger);
        // Runs of sessions that fill about a batch, each for one thread to take.
        let (mut runs, mut run, mut rows) = (Vec::new(), Vec::new(), 0);
        for (header, calls) in ledger.sessions {
            rows += 1 + calls.len();
            run.push((header, calls));
            if rows >= 8 << 10 {
                runs.push(Mutex::new(std::mem::take(&mut run)));
                rows = 0;
            }
        }
        runs.push(Mutex::new(run));
        let (wanted, options) = (self.wanted, self.options);
        let fill = |(): &mut (), run: &Mutex<Vec<(Session, Bills)>>| {
            let mut batches = Vec::new();
            let mut keep = |name, batch| {
                batches.push((name, batch));
                Ok(())
            };
            let mut filler = Filler::new(wanted, options, &mut keep);
            let run = std::mem::take(&mut *run.lock().unwrap_or_else(PoisonError::into_inner));
            if wanted.contains(&TableName::Usage) {
                filler.tables.usage.reserve(run.iter().map(|(_, calls)| calls.len()).sum());
            }
            for (header, calls) in run {
                let mut open = Open::new(header);
                calls.each(|paid| filler.paid(&mut open, paid))?;
                filler.end(open)?;
            }
            filler.flush().map(|()| batches)
        };
        parallel::pipe(&runs, history.thread_count(), fill, |(), _, batches| {
            batches?.into_iter().try_for_each(|(name, batch)| (self.send)(name, batch))
        })?;
        Ok(ledger.diagnostics)
    }

    fn fold_events(&mut self, history: History, needed: Detail) -> Result<Vec<Diagnostic>> {
        let detail = history.detail_up_to(needed);
        let (mut open, mut problems) = (None, Diagnostics::default());
        history.detail(detail).settled(|event| {
            #[cfg(feature = "redact")]
            let event = self.redacted(event, crate::redact::Redactor::event);
            match (event, &mut open) {
                (Event::SessionStart { header, .. }, open) => {
                    *open = Some(Open::new(Session { detail, ..*header }));
                }
                (Event::ChatStart { header, .. }, Some(open)) => {
                    open.kinds.entry(header.id).or_insert(header.kind);
                }
                (Event::Message { chat, message, .. }, Some(open)) => {
                    self.message(open, chat, message)?;
                }
                (Event::SessionEnd { header, .. }, open) => {
                    if let Some(open) = open.take() {
                        self.end(Open { header: *header, ..open })?;
                    }
                }
                (Event::Diagnostic { diagnostic, .. }, _) if diagnostic.is_problem() => {
                    problems.push(diagnostic);
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(problems.into_vec())
    }

    #[cfg(feature = "redact")]
    fn redacted<T>(
        &mut self,
        mut value: T,
        redact: fn(&crate::redact::Redactor, &mut T) -> crate::redact::Redactions,
    ) -> T {
        if let Some(redactor) = &self.options.redactor {
            self.end.redactions += redact(redactor, &mut value);
        }
        value
    }

    /// Adds a row if its table is wanted, and hands on the batch that this fills.
    fn add(&mut self, name: TableName, push: impl FnOnce(&mut Builders)) -> Result<()> {
        if self.wanted.contains(&name) {
            push(&mut self.tables);
            let rows = self.tables.rows(name);
            if rows.is_full() {
                return (self.send)(name, rows.take());
            }
        }
        Ok(())
    }

    fn paid(&mut self, open: &mut Open, paid: &Paid<'_>) -> Result<()> {
        let estimate = self.estimator.estimate(paid.usage);
        if self.wanted.contains(&TableName::Sessions) {
            open.totals.add(paid.usage, estimate);
        }
        let kind = open.kinds.get(paid.chat).copied();
        self.add(TableName::Usage, |it| it.usage.push(&open.header, kind, paid, estimate))
    }

    fn message(&mut self, open: &mut Open, chat: Arc<str>, mut message: Message) -> Result<()> {
        let mut bills = Bills::default();
        bills.take(&chat, &mut message);
        bills.each(|paid| self.paid(open, paid))?;
        let place = Place {
            kind: open.kinds.get(&*chat).copied(),
            chat,
            message: std::mem::take(&mut message.id),
            timestamp: message.timestamp,
            model: message.model.take(),
            superseded: message.superseded,
            inherited: message.inherited,
        };
        let session = &open.header;
        self.add(TableName::Messages, |it| it.messages.push(session, &place, &message))?;
        for part in message.parts {
            match part {
                Part::ToolCall(call) if self.wanted.contains(&TableName::ToolCalls) => {
                    open.calls += 1;
                    open.waiting.insert(call.id.clone(), (open.calls, place.clone(), call));
                }
                Part::ToolResult(result) => {
                    if let Some((_, place, call)) = open.waiting.remove(&result.call_id) {
                        self.add(TableName::ToolCalls, |it| {
                            it.tool_calls.push(session, &place, &call, Some(&result));
                        })?;
                    }
                }
                Part::FileEdit(edit) => {
                    self.add(TableName::FileEdits, |it| {
                        it.file_edits.push(session, &place, &edit)
                    })?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn end(&mut self, Open { header, totals, waiting, .. }: Open) -> Result<()> {
        let mut unanswered: Vec<_> = waiting.into_values().collect();
        unanswered.sort_unstable_by_key(|(number, ..)| *number);
        for (_, place, call) in unanswered {
            self.add(TableName::ToolCalls, |it| it.tool_calls.push(&header, &place, &call, None))?;
        }
        self.add(TableName::Sessions, |it| it.sessions.push(&header, &totals))
    }
}
