//! The messages that follow a prompt.

use super::plan::{Call, Claim, Plan, metadata};
use super::prose::Prose;
use super::tools::{self, Outcome};
use super::turn::Stamp;
use super::{Output, edits, ending};
use crate::container::json::{Document, Json, Str};
use crate::container::{HashedMap, hash};
use crate::formats::copilot_chat::loader::{Loader, typed};
use crate::formats::copilot_chat::{
    Request, ResponsePart, Round, Summary, ToolData, ToolInvocation,
};
use crate::formats::support;
use crate::model::{
    Chat, ChatKind, Detail, FileEdit, Message, Part, RawJson, Ref, Result, Role, ToolCall,
    ToolCategory,
};
use std::borrow::Cow;

pub(super) struct Answer<'a, 'r> {
    request: Request<'r>,
    plan: &'a Plan<'r>,
    stamp: Stamp,
    detail: Detail,
    /// The request stores what the model was told of its calls.
    has_results: bool,
    emit: &'a mut dyn FnMut(Output) -> Result<()>,
    prose: Prose,
    refs: Vec<Ref>,
    /// The first part and the first round that are in no message yet.
    next_part: usize,
    next_round: usize,
    summaries: Vec<(usize, Summary<'r>)>,
}

/// `toolCallResults`, by the hash of the call's full id.
type Results<'a> = HashedMap<Json<'a>>;

impl<'a, 'r> Answer<'a, 'r> {
    pub(super) fn new(
        request: Request<'r>,
        plan: &'a Plan<'r>,
        stamp: Stamp,
        detail: Detail,
        has_results: bool,
        emit: &'a mut dyn FnMut(Output) -> Result<()>,
    ) -> Self {
        let summaries = ending::summaries(request).into_iter().enumerate().collect();
        let (prose, refs) = (Prose::default(), Vec::new());
        Self {
            request,
            plan,
            stamp,
            detail,
            has_results,
            emit,
            prose,
            refs,
            next_part: 0,
            next_round: 0,
            summaries,
        }
    }

    pub(super) fn map(&mut self, results: Option<Json<'_>>, loader: &mut Loader<'_>) -> Result<()> {
        let results: Results<'_> = results
            .into_iter()
            .flat_map(Json::children)
            .map(|result| (hash(&*result.key()), result))
            .collect();
        let plan = self.plan;
        let round = |index: usize| plan.calls[index].entry.as_ref().and_then(|entry| entry.round);
        let main: Vec<_> =
            (0..plan.calls.len()).filter(|index| plan.calls[*index].owner.is_none()).collect();
        let mut number = 0;
        for step in main.chunk_by(|a, b| round(*a).is_some() && round(*a) == round(*b)) {
            let first = &plan.calls[step[0]];
            self.stamp.superseded |= plan.undo_stop.is_some_and(|stop| first.position > stop);
            let mut inputs = Vec::new();
            if first.entry.as_ref().is_none_or(|entry| entry.round.is_some()) {
                self.compactions()?;
                let facts = round(step[0]).map(|round| &plan.rounds[round]);
                self.rounds_until(round(step[0]).map_or(0, |round| round + 1), loader)?;
                for &index in step {
                    self.parts_until(plan.calls[index].position, loader)?;
                    let call = self.call(&plan.calls[index], loader)?;
                    inputs.push((!plan.calls[index].edits.is_empty()).then(|| call.input.clone()));
                    self.prose.push(Some(Part::ToolCall(call)));
                }
                number += 1;
                let mut message = self.stamp.message(
                    Role::Assistant,
                    &format!(":{number}"),
                    facts.and_then(|facts| facts.time),
                );
                (message.parts, message.refs) = (self.prose.take(), std::mem::take(&mut self.refs));
                (self.emit)(Output::Message(message))?;
            }
            let mut inputs = inputs.into_iter();
            step.iter().try_for_each(|index| {
                self.outcome(*index, inputs.next().flatten(), &results, loader)
            })?;
        }
        self.stamp.superseded |= plan.undo_stop.is_some();
        self.compactions()?;
        self.rounds_until(plan.rounds.len(), loader)?;
        self.parts_until(plan.parts.len(), loader)?;
        if ending::is_answered(self.request, plan) {
            let time = plan.rounds.last().and_then(|round| round.time);
            let mut message =
                self.stamp.message(Role::Assistant, &format!(":{}", number + 1), time);
            (message.parts, message.refs) = (self.prose.take(), std::mem::take(&mut self.refs));
            let period = ending::finish(&mut message, self.request, plan, &self.stamp);
            (self.emit)(Output::Paid(message, period))?;
        }
        self.compactions()
    }

