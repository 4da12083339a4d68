//! Joins the two records of each tool call, and finds what belongs to which.
//!
//! A call is a part of the response, with its place and approval, and an entry in a round, with its
//! true arguments. Their ids agree only since extension 0.45. Either side can have extras.

use super::names::{is_internal, model_name, provider_id};
use crate::container::json::{Json, List};
use crate::container::{HashedMap, hash};
use crate::formats::copilot_chat::loader::{Loader, typed};
use crate::formats::copilot_chat::{
    Request, Resource, ResponsePart, ResultMetadata, Round, RoundCall, ToolData, ToolInvocation,
};
use crate::formats::support::{paths, tools};
use crate::model::{Result, Timestamp, ToolCategory};
use std::borrow::Cow;
use std::collections::VecDeque;

pub(super) struct Plan<'a> {
    /// These may be elided: look at them through the loader.
    pub parts: Vec<Json<'a>>,
    pub rounds: Vec<RoundFacts<'a>>,
    /// For each part.
    pub claimed: Vec<Claim>,
    /// In the order they were shown.
    pub calls: Vec<Call>,
    pub has_text: bool,
    pub has_reasoning: bool,
    pub auto_model: Option<String>,
    pub terminal_cwd: Option<String>,
    /// The part at which the turn was undone.
    pub undo_stop: Option<usize>,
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
    pub id: Option<u64>,
    pub time: Option<Timestamp>,
    pub model: Option<String>,
    pub reasoning_tokens: Option<u64>,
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
    pub edits: Vec<usize>,
    command: Option<Signature>,
}

/// A call in a round.
#[derive(Clone)]
pub(super) struct Entry {
    /// Absent if the turn before made the call, and this one ran it.
    pub round: Option<usize>,
    pub nth: usize,
    pub full_id: String,
    name: String,
    command: Option<Signature>,
    /// Its place among the turn's entries.
    rank: usize,
}

/// The first letters and digits of a command, which are the same however it is escaped.
type Signature = Vec<u8>;

fn signature(undecoded: &[u8]) -> Signature {
    undecoded.iter().copied().filter(u8::is_ascii_alphanumeric).take(96).collect()
}

