//! What a request holds and what belongs to which, worked out before any message is made.
//!
//! A plan is made at every level of detail, so that all levels give the same messages. It decodes
//! no text.

use super::join::{self, Entry};
use super::survey::{EditPart, Survey};
use crate::container::hash;
use crate::container::json::{Json, List};
use crate::formats::copilot_chat::loader::{Loader, typed};
use crate::formats::copilot_chat::{
    Request, ResponsePart, ResultMetadata, Round, RoundCall, Summary, ToolInvocation,
};
use crate::formats::support::{paths, tools};
use crate::model::{Detail, Result, Timestamp, ToolCategory};
use std::borrow::Cow;
use std::cmp::Reverse;

#[derive(Default)]
pub(super) struct Plan<'a> {
    /// These may be elided: look at them through the loader.
    pub parts: Vec<Json<'a>>,
    /// For each part.
    pub claimed: Vec<Claim>,
    pub rounds: Vec<RoundFacts<'a>>,
    /// In the order they were shown.
    pub calls: Vec<Call>,
    /// `toolCallResults`: what the model was told of its calls. It may be elided.
    pub results: Option<Json<'a>>,
    pub summaries: Vec<Summary<'a>>,
    pub has_text: bool,
    pub has_reasoning: bool,
    pub auto_model: Option<String>,
    pub terminal_cwd: Option<String>,
    /// The part from which the turn was undone.
    pub undo_stop: Option<usize>,
    /// The turn reached the limit of calls, so its last round did not run.
    hit_limit: bool,
}

/// Whether a part goes with a call.
#[derive(Clone, Copy)]
pub(super) enum Claim {
    Free,
    Call,
    Edit,
}

pub(super) struct RoundFacts<'a> {
    pub json: Json<'a>,
    /// The hash of its id, if there is a summary that may name it.
    pub id: Option<u64>,
    pub time: Option<Timestamp>,
    pub reasoning_tokens: Option<u64>,
    has_model: bool,
}

#[derive(Default)]
pub(super) struct Call {
    pub id: String,
    pub name: String,
    pub part: Option<usize>,
    pub entry: Option<Entry>,
    /// The parts before this one come before the call.
    pub position: usize,
    /// The call that started the subagent which made this one.
    pub owner: Option<usize>,
    pub children: Vec<usize>,
    pub is_subagent: bool,
    /// Its part tells how it ended.
    pub has_outcome: bool,
    /// The parts with the changes that it made.
    pub edits: Vec<usize>,
    pub command: Option<join::Signature>,
}

impl Call {
    pub(super) fn round(&self) -> Option<usize> {
        self.entry.as_ref()?.round
    }

    /// The turn before made it, and this one only ran it.
    pub(super) fn is_carried(&self) -> bool {
        self.entry.as_ref().is_some_and(|entry| entry.round.is_none())
    }

    pub(super) fn category(&self) -> ToolCategory {
        tools::category(&self.name)
    }
}

