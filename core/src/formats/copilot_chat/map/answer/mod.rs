//! The messages that follow a prompt.

mod calls;
mod subagent;

use super::plan::{Claim, Plan};
use super::prose::Prose;
use super::turn::Stamp;
use super::{Output, ending};
use crate::container::json::{Decode, Json};
use crate::container::{HashedMap, hash};
use crate::formats::copilot_chat::loader::Loader;
use crate::formats::copilot_chat::{Request, ResponsePart, Round};
use crate::model::{Detail, Message, Part, Ref, Result, Role, Timestamp};

pub(super) struct Answer<'a, 'r> {
    request: Request<'r>,
    plan: &'a Plan<'r>,
    stamp: Stamp,
    detail: Detail,
    emit: &'a mut dyn FnMut(Output) -> Result<()>,
    /// The parts and references of the next assistant message.
    prose: Prose,
    refs: Vec<Ref>,
    /// How many assistant messages the main chat has of this turn.
    said: usize,
    /// The first part and the first round that are in no message yet.
    next_part: usize,
    next_round: usize,
    /// The plan's summaries that are in no message yet.
    summaries: Vec<usize>,
}

/// `toolCallResults`, by the hash of the call's full id.
type Results<'a> = HashedMap<Json<'a>>;

impl<'a, 'r> Answer<'a, 'r> {
    pub(super) fn new(
        request: Request<'r>,
        plan: &'a Plan<'r>,
        stamp: Stamp,
        detail: Detail,
        emit: &'a mut dyn FnMut(Output) -> Result<()>,
    ) -> Self {
        Self {
            request,
            plan,
            stamp,
            detail,
            emit,
            prose: Prose::default(),
            refs: Vec::new(),
            said: 0,
            next_part: 0,
            next_round: 0,
            summaries: (0..plan.summaries.len()).collect(),
        }
    }

    pub(super) fn map(&mut self, results: Option<Json<'_>>, loader: &mut Loader<'_>) -> Result<()> {
        let results = results.into_iter().flat_map(Json::children);
        let results: Results<'_> = results.map(|result| (hash(&*result.key()), result)).collect();
        let calls = &self.plan.calls;
        let main: Vec<_> = (0..calls.len()).filter(|index| calls[*index].owner.is_none()).collect();
        // A result answers the latest call with its id, so calls that share one go one by one.
        let together = |&a: &usize, &b: &usize| {
            let (a, b) = (&calls[a], &calls[b]);
            a.round().is_some() && a.round() == b.round() && a.id != b.id
        };
        for step in main.chunk_by(together) {
            self.step(step, &results, loader)?;
        }
        self.end(loader)
    }

    /// Emits one model call that used tools, and what came of each.
    fn step(
        &mut self,
        step: &[usize],
        results: &Results<'_>,
        loader: &mut Loader<'_>,
    ) -> Result<()> {
        let plan = self.plan;
        let first = &plan.calls[step[0]];
        self.stamp.superseded |= plan.is_undone(first.position);
        if !first.is_carried() {
            self.compactions()?;
            self.rounds_until(first.round().map_or(0, |round| round + 1), loader)?;
            for call in step.iter().map(|index| &plan.calls[*index]) {
                self.parts_until(call.position, loader)?;
                let call = self.call(call, loader)?;
                self.prose.push(Some(Part::ToolCall(call)));
            }
            let message = self.say(first.round().and_then(|round| plan.rounds[round].time));
            (self.emit)(Output::Message(message))?;
        }
        step.iter().try_for_each(|index| self.outcome(*index, results, loader))
    }

    /// Emits what follows the last call, with the turn's status and usage.
    fn end(&mut self, loader: &mut Loader<'_>) -> Result<()> {
        let plan = self.plan;
        self.stamp.superseded |= plan.undo_stop.is_some();
        self.compactions()?;
        self.rounds_until(plan.rounds.len(), loader)?;
        self.parts_until(plan.parts.len(), loader)?;
        if ending::is_answered(self.request, plan) {
            let mut message = self.say(plan.rounds.last().and_then(|round| round.time));
            ending::finish(&mut message, self.request, plan, &self.stamp);
            (self.emit)(Output::Paid(message, ending::period(self.request, &self.stamp)))?;
        }
        self.compactions()
    }

    /// The next assistant message, with all that has been gathered for it.
    fn say(&mut self, time: Option<Timestamp>) -> Message {
        self.said += 1;
        Message {
            parts: self.prose.take(),
            refs: std::mem::take(&mut self.refs),
            ..self.stamp.message(Role::Assistant, format_args!(":{}", self.said), time)
        }
    }

    /// Emits the summaries that cover no round still to come.
    fn compactions(&mut self) -> Result<()> {
        let Plan { rounds, summaries, .. } = self.plan;
        let to_come = &rounds[self.next_round..];
        let is_due = |index: &mut usize| {
            let covered = summaries[*index].tool_call_round_id().map(|id| hash(&*id));
            to_come.iter().all(|round| round.id != covered)
        };
        for index in self.summaries.extract_if(.., is_due) {
            let message = ending::compaction(summaries[index], index + 1, &self.stamp, self.detail);
            (self.emit)(Output::Compaction(message, ending::period(self.request, &self.stamp)))?;
        }
        Ok(())
    }

    /// A round's own text and reasoning serve only where the response has none.
    fn rounds_until(&mut self, end: usize, loader: &mut Loader<'_>) -> Result<()> {
        let (plan, start) = (self.plan, self.next_round);
        self.next_round = start.max(end);
        if self.detail == Detail::Summary || (plan.has_text && plan.has_reasoning) {
            return Ok(());
        }
        for facts in &plan.rounds[start..self.next_round] {
            loader.look(facts.json, |json| {
                let round = Round::from(json);
                if !plan.has_reasoning
                    && let Some(pieces) = round.thinking().and_then(|thinking| thinking.text())
                {
                    let text: String = pieces.iter().map(|piece| piece.get()).collect();
                    self.prose.push(Part::reasoning(text));
                }
                if !plan.has_text {
                    self.prose.push(Part::text(round.response()?.get()));
                }
                Some(())
            })?;
        }
        Ok(())
    }

    fn parts_until(&mut self, end: usize, loader: &mut Loader<'_>) -> Result<()> {
        let start = self.next_part;
        self.next_part = start.max(end);
        if self.detail == Detail::Summary {
            return Ok(());
        }
        for index in start..end {
            match self.plan.claimed[index] {
                Claim::Call => self.prose.interrupt(),
                Claim::Edit => self.prose.edit(),
                Claim::Free => {
                    loader.look(self.plan.parts[index], |json| {
                        // The survey has reported a value that is no part.
                        if self.prose.add(ResponsePart::decode(json)?, self.detail) {
                            self.refs.extend(json.reference());
                        }
                        Some(())
                    })?;
                }
            }
        }
        Ok(())
    }
}
