//! Logs of batches. The events of one take effect when it is known to be whole.

use super::plan::{Plan, Slot};
use super::source::Source;
use crate::container::json::List;
use crate::container::{Input, hash};
use crate::formats::reasonix::{Batch, Event, Payload};
use crate::formats::support::Sink;
use crate::model::{Diagnostic, DiagnosticCode, Result, Span, Timestamp};
use sha2::{Digest, Sha256};

#[rustfmt::skip]
const LEFT_OUT: [&str; 17] = [
    "assistant/attempt", "context/replace", "diagnostic", "goal/state", "image/offload",
    "interaction/created", "interaction/resolved", "model/context-replace", "plan/state",
    "runtime/recovery", "step/end", "step/start", "todo/write",
    "tool/result", "tool/start", "turn/end", "turn/start",
];

#[derive(Clone)]
enum Change {
    Upsert(Slot),
    Replace(Vec<Slot>),
    Retract(u64),
    Compaction(Slot),
    Title(String),
    Model(String),
    NestedCall(u64),
}

#[derive(Clone, Default)]
struct Open {
    id: Option<String>,
    offset: u64,
    time: Option<Timestamp>,
    count: u64,
    digest: Sha256,
    changes: Vec<Change>,
}

#[derive(Clone)]
pub(super) struct Batches {
    inherited_events: u64,
    open: Option<Open>,
}

impl Batches {
    pub(super) fn new(inherited_events: u64) -> Self {
        Self { inherited_events, open: None }
    }

    pub(super) fn commit(
        &self,
        commit: Batch<'_>,
        plan: &mut Plan,
        source: &Source,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let mut open = Open { time: commit.created_at(), ..Open::default() };
        for event in List::each(commit.events()) {
            open.event(event, self.inherited_events, source, out)?;
        }
        open.apply(plan, out);
        Ok(())
    }

    pub(super) fn frame(
        &mut self,
        frame: Batch<'_>,
        plan: &mut Plan,
        source: &Source,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let json = frame.json();
        let reject = || json.note(DiagnosticCode::BadRecord, "a batch of events is not whole");
        match (frame.record_type().as_deref(), self.open.take()) {
            (Some("batch/begin"), unended) => {
                unended.inspect(|_| reject());
                let (id, time) = (frame.commit_id().map(String::from), frame.created_at());
                self.open = Some(Open { id, time, offset: json.offset(), ..Open::default() });
            }
            (Some("batch/event"), Some(mut open)) => {
                if let Some(event) = frame.event() {
                    open.event(event, self.inherited_events, source, out)?;
                }
                self.open = Some(open);
            }
            (Some("batch/end"), Some(open)) if open.is_sealed_by(frame) => open.apply(plan, out),
            (Some("batch/event" | "batch/end"), _) => reject(),
            (_, open) => {
                json.note_unknown("frame", "recordType");
                self.open = open;
            }
        }
        if let Some(open) = &mut self.open {
            open.digest.update(json.raw());
            open.digest.update([0]);
        }
        Ok(())
    }

    pub(super) fn finish(self, input: &Input, out: &mut Sink<'_>) {
        let torn = || Diagnostic::new(DiagnosticCode::TornTail, "the last batch has no end");
        out.report(self.open.map(|open| torn().at(input.path(), Some(open.offset))));
    }
}

impl Open {
    fn is_sealed_by(&self, end: Batch<'_>) -> bool {
        let digest = self.digest.clone().finalize();
        let digits =
            digest.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|it| Some(u32::from(it)));
        end.commit_id().as_deref() == self.id.as_deref()
            && end.event_count() == Some(self.count)
            && end
                .sha256()
                .is_some_and(|stated| stated.chars().map(|it| it.to_digit(16)).eq(digits))
    }

    fn event(
        &mut self,
        event: Event<'_>,
        inherited_events: u64,
        source: &Source,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        self.count += 1;
        let (time, changes) = (self.time, &mut self.changes);
        let inherited = event.seq().is_some_and(|seq| (1..=inherited_events).contains(&seq));
        let kind = event.kind().unwrap_or_default();
        let read = |payload: Payload<'_>, span: Option<Span>| {
            let slot = |message| Slot { inherited, ..Slot::new(message, span, time) };
            let listed = List::each(payload.messages()).map(slot);
            changes.extend(payload.model_ref().map(|model| Change::Model(model.into())));
            match &*kind {
                "history/replace" | "legacy/import" => {
                    changes.extend(payload.messages().map(|_| Change::Replace(listed.collect())));
                }
                "compaction" => {
                    let summary = listed.filter(|slot| slot.is_summary).last();
                    changes.push(Change::Compaction(summary.unwrap_or(Slot {
                        time,
                        inherited,
                        ..Slot::default()
                    })));
                }
                "message/retract" => {
                    changes.extend(
                        List::each(payload.message_ids()).map(|id| Change::Retract(hash(&*id))),
                    );
                }
                "tool/call" => {
                    let id =
                        payload.parent_id().filter(|id| !id.is_empty()).and_then(|_| payload.id());
                    changes.extend(
                        id.and_then(|id| Some(Change::NestedCall(hash(id.rsplit('/').next()?)))),
                    );
                }
                "session/title" => {
                    changes.extend(payload.title().map(|it| Change::Title(it.into())))
                }
                _ => changes.extend(payload.message().map(slot).map(Change::Upsert)),
            }
        };
        match &*kind {
            "message/complete" | "message/upsert" | "message/retract" | "history/replace"
            | "legacy/import" | "compaction" | "session/title" | "session/config" | "tool/call" => {
                source.payload(event, out, read)?;
            }
            kind if LEFT_OUT.contains(&kind) => {}
            _ => drop(event.json().note_unknown("event", "kind")),
        }
        Ok(())
    }

    fn apply(self, plan: &mut Plan, out: &mut Sink<'_>) {
        if !self.changes.is_empty() {
            out.header.updated_at = out.header.updated_at.max(self.time);
        }
        for change in self.changes {
            match change {
                Change::Upsert(slot) => plan.upsert(slot),
                Change::Replace(slots) => plan.replace(slots),
                Change::Retract(key) => plan.retract(key),
                Change::Compaction(slot) => plan.slots.push(slot),
                Change::Title(title) => plan.title = Some(title),
                Change::Model(model) => plan.model = Some(model.into()),
                Change::NestedCall(id) => drop(plan.nested_calls.insert(id)),
            }
        }
    }
}
