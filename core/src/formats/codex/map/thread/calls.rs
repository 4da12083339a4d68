//! Pairs calls with their outputs and with the events that tell how they ended.

use super::Thread;
use crate::container::json::{Document, List, Str};
use crate::container::{Hashes, hash};
use crate::formats::codex::map::tools::{self, Ending};
use crate::formats::codex::{Outcome, Spawn};
use crate::formats::openai_responses::{self as responses, Call, Content, Output};
use crate::formats::support::Sink;
use crate::model::{Detail, FileEdit, Message, Part, Result, Role, ToolResult, ToolStatus};

#[derive(Clone, Default)]
pub(super) struct Calls {
    open: Vec<OpenCall>,
    seen: Hashes,
    /// In code mode the model writes scripts, and what they run has ids of its own.
    code_mode: bool,
}

#[derive(Clone)]
struct OpenCall {
    id: String,
    name: String,
    requested: Vec<FileEdit>,
    ending: Ending,
}

/// A killed process leaves calls that never end.
const MAX_OPEN: usize = 256;

fn edit_parts(edits: Vec<FileEdit>, call_id: Option<&str>) -> impl Iterator<Item = Part> {
    edits
        .into_iter()
        .map(move |edit| Part::FileEdit(FileEdit { call_id: call_id.map(str::to_owned), ..edit }))
}

impl Thread {
    pub(super) fn call(
        &mut self,
        item: Call<'_>,
        gets_output: bool,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let call = responses::map::call(item, out.cx.detail);
        self.calls.seen.insert(hash(&call.id));
        self.calls.code_mode |= call.name == "exec";
        if gets_output {
            let requested = tools::requested_edits(item, &call.input, self.cwd.as_deref());
            let open = &mut self.calls.open;
            open.drain(..open.len().saturating_sub(MAX_OPEN));
            open.push(OpenCall {
                id: call.id.clone(),
                name: call.name.clone(),
                requested,
                ending: Ending::default(),
            });
        }
        self.answer_with(item.id().or_else(|| item.call_id()), Part::ToolCall(call), out)
    }

    pub(super) fn output(&mut self, item: Output<'_>, out: &mut Sink<'_>) -> Result<()> {
        let id = item.call_id();
        let answers = |call: &OpenCall| match &id {
            Some(id) => call.id == *id,
            None => item.name().is_none_or(|name| call.name == name),
        };
        let at = self.calls.open.iter().rposition(answers);
        let call = at.map(|at| self.calls.open.remove(at));
        let spawns = call.as_ref().is_some_and(|call| call.name == "spawn_agent");
        let mut result = if out.wants(Detail::Full) || spawns {
            tools::result(item.output())
        } else {
            ToolResult::default()
        };
        result.call_id =
            call.as_ref().map_or_else(|| id.unwrap_or_default().into(), |call| call.id.clone());
        if let Some(tools) = item.tools().filter(|_| out.wants(Detail::Full)) {
            result.text = tools.to_raw_json().to_string();
        }
        if spawns && let Ok(answer) = Document::parse(result.text.as_str().into()) {
            let names = ["agent_id", "task_name"]
                .into_iter()
                .filter_map(|key| answer.root().peek::<Str<'_>>(key));
            for name in names {
                self.spawns.insert(hash(&*name), result.call_id.clone());
            }
        }
        let (requested, ending) =
            call.map(|call| (call.requested, call.ending)).unwrap_or_default();
        let mut message = self.result_message(item.id(), result, requested, ending);
        if out.wants(Detail::Full) {
            message.parts.extend(item.output().into_iter().flat_map(Content::attachments));
        }
        self.enqueue(message, out)
    }

    fn result_message(
        &mut self,
        id: Option<Str<'_>>,
        mut result: ToolResult,
        requested: Vec<FileEdit>,
        ending: Ending,
    ) -> Message {
        ending.apply(&mut result);
        let applied = matches!(result.status, None | Some(ToolStatus::Ok));
        let edits = if ending.edits.is_empty() && applied { requested } else { ending.edits };
        let mut message = self.message(Role::Tool, id);
        let call_id = result.call_id.clone();
        message.parts.push(Part::ToolResult(result));
        message.parts.extend(edit_parts(edits, Some(&call_id)));
        message
    }

    pub(super) fn outcome(&mut self, outcome: Outcome<'_>, out: &mut Sink<'_>) -> Result<()> {
        // A reviewer's calls are in its own rollout, and a `!` command has a user item.
        if self.reviewing || outcome.source().is_some_and(|source| source == "user_shell") {
            return Ok(());
        }
        let id = outcome.call_id().or_else(|| outcome.id()).unwrap_or_default();
        let ending = Ending::new(outcome, self.cwd.as_deref());
        let is_new = !self.calls.seen.contains(&hash(&*id));
        let runs_it = |call: &&mut OpenCall| {
            call.id == id || (is_new && matches!(&*call.name, "exec" | "wait"))
        };
        if let Some(call) = self.calls.open.iter_mut().rev().find(runs_it) {
            call.ending.merge(ending);
        } else if !is_new {
            self.late_ending(&id, ending);
        } else if !self.calls.code_mode {
            let (call, result) = tools::from_event(&id, outcome);
            self.calls.seen.insert(hash(&*id));
            let reference = self.line.reference.clone();
            self.answer_with(None, Part::ToolCall(call), out)?;
            self.line.reference = reference;
            let message = self.result_message(
                None,
                ToolResult { call_id: id.into(), ..result },
                Vec::new(),
                ending,
            );
            self.enqueue(message, out)?;
        } else if !ending.edits.is_empty() {
            self.notice(edit_parts(ending.edits, None).collect(), out)?;
        }
        Ok(())
    }

    /// An event can follow the output, which is held until the next model call.
    fn late_ending(&mut self, id: &str, ending: Ending) {
        let outputs = self.response.iter_mut().flat_map(|response| &mut response.followers);
        for Message { parts, .. } in outputs {
            if let Some(Part::ToolResult(result)) = parts.first_mut()
                && result.call_id == id
            {
                ending.apply(result);
                if !ending.edits.is_empty() || !matches!(result.status, None | Some(ToolStatus::Ok))
                {
                    parts.retain(|part| !matches!(part, Part::FileEdit(_)));
                }
                return parts.extend(edit_parts(ending.edits, Some(id)));
            }
        }
    }

    pub(super) fn spawn(&mut self, spawn: Spawn<'_>) {
        let Some(call) = spawn.call_id().or(spawn.event_id()).or(spawn.id()) else {
            return;
        };
        let threads = spawn.new_thread_id().into_iter().chain(spawn.agent_thread_id());
        for thread in threads.chain(List::each(spawn.receiver_thread_ids())) {
            self.spawns.offer(hash(&*thread), || call.to_string());
        }
    }
}
