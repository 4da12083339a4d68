//! Usage for each model call, from the extension's debug log. Only a setting turns that on.

use super::{DebugEntry, workspace};
use crate::container::Input;
use crate::formats::support::{MAIN, Resumable, Sink, file_name};
use crate::model::{Message, Result, Role, Timestamp, Tokens, Usage};
use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::{Bound, RangeBounds};

/// The time in which the model calls of a turn began.
pub(super) type Period = (Bound<Timestamp>, Bound<Timestamp>);

#[derive(Clone, Default)]
pub(super) struct ModelCalls {
    /// The calls that no message has claimed yet, by their start.
    unclaimed: VecDeque<(Option<Timestamp>, Usage)>,
    /// Of all calls.
    starts: Vec<Timestamp>,
    /// The latest time that has been asked about, in milliseconds.
    horizon: Option<i64>,
}

impl Resumable for ModelCalls {}

impl ModelCalls {
    /// Subagents and title requests have logs of their own in the same folder.
    pub(super) fn beside(session: &Input, out: &mut Sink<'_>) -> Result<Self> {
        let folder = session
            .path()
            .filter(|_| out.cx.companions)
            .and_then(|file| workspace::extension_folder(file, "debug-logs"));
        // The id comes from inside the file, so it is compared with names and never joined to a path.
        let cx = out.cx;
        let own = folder.and_then(|folder| {
            let all = cx.shared(&folder, || cx.list(&folder));
            let at = all.binary_search_by(|path| file_name(path).cmp(&out.header.id));
            Some(all[at.ok()?].clone())
        });
        let mut calls = Vec::new();
        for path in own
            .iter()
            .flat_map(|folder| cx.list(folder))
            .filter(|path| file_name(path).ends_with(".jsonl"))
        {
            let mut log = Self::default();
            let outcome = out.cx.companion(&path).and_then(|input| {
                input.map_or(Ok(()), |input| {
                    out.log::<DebugEntry, _>(&input, (), &mut log, |log, _, entry, _| {
                        log.unclaimed.extend(usage(entry).map(|usage| (entry.start(), usage)));
                        Ok(())
                    })
                })
            });
            calls.extend(log.unclaimed);
            out.tolerate(outcome)?;
        }
        calls.sort_by_key(|(start, _)| *start);
        Ok(Self {
            starts: calls.iter().filter_map(|(start, _)| *start).collect(),
            unclaimed: calls.into(),
            horizon: None,
        })
    }

    /// Takes over the new calls, unless one falls in a time that has been asked about.
    pub(super) fn carry_over(&mut self, fresh: &Self) -> bool {
        let is_past = |start: &Timestamp| Some(start.as_millis()) <= self.horizon;
        let holds = self.starts.partition_point(is_past) == fresh.starts.partition_point(is_past);
        self.unclaimed.retain(|(start, _)| start.as_ref().is_some_and(is_past));
        let new = fresh.unclaimed.iter().filter(|(start, _)| !start.as_ref().is_some_and(is_past));
        self.unclaimed.extend(new.cloned());
        self.unclaimed.make_contiguous().sort_by_key(|(start, _)| *start);
        self.starts.clone_from(&fresh.starts);
        holds
    }

    fn ask(&mut self, period: &impl RangeBounds<Timestamp>) {
        self.horizon = self.horizon.max(Some(match period.end_bound() {
            Bound::Included(end) => end.as_millis(),
            Bound::Excluded(end) => end.as_millis() - 1,
            Bound::Unbounded => i64::MAX,
        }));
    }

    /// The log may have been turned on late, or trimmed.
    pub(super) fn covers(&mut self, period: Period) -> bool {
        self.ask(&period);
        let early = |start: &Timestamp| !(period.0, Bound::Unbounded).contains(start);
        self.starts
            .get(self.starts.partition_point(early))
            .is_some_and(|start| period.contains(start))
    }

    pub(super) fn claim(&mut self, period: impl RangeBounds<Timestamp>) -> Vec<Usage> {
        self.ask(&period);
        let (from, to) = (period.start_bound().cloned(), period.end_bound().cloned());
        let first = self.unclaimed.partition_point(|(start, _)| {
            start.is_none_or(|start| !(from, Bound::Unbounded).contains(&start))
        });
        let end = self.unclaimed.partition_point(|(start, _)| {
            start.is_none_or(|start| (Bound::Unbounded, to).contains(&start))
        });
        self.unclaimed.drain(first..end.max(first)).map(|(_, usage)| usage).collect()
    }

    /// Emits what is left.
    pub(super) fn finish(self, out: &mut Sink<'_>) -> Result<()> {
        let Some((time, _)) = self.unclaimed.back() else { return Ok(()) };
        let mut message = Message::new(Role::System, "model-calls", *time);
        message.usage = self.unclaimed.into_iter().map(|(_, usage)| usage).collect();
        out.message(MAIN, message)
    }
}

fn usage(entry: DebugEntry<'_>) -> Option<Usage> {
    let call =
        entry.kind().filter(|kind| kind == "llm_request").and_then(|_| entry.attributes())?;
    let input = call.input_tokens();
    let tokens = Tokens {
        input,
        cache_read: call.cached_tokens(),
        output: call.output_tokens(),
        ..Tokens::default()
    };
    (!tokens.is_empty()).then(|| Usage {
        model: call.model().filter(|model| model != "unknown").map(Cow::into_owned),
        ..Usage::of_prompt(tokens)
    })
}

/// Puts a turn's logged calls in the place of its own counts. The turn's cost stays, and so does
/// output that a trimmed log no longer covers.
pub(super) fn refine(turn: &mut Vec<Usage>, mut calls: Vec<Usage>) {
    if calls.is_empty() {
        return;
    }
    let logged = calls.iter().filter_map(|call| call.tokens.output).fold(0, u64::saturating_add);
    turn.retain_mut(|usage| {
        let output = usage
            .tokens
            .output
            .and_then(|output| output.checked_sub(logged))
            .filter(|rest| *rest > 0);
        let costs = std::mem::take(&mut usage.tokens.costs);
        usage.tokens = Tokens { output, costs, partial: output.is_some(), ..Tokens::default() };
        calls.iter_mut().for_each(|call| call.provider.clone_from(&usage.provider));
        !usage.tokens.is_empty()
    });
    turn.splice(..0, calls);
}