pub(super) fn metadata(request: Request<'_>) -> Option<ResultMetadata<'_>> {
    request.result()?.metadata()
}

fn entries_of(round: Round<'_>, index: Option<usize>) -> impl Iterator<Item = Entry> {
    List::each(round.tool_calls()).enumerate().map(move |(nth, call)| {
        let name = call.name().unwrap_or_default().into_owned();
        let arguments =
            call.arguments().filter(|_| name == "run_in_terminal").and_then(Json::raw_str);
        const KEY: &[u8] = b"\"command\\\"";
        let command = arguments.and_then(|text| {
            Some(signature(&text[memchr::memmem::find(text, KEY)? + KEY.len()..]))
        });
        Entry {
            round: index,
            nth,
            full_id: call.id().unwrap_or_default().into(),
            name,
            command,
            rank: 0,
        }
    })
}

/// The calls that a turn left unrun when it reached the limit of calls.
pub(super) fn unrun(request: Request<'_>, loader: &mut Loader<'_>) -> Result<Vec<Entry>> {
    let stopped =
        metadata(request).filter(|metadata| metadata.max_tool_calls_exceeded() == Some(true));
    let Some(last) =
        stopped.and_then(|metadata| metadata.tool_call_rounds()?.json().children().last())
    else {
        return Ok(Vec::new());
    };
    Ok(loader
        .look(last, |json| Some(entries_of(typed(json)?, None).collect()))?
        .unwrap_or_default())
}

impl<'a> Plan<'a> {
    /// `entries` are calls that the turn before left for this one to run.
    pub(super) fn new(
        request: Request<'a>,
        mut entries: Vec<Entry>,
        loader: &mut Loader<'_>,
    ) -> Result<Self> {
        let response = request.json().get("response").filter(|_| request.response().is_some());
        let parts: Vec<_> = match response {
            Some(list) if list.is_array() => list.children().collect(),
            lone => lone
                .filter(|lone| !lone.is_object() || lone.children().next().is_some())
                .into_iter()
                .collect(),
        };
        let mut plan = Self {
            claimed: vec![Claim::Free; parts.len()],
            parts,
            rounds: Vec::new(),
            calls: Vec::new(),
            has_text: false,
            has_reasoning: false,
            auto_model: None,
            terminal_cwd: None,
            undo_stop: None,
        };
        let rounds = metadata(request).and_then(ResultMetadata::tool_call_rounds);
        for json in rounds.into_iter().flat_map(|rounds| rounds.json().children()) {
            let facts = loader.look(json, |loaded| {
                let round: Round<'_> = typed(loaded)?;
                entries.extend(entries_of(round, Some(plan.rounds.len())));
                Some(RoundFacts {
                    json,
                    id: round.id().map(|id| hash(&*id)),
                    time: super::real(round.timestamp()),
                    model: round.model_id().map(Cow::into_owned),
                    reasoning_tokens: round.thinking().and_then(|thinking| thinking.tokens()),
                })
            })?;
            plan.rounds.extend(facts);
        }
        let stop = request.should_be_removed_on_send().and_then(|undone| undone.after_undo_stop());
        let mut edits = Vec::new();
        let mut subagents = HashedMap::default();
        for index in 0..plan.parts.len() {
            loader.look(plan.parts[index], |json| {
                let part = typed(json)?;
                edits.extend(plan.survey(index, part, stop.as_deref(), &mut subagents));
                Some(())
            })?;
        }
        let extras = plan.join(entries);
        edits.into_iter().try_for_each(|edit| plan.assign(edit, loader))?;
        plan.insert(extras);
        for index in 0..plan.calls.len() {
            plan.calls[index]
                .owner
                .into_iter()
                .for_each(|owner| plan.calls[owner].children.push(index));
        }
        Ok(plan)
    }

    /// Notes what a part is. For an edit, gives its index, its file's name, and the calls so far.
    fn survey(
        &mut self,
        index: usize,
        part: ResponsePart<'_>,
        stop: Option<&str>,
        subagents: &mut HashedMap<usize>,
    ) -> Option<(usize, String, usize)> {
        let path = match part {
            ResponsePart::TextEditGroup(group) => group.uri(),
            ResponsePart::NotebookEditGroup(group) => group.uri(),
            ResponsePart::ExternalEdit(edit) => edit.uri(),
            ResponsePart::WorkspaceEdit(_) => None,
            _ => {
                match part {
                    ResponsePart::ToolInvocation(call) => self.invocation(index, call, subagents),
                    ResponsePart::Markdown(_)
                    | ResponsePart::Plain(_)
                    | ResponsePart::MarkdownContent(_) => self.has_text = true,
                    ResponsePart::Thinking(thinking) => {
                        let mut pieces =
                            thinking.value().into_iter().flat_map(|value| value.iter());
                        self.has_reasoning |= pieces.any(|text| !text.undecoded().is_empty());
                    }
                    ResponsePart::AutoModeResolution(auto) => {
                        let model = auto.resolved_model().or_else(|| auto.resolved()?.peek("id"));
                        self.auto_model = model.map(Cow::into_owned);
                    }
                    ResponsePart::UndoStop(it) if stop.is_some() && it.id().as_deref() == stop => {
                        self.undo_stop = Some(index)
                    }
                    ResponsePart::Unknown(_) => drop(part.note_unknown()),
                    _ => {}
                }
                return None;
            }
        };
        let name = path.and_then(|uri| uri.path()).map(|path| paths::base_name(&path).to_owned());
        Some((index, name.unwrap_or_default(), self.calls.len()))
    }

    /// `subagents` has the calls that started one, by id, and the latest under 0.
    fn invocation(
        &mut self,
        index: usize,
        part: ToolInvocation<'_>,
        subagents: &mut HashedMap<usize>,
    ) {
        let tool_id = part.tool_id().unwrap_or_default();
        if is_internal(&tool_id) {
            return;
        }
        let (id, name) = (part.tool_call_id().unwrap_or_default(), model_name(&tool_id));
        let parent = part.sub_agent_invocation_id().filter(|parent| *parent != id);
        let is_child = parent.is_some() || part.from_sub_agent() == Some(true);
        let owner = parent
            .and_then(|parent| subagents.get(&hash(&*parent)))
            .or(subagents.get(&0))
            .filter(|_| is_child)
            .copied();
        let mut call =
            Call { id: id.into(), part: Some(index), position: index, owner, ..Call::default() };
        call.is_subagent = tools::category(&name) == ToolCategory::Agent;
        let data = part.data();
        match data {
            Some(ToolData::Terminal(terminal)) => {
                call.command =
                    terminal.original_command().map(|command| signature(command.undecoded()));
                self.terminal_cwd =
                    self.terminal_cwd.take().or_else(|| terminal.cwd().and_then(Resource::to_path));
            }
            Some(ToolData::Subagent(_)) => call.is_subagent = true,
            Some(unknown @ ToolData::Unknown(_)) => drop(unknown.note_unknown()),
            _ => {}
        }
        // Subagents nest only so deep, and neither does the mapping.
        let depth = std::iter::successors(owner, |owner| self.calls[*owner].owner).count();
        call.is_subagent &= depth < 16;
        if call.is_subagent {
            subagents.insert(hash(&call.id), self.calls.len());
            subagents.extend((!is_child).then_some((0, self.calls.len())));
        }
        self.claimed[index] = Claim::Call;
        self.calls.push(Call { name, has_outcome: super::tools::has_outcome(part, data), ..call });
    }

    /// Pairs by id, then by name and command, then by name and order. Gives the entries left over.
    fn join(&mut self, entries: Vec<Entry>) -> Vec<Entry> {
        let mut by_id: HashedMap<VecDeque<usize>> = HashedMap::default();
        let mut by_name = by_id.clone();
        for (rank, entry) in entries.iter().enumerate() {
            by_id.entry(hash(provider_id(&entry.full_id))).or_default().push_back(rank);
            by_name.entry(hash(&entry.name)).or_default().push_back(rank);
        }
        let mut entries: Vec<_> = entries
            .into_iter()
            .enumerate()
            .map(|(rank, entry)| Some(Entry { rank, ..entry }))
            .collect();
        for pass in 0..3 {
            for call in
                self.calls.iter_mut().filter(|call| call.entry.is_none() && call.owner.is_none())
            {
                let queue = match pass {
                    0 => by_id.get_mut(&hash(provider_id(&call.id))),
                    _ => by_name.get_mut(&hash(&call.name)),
                };
                let Some(queue) = queue else { continue };
                while queue.pop_front_if(|rank| entries[*rank].is_none()).is_some() {}
                let fits = |entry: &Entry| {
                    pass != 1
                        || entry
                            .command
                            .as_ref()
                            .zip(call.command.as_ref())
                            .is_some_and(|(long, short)| long.starts_with(short))
                };
                let rank =
                    queue.iter().take(256).find(|rank| entries[**rank].as_ref().is_some_and(fits));
                call.entry = rank.and_then(|rank| entries[*rank].take());
            }
        }
        // A tool whose two names are new to this library: pair in order, if nothing else is left.
        let mut extras: Vec<_> = entries.into_iter().flatten().collect();
        let is_strange = |call: &&mut Call| {
            call.entry.is_none()
                && call.owner.is_none()
                && call.name != "manage_todo_list"
                && tools::category(&call.name) == ToolCategory::Other
        };
        let strangers: Vec<_> = self.calls.iter_mut().filter(is_strange).collect();
        if strangers.len() == extras.len() {
            strangers
                .into_iter()
                .zip(extras.drain(..))
                .for_each(|(call, entry)| call.entry = Some(entry));
        }
        for call in &mut self.calls {
            let Some(entry) = &call.entry else { continue };
            call.name.clone_from(&entry.name);
            if entry.round.is_none() || call.id.is_empty() {
                provider_id(&entry.full_id).clone_into(&mut call.id);
            }
        }
        extras
    }

    /// Gives an edit to the call that made it: among the last edit calls, one that names the file.
    fn assign(
        &mut self,
        (part, file, calls_before): (usize, String, usize),
        loader: &mut Loader<'_>,
    ) -> Result<()> {
        let edits = |index: &usize| tools::category(&self.calls[*index].name) == ToolCategory::Edit;
        let round = |index: usize| self.calls[index].entry.as_ref().and_then(|entry| entry.round);
        let Some(last) = calls_before.checked_sub(1) else { return Ok(()) };
        let same_round = |index: &usize| {
            *index == last || (round(last).is_some() && round(*index) == round(last))
        };
        let candidates: Vec<_> =
            (0..calls_before).rev().take(64).take_while(same_round).filter(edits).collect();
        let mut chosen = candidates.first().copied();
        for &index in candidates.iter().filter(|_| candidates.len() > 1) {
            let names_it = |call: RoundCall<'_>| {
                Some(memchr::memmem::find(call.arguments()?.raw(), file.as_bytes()).is_some())
            };
            if self.round_call(&self.calls[index], loader, names_it)? == Some(true) {
                chosen = Some(index);
                if self.calls[index].edits.is_empty() {
                    break;
                }
            }
        }
        if let Some(index) = chosen {
            self.claimed[part] = Claim::Edit;
            self.calls[index].edits.push(part);
        }
        Ok(())
    }

    /// Puts each call that has no part after the one that the model made before it.
    fn insert(&mut self, extras: Vec<Entry>) {
        if extras.is_empty() {
            return;
        }
        let mut extras = extras.into_iter().peekable();
        let bare = |entry: Entry, position| Call {
            id: provider_id(&entry.full_id).to_owned(),
            name: entry.name.clone(),
            is_subagent: tools::category(&entry.name) == ToolCategory::Agent,
            entry: Some(entry),
            position,
            ..Call::default()
        };
        let (mut moved, mut position) = (Vec::new(), 0);
        for call in std::mem::take(&mut self.calls) {
            while let Some(extra) = extras
                .next_if(|extra| call.entry.as_ref().is_some_and(|entry| extra.rank < entry.rank))
            {
                self.calls.push(bare(extra, position));
            }
            position = call.position;
            moved.push(self.calls.len());
            self.calls.push(Call { owner: call.owner.map(|owner| moved[owner]), ..call });
        }
        self.calls.extend(extras.map(|extra| bare(extra, position)));
    }

    /// Runs `work` on a call's entry in its round.
    pub(super) fn round_call<R>(
        &self,
        call: &Call,
        loader: &mut Loader<'_>,
        work: impl FnOnce(RoundCall<'_>) -> Option<R>,
    ) -> Result<Option<R>> {
        let Some((round, nth)) =
            call.entry.as_ref().and_then(|entry| Some((entry.round?, entry.nth)))
        else {
            return Ok(None);
        };
        loader.look(self.rounds[round].json, |json| {
            work(List::each(Round::from(json).tool_calls()).nth(nth)?)
        })
    }
}
