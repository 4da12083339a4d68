//! One pass over the parts of a response, which finds its calls, subagents and edits.

use super::join::Signature;
use super::names::{is_internal, model_name};
use super::plan::{Call, Claim, Plan};
use super::{edits, tools};
use crate::container::json::Str;
use crate::container::{HashedMap, hash};
use crate::formats::copilot_chat::loader::{Loader, typed};
use crate::formats::copilot_chat::{Request, Resource, ResponsePart, ToolData, ToolInvocation};
use crate::model::{Result, ToolCategory};
use std::borrow::Cow;

/// The mapping of subagents is recursive. One that lies deeper stands beside its parent.
const MAX_NESTING: usize = 16;

/// A part that changes files.
#[derive(Clone, Copy)]
pub(super) struct EditPart {
    pub part: usize,
    /// How many calls were shown before it.
    pub calls_before: usize,
}

pub(super) struct Survey<'p, 'a> {
    plan: &'p mut Plan<'a>,
    /// The id of the stop from which the turn was undone.
    undone_from: Option<Str<'a>>,
    edits: Vec<EditPart>,
    /// The calls that started a subagent, by the hash of their id.
    subagents: HashedMap<usize>,
    /// The latest of them in the main chat.
    latest_subagent: Option<usize>,
}

impl<'p, 'a> Survey<'p, 'a> {
    /// Fills in what the parts tell, and gives the edits.
    pub(super) fn run(
        plan: &'p mut Plan<'a>,
        request: Request<'a>,
        loader: &mut Loader<'_>,
    ) -> Result<Vec<EditPart>> {
        let mut survey = Self {
            plan,
            undone_from: request.should_be_removed_on_send().and_then(|it| it.after_undo_stop()),
            edits: Vec::new(),
            subagents: HashedMap::default(),
            latest_subagent: None,
        };
        for index in 0..survey.plan.parts.len() {
            let json = survey.plan.parts[index];
            loader.look(json, |json| typed(json).map(|part| survey.part(index, part)))?;
        }
        Ok(survey.edits)
    }

    fn part(&mut self, index: usize, part: ResponsePart<'_>) {
        match part {
            ResponsePart::ToolInvocation(call) => self.invocation(index, call),
            ResponsePart::Markdown(_)
            | ResponsePart::Plain(_)
            | ResponsePart::MarkdownContent(_) => self.plan.has_text = true,
            ResponsePart::Thinking(thinking) if !self.plan.has_reasoning => {
                let mut pieces = thinking.value().into_iter().flat_map(|value| value.iter());
                self.plan.has_reasoning = pieces.any(|text| !text.undecoded().is_empty());
            }
            ResponsePart::AutoModeResolution(auto) => {
                let model = auto.resolved_model().or_else(|| auto.resolved()?.peek("id"));
                self.plan.auto_model = model.map(Cow::into_owned);
            }
            ResponsePart::UndoStop(stop)
                if self.undone_from.is_some() && stop.id() == self.undone_from =>
            {
                self.plan.undo_stop = Some(index);
            }
            ResponsePart::Unknown(_) => drop(part.note_unknown()),
            _ if edits::is_edit(part) => {
                self.edits.push(EditPart { part: index, calls_before: self.plan.calls.len() });
            }
            _ => {}
        }
    }

    fn invocation(&mut self, index: usize, part: ToolInvocation<'_>) {
        let tool_id = part.tool_id().unwrap_or_default();
        if is_internal(&tool_id) {
            return;
        }
        let (id, data) = (part.tool_call_id().unwrap_or_default(), part.data());
        let mut call = Call {
            owner: self.owner(part, &id),
            id: id.into(),
            name: model_name(&tool_id),
            part: Some(index),
            position: index,
            has_outcome: tools::has_outcome(part, data),
            ..Call::default()
        };
        match data {
            Some(ToolData::Terminal(terminal)) => {
                call.command = terminal.original_command().map(|it| Signature::of(it.undecoded()));
                if self.plan.terminal_cwd.is_none() {
                    self.plan.terminal_cwd = terminal.cwd().and_then(Resource::to_path);
                }
            }
            Some(unknown @ ToolData::Unknown(_)) => drop(unknown.note_unknown()),
            _ => {}
        }
        let calls = &mut self.plan.calls;
        let delegates =
            matches!(data, Some(ToolData::Subagent(_))) || call.category() == ToolCategory::Agent;
        let owners = std::iter::successors(call.owner, |owner| calls[*owner].owner);
        if delegates && owners.count() >= MAX_NESTING {
            call.owner = call.owner.and_then(|owner| calls[owner].owner);
        }
        call.is_subagent = delegates;
        if call.is_subagent {
            self.subagents.insert(hash(&call.id), calls.len());
            if call.owner.is_none() {
                self.latest_subagent = Some(calls.len());
            }
        }
        self.plan.claimed[index] = Claim::Call;
        calls.push(call);
    }

    /// Since 2026 a subagent's call names its parent. Before, it only followed it.
    fn owner(&self, part: ToolInvocation<'_>, id: &str) -> Option<usize> {
        match part.sub_agent_invocation_id().filter(|parent| parent != id) {
            Some(parent) => self.subagents.get(&hash(&*parent)).copied().or(self.latest_subagent),
            None => self.latest_subagent.filter(|_| part.from_sub_agent() == Some(true)),
        }
    }
}