    /// Emits the summaries that cover no round still to come.
    fn compactions(&mut self) -> Result<()> {
        let to_come = &self.plan.rounds[self.next_round..];
        let is_due = |(_, summary): &mut (usize, Summary<'_>)| {
            let covered = summary.tool_call_round_id().map(|id| hash(&*id));
            to_come.iter().all(|round| round.id != covered)
        };
        for (number, summary) in self.summaries.extract_if(.., is_due) {
            (self.emit)(Output::Compaction(ending::compaction(summary, number + 1, &self.stamp)))?;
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
                let thinking = round
                    .thinking()
                    .filter(|_| !plan.has_reasoning)
                    .and_then(|thinking| thinking.text());
                self.prose.push(thinking.and_then(|text| {
                    Part::reasoning(text.iter().map(|piece| piece.get()).collect::<String>())
                }));
                self.prose.push(
                    round
                        .response()
                        .filter(|_| !plan.has_text)
                        .and_then(|text| Part::text(text.get())),
                );
                Some(())
            })?;
        }
        Ok(())
    }

    fn parts_until(&mut self, end: usize, loader: &mut Loader<'_>) -> Result<()> {
        let start = self.next_part;
        self.next_part = start.max(end);
        for index in (start..end).filter(|_| self.detail >= Detail::Text) {
            match self.plan.claimed[index] {
                Claim::Call => self.prose.interrupt(),
                Claim::Edit => self.prose.edit(),
                Claim::Free => drop(loader.look(self.plan.parts[index], |json| {
                    let part = typed(json)?;
                    if self.prose.add(part, self.detail) {
                        self.refs.extend(json.reference());
                    }
                    Some(())
                })?),
            }
        }
        Ok(())
    }

    /// Runs `work` on a call's part.
    fn part<R>(
        &self,
        call: &Call,
        loader: &mut Loader<'_>,
        work: impl FnOnce(ToolInvocation<'_>) -> Option<R>,
    ) -> Result<Option<R>> {
        call.part
            .map_or(Ok(None), |part| loader.look(self.plan.parts[part], |json| work(json.into())))
    }

    fn call(&mut self, call: &Call, loader: &mut Loader<'_>) -> Result<ToolCall> {
        let mut mapped = support::tools::call(&*call.id, &call.name, RawJson::null());
        mapped.native_id =
            call.entry.as_ref().map(|entry| entry.full_id.clone()).filter(|id| *id != call.id);
        if self.detail >= Detail::Text {
            let mut reference = None;
            let mut input = self.plan.round_call(call, loader, |entry| {
                reference = entry.json().reference();
                entry.arguments().map(Json::to_arguments)
            })?;
            mapped.mcp_server = self.part(call, loader, |part| {
                input = input.take().or_else(|| tools::input(part));
                reference = reference.take().or_else(|| part.json().reference());
                tools::mcp_server(part)
            })?;
            mapped.input = input.unwrap_or(mapped.input);
            self.refs.extend(reference);
        }
        if call.is_subagent {
            mapped.category = ToolCategory::Agent;
        } else if mapped.mcp_server.is_some() {
            mapped.category = ToolCategory::Mcp;
        }
        Ok(mapped)
    }

    /// Emits what came of a call: its subagent's chat, then its result and edits.
    fn outcome(
        &mut self,
        index: usize,
        input: Option<RawJson>,
        results: &Results<'_>,
        loader: &mut Loader<'_>,
    ) -> Result<()> {
        let (plan, call) = (self.plan, &self.plan.calls[index]);
        let is_last = |round| round + 1 == plan.rounds.len();
        let unrun = call.part.is_none()
            && call.entry.as_ref().and_then(|entry| entry.round).is_some_and(is_last)
            && metadata(self.request)
                .is_some_and(|metadata| metadata.max_tool_calls_exceeded() == Some(true));
        let has_result = call.has_outcome || (call.entry.is_some() && self.has_results && !unrun);

        let mut message = self.stamp.message(Role::Tool, &format!(":result:{}", index + 1), None);
        let mut outcome = Outcome::default();
        if self.detail == Detail::Full || (call.is_subagent && self.detail == Detail::Text) {
            if let Some(stored) =
                call.entry.as_ref().and_then(|entry| results.get(&hash(&entry.full_id)))
            {
                loader.look(*stored, |json| {
                    message.refs.extend(json.reference());
                    typed(json).map(|stored| outcome.told(stored))
                })?;
            }
            self.part(call, loader, |part| {
                message.refs.extend(part.json().reference());
                outcome.shown(part);
                Some(())
            })?;
        }
        if call.is_subagent && !unrun {
            self.subagent(index, has_result.then_some(&outcome.result.text), results, loader)?;
        }
        outcome.result.call_id.clone_from(&call.id);
        message.parts.extend(
            has_result
                .then_some(Part::ToolResult(outcome.result))
                .into_iter()
                .chain(outcome.attachments),
        );
        for &part in call.edits.iter().filter(|_| self.detail == Detail::Full) {
            let found = loader.look(plan.parts[part], |json| {
                message.refs.extend(json.reference());
                typed::<ResponsePart<'_>>(json).map(edits::of)
            })?;
            for edit in found.into_iter().flatten() {
                let mut edit = FileEdit { call_id: Some(call.id.clone()), ..edit };
                input.iter().for_each(|input| edits::complete(&mut edit, &call.name, input));
                message.parts.push(Part::FileEdit(edit));
            }
        }
        if has_result || !call.edits.is_empty() {
            (self.emit)(Output::Message(message))
        } else {
            Ok(())
        }
    }

    /// A subagent has no record of its own: only its task, its calls, and its answer.
    fn subagent(
        &mut self,
        index: usize,
        result: Option<&String>,
        results: &Results<'_>,
        loader: &mut Loader<'_>,
    ) -> Result<()> {
        let (plan, call) = (self.plan, &self.plan.calls[index]);
        let mut chat =
            Chat::new(ChatKind::Subagent, if call.id.is_empty() { "subagent" } else { &call.id });
        let (mut task, mut answer, mut model) = (None, None, None);
        self.part(call, loader, |part| {
            let ToolData::Subagent(data) = part.data()? else { return None };
            let owned = |text: Option<Str<'_>>| text.map(Cow::into_owned);
            (chat.title, chat.agent_name, model) =
                (owned(data.description()), owned(data.agent_name()), owned(data.model_name()));
            (task, answer) = (
                owned(data.prompt().map(|text| text.get())),
                owned(data.result().map(|text| text.get())),
            );
            Some(())
        })?;
        let arguments = plan.round_call(call, loader, |entry| {
            Document::parse(entry.arguments()?.to_arguments().as_str().into()).ok()
        })?;
        let argument = |key| arguments.as_ref()?.root().peek::<Str<'_>>(key).map(Cow::into_owned);
        chat.title = chat.title.or_else(|| argument("description"));
        chat.agent_name = chat.agent_name.or_else(|| argument("agentName"));
        (self.emit)(Output::Enter(chat))?;

        let said = |stamp: &Stamp, role, what: &str, parts: Option<Part>| Message {
            parts: parts.into_iter().collect(),
            model: model.clone().filter(|_| role == Role::Assistant),
            ..stamp.message(role, what, None)
        };
        if let Some(task) = task.or_else(|| argument("prompt")).or_else(|| argument("query")) {
            (self.emit)(Output::Message(said(
                &self.stamp,
                Role::User,
                &format!(":task:{}", index + 1),
                Part::text(task),
            )))?;
        }
        for &child in &call.children {
            let mapped = self.call(&plan.calls[child], loader)?;
            let input = Some(mapped.input.clone());
            let mut message = said(
                &self.stamp,
                Role::Assistant,
                &format!(":call:{}", child + 1),
                Some(Part::ToolCall(mapped)),
            );
            message.refs = std::mem::take(&mut self.refs);
            (self.emit)(Output::Message(message))?;
            self.outcome(child, input, results, loader)?;
        }
        if let Some(result) = result {
            let text = Part::text(answer.unwrap_or_else(|| result.clone()));
            (self.emit)(Output::Message(said(
                &self.stamp,
                Role::Assistant,
                &format!(":answer:{}", index + 1),
                text,
            )))?;
        }
        (self.emit)(Output::Leave)
    }
}