pub(super) fn metadata(request: Request<'_>) -> Option<ResultMetadata<'_>> {
    request.result()?.metadata()
}

/// The calls that a turn left unrun when it reached the limit of calls.
pub(super) fn unrun(request: Request<'_>, loader: &mut Loader<'_>) -> Result<Vec<Entry>> {
    let stopped = metadata(request).filter(|it| it.max_tool_calls_exceeded() == Some(true));
    let Some(last) = stopped.and_then(|it| it.tool_call_rounds()?.json().children().last()) else {
        return Ok(Vec::new());
    };
    let entries = loader.look(last, |json| Some(join::entries(json.into(), None).collect()))?;
    Ok(entries.unwrap_or_default())
}

fn parts(request: Request<'_>) -> Vec<Json<'_>> {
    match request.response().and(request.json().get("response")) {
        Some(list) if list.is_array() => list.children().collect(),
        Some(empty) if empty.is_object() && empty.children().next().is_none() => Vec::new(),
        lone => lone.into_iter().collect(),
    }
}

fn summaries(metadata: ResultMetadata<'_>) -> Vec<Summary<'_>> {
    let mut summaries: Vec<_> = List::each(metadata.summaries()).collect();
    // Another extension may well have a `summary` of its own, which is no fault.
    if let Some(lone) = metadata.json().peek::<Summary<'_>>("summary")
        && summaries.iter().all(|it| it.tool_call_round_id() != lone.tool_call_round_id())
    {
        summaries.push(lone);
    }
    summaries
}

impl<'a> Plan<'a> {
    /// `entries` are calls that the turn before left for this one to run.
    pub(super) fn new(
        request: Request<'a>,
        mut entries: Vec<Entry>,
        detail: Detail,
        loader: &mut Loader<'_>,
    ) -> Result<Self> {
        let parts = parts(request);
        let mut plan = Self { claimed: vec![Claim::Free; parts.len()], parts, ..Self::default() };
        if let Some(metadata) = metadata(request) {
            let results = metadata.json().get("toolCallResults");
            plan.results = results.filter(|it| it.is_object() || it.elided().is_some());
            plan.summaries = summaries(metadata);
            plan.hit_limit = metadata.max_tool_calls_exceeded() == Some(true);
            plan.read_rounds(metadata, &mut entries, loader)?;
        }
        let edits = Survey::run(&mut plan, request, loader)?;
        let extras = join::pair(&mut plan.calls, entries);
        // Where every call has a result, which of them has an edit changes nothing in a summary.
        let exact = detail > Detail::Summary || plan.results.is_none() || plan.undo_stop.is_some();
        for edit in edits {
            plan.assign(edit, exact, loader)?;
        }
        join::insert(&mut plan.calls, extras);
        for index in 0..plan.calls.len() {
            if let Some(owner) = plan.calls[index].owner {
                plan.calls[owner].children.push(index);
            }
        }
        Ok(plan)
    }

    fn read_rounds(
        &mut self,
        metadata: ResultMetadata<'a>,
        entries: &mut Vec<Entry>,
        loader: &mut Loader<'_>,
    ) -> Result<()> {
        let Some(rounds) = metadata.tool_call_rounds() else { return Ok(()) };
        let needs_ids = !self.summaries.is_empty();
        for json in rounds.json().children() {
            let facts = loader.look(json, |loaded| {
                let round: Round<'_> = typed(loaded)?;
                entries.extend(join::entries(round, Some(self.rounds.len())));
                Some(RoundFacts {
                    json,
                    id: needs_ids.then(|| round.id()).flatten().map(|id| hash(&*id)),
                    time: super::real(round.timestamp()),
                    reasoning_tokens: round.thinking().and_then(|thinking| thinking.tokens()),
                    has_model: loaded.has("modelId"),
                })
            })?;
            self.rounds.extend(facts);
        }
        Ok(())
    }

    /// Gives an edit to the call that made it, which is an edit call of the latest round.
    fn assign(&mut self, edit: EditPart, exact: bool, loader: &mut Loader<'_>) -> Result<()> {
        const MOST_CANDIDATES: usize = 64;
        let Some(last) = edit.calls_before.checked_sub(1) else { return Ok(()) };
        let (calls, round) = (&self.calls, self.calls[last].round());
        let mut candidates = (0..=last)
            .rev()
            .take(MOST_CANDIDATES)
            .take_while(|&at| at == last || (round.is_some() && calls[at].round() == round))
            .filter(|&at| calls[at].category() == ToolCategory::Edit);
        let all = candidates.clone();
        let Some(mut chosen) = candidates.next() else { return Ok(()) };
        if exact && candidates.next().is_some() {
            chosen = self.naming_the_file(edit.part, all, loader)?.unwrap_or(chosen);
        }
        self.claimed[edit.part] = Claim::Edit;
        self.calls[chosen].edits.push(edit.part);
        Ok(())
    }

    /// Of the calls whose arguments name the edited file, the earliest that has no edit yet.
    /// `candidates` come latest first.
    fn naming_the_file(
        &self,
        part: usize,
        candidates: impl Iterator<Item = usize>,
        loader: &mut Loader<'_>,
    ) -> Result<Option<usize>> {
        let path = loader.look(self.parts[part], |json| {
            super::edits::uri(typed::<ResponsePart<'_>>(json)?)?.path().map(Cow::into_owned)
        })?;
        let Some(path) = path else { return Ok(None) };
        // Arguments have the machine's own separators, so only the name is looked for, unless one
        // call has the whole path.
        let name = paths::base_name(&path);
        let mut best = None;
        for index in candidates {
            let call = &self.calls[index];
            let found = self.round_call(call, loader, |entry| {
                let arguments = entry.arguments()?.raw();
                let has = |text: &str| memchr::memmem::find(arguments, text.as_bytes()).is_some();
                has(name).then(|| has(&path))
            })?;
            let rank = found.map(|whole| (whole, call.edits.is_empty(), Reverse(index)));
            best = best.max(rank);
        }
        Ok(best.map(|(_, _, index)| index.0))
    }

    /// The model of the last round that names one.
    pub(super) fn round_model(&self, loader: &mut Loader<'_>) -> Result<Option<String>> {
        let Some(round) = self.rounds.iter().rfind(|it| it.has_model) else { return Ok(None) };
        loader.look(round.json, |json| Round::from(json).model_id().map(Cow::into_owned))
    }

    /// The call waits for the person to press Continue.
    pub(super) fn is_unrun(&self, call: &Call) -> bool {
        let in_last_round = call.round().is_some_and(|round| round + 1 == self.rounds.len());
        self.hit_limit && in_last_round && call.part.is_none()
    }

    /// Told without a look into `results`, which a summary does not read.
    pub(super) fn has_result(&self, call: &Call) -> bool {
        call.has_outcome || (call.entry.is_some() && self.results.is_some() && !self.is_unrun(call))
    }

    pub(super) fn is_undone(&self, part: usize) -> bool {
        self.undo_stop.is_some_and(|stop| part > stop)
    }

    /// Runs `work` on a call's entry in its round.
    pub(super) fn round_call<R>(
        &self,
        call: &Call,
        loader: &mut Loader<'_>,
        work: impl FnOnce(RoundCall<'_>) -> Option<R>,
    ) -> Result<Option<R>> {
        let (Some(entry), Some(round)) = (&call.entry, call.round()) else { return Ok(None) };
        loader.look(self.rounds[round].json, |json| {
            work(List::each(Round::from(json).tool_calls()).nth(entry.nth)?)
        })
    }

    /// Runs `work` on a call's part.
    pub(super) fn invocation<R>(
        &self,
        call: &Call,
        loader: &mut Loader<'_>,
        work: impl FnOnce(ToolInvocation<'_>) -> Option<R>,
    ) -> Result<Option<R>> {
        let Some(part) = call.part else { return Ok(None) };
        loader.look(self.parts[part], |json| work(json.into()))
    }
}
