//! Calls, and what the events before their results tell of them.

use super::{Spawn, content, task_key};
use crate::container::json::{Json, List, Str};
use crate::formats::deepseek::{self as native, Approval, Block, Call, Diff, EditMeta, Job, Step};
use crate::formats::support::{ChatNo, Sink, edits, paths, tools};
use crate::model::{
    Detail, EditOp, FileEdit, Message, Part, RawJson, Result, ToolCall, ToolCategory, ToolResult,
    ToolStatus,
};
use std::collections::HashMap;
use std::path::Path;

#[derive(Clone, Default)]
pub(super) struct Calls {
    pub cwd: Option<String>,
    pub spawns: Vec<Spawn>,
    open: HashMap<String, Open>,
}

/// A call without a result so far.
#[derive(Clone, Default)]
struct Open {
    is_shell: bool,
    approval: Option<String>,
    verdict: Option<ToolStatus>,
    exit_code: Option<i64>,
    duration_ms: Option<u64>,
    edits: Vec<FileEdit>,
}

fn category(name: &str) -> ToolCategory {
    if name.starts_with("subagent") { ToolCategory::Agent } else { tools::category(name) }
}

pub(super) fn call(id: String, name: &str, input: RawJson) -> ToolCall {
    ToolCall { category: category(name), ..tools::call(id, name, input) }
}

fn id_of(call: Call<'_>) -> Str<'_> {
    call.sub_call_id().or_else(|| call.call_id()).or_else(|| call.id()).unwrap_or_default()
}

impl Calls {
    pub(super) fn is_open(&self, call: Call<'_>) -> bool {
        self.open.contains_key(&*id_of(call))
    }

    pub(super) fn open(&mut self, stored: Call<'_>, out: &Sink<'_>) -> Option<Part> {
        let (id, name) = (id_of(stored).into_owned(), stored.name().unwrap_or_default());
        let category = category(&name);
        let mut open = Open { is_shell: category == ToolCategory::Shell, ..Open::default() };
        let call = tools::is_kept(out.cx.detail, category, Some(&id)).then(|| {
            call(
                id.clone(),
                &name,
                stored.arguments().map_or_else(RawJson::null, Json::to_arguments),
            )
        });
        if let Some(call) = call.as_ref().filter(|_| out.wants(Detail::Full))
            && category == ToolCategory::Edit
            && call.argument(&["command"]).as_deref() != Some("view")
        {
            open.edits = edits::of_call(call, self.cwd.as_deref());
        }
        self.open.insert(id, open);
        call.map(Part::ToolCall)
    }

    /// Emits a message, and remembers its calls that start subagents.
    pub(super) fn emit(
        &mut self,
        chat: ChatNo,
        message: Message,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let spawn = |part: &Part| match part {
            Part::ToolCall(call) if call.category == ToolCategory::Agent && !message.inherited => {
                Some((call.id.clone(), call.argument(&["prompt"]).as_deref().map(task_key)))
            }
            _ => None,
        };
        let (found, time): (Vec<_>, _) =
            (message.parts.iter().filter_map(spawn).collect(), message.timestamp);
        out.message(chat, message)?;
        let spawn =
            |(id, prompt): (String, _)| Spawn { prompt, time, place: out.spawned_by(Some(&id)) };
        self.spawns.extend(found.into_iter().map(spawn));
        Ok(())
    }

    pub(super) fn settled(&mut self, job: Job<'_>) -> Option<()> {
        let open = self.open.get_mut(&*id_of(job.tool_call()?))?;
        open.duration_ms =
            job.finished_at().zip(job.started_at()).and_then(|(end, start)| end.since(start));
        open.exit_code = job.detail()?.strip_prefix("exit code: ")?.parse().ok();
        Some(())
    }

    pub(super) fn approval(&mut self, approval: Approval<'_>) -> Option<()> {
        let id = approval.id()?;
        let Some(outcome) = approval.outcome() else {
            self.open.get_mut(&*approval.call_id()?)?.approval = Some(id.into());
            return Some(());
        };
        let open = self.open.values_mut().find(|open| open.approval.as_deref() == Some(&id))?;
        open.verdict = match &*outcome {
            "rejected" | "unavailable" => Some(ToolStatus::Denied),
            "cancelled" => Some(ToolStatus::Cancelled),
            _ => None,
        };
        Some(())
    }

    /// The parts of a result. `data` is that of its event, which a script's call fills itself.
    pub(super) fn close(
        &mut self,
        data: Step<'_>,
        home: Option<&Path>,
        out: &Sink<'_>,
    ) -> Vec<Part> {
        let message = data.message().unwrap_or(native::Message::from(data.json()));
        let wrapper = |block| if let Block::ToolResult(it) = block { Some(it) } else { None };
        let body = List::each(message.content()).find_map(wrapper).unwrap_or(message);
        let id = body.tool_call_id().or_else(|| message.source()?.call_id());
        let id = id.unwrap_or_else(|| id_of(data.json().into()));
        let mut open = self.open.remove(&*id).unwrap_or_default();
        if !out.wants(Detail::Full) {
            return Vec::new();
        }
        let failed = body.is_error().unwrap_or(data.error().is_some());
        let mut result = ToolResult::new(&*id, content::text(body.content()), Some(failed));
        result.duration_ms = open.duration_ms;
        // After a crash or a fork, the client makes up errors for the calls left open.
        match data.error().and_then(|error| error.code()).as_deref() {
            Some("TOOL_OUTCOME_UNKNOWN") => result.status = None,
            Some("TOOL_NOT_STARTED" | "ABORTED" | "ABORTED_BEFORE_DISPATCH") => {
                result.status = Some(ToolStatus::Cancelled);
            }
            _ if failed => result.status = open.verdict.or(result.status),
            _ => {}
        }
        let last_line = result.text.trim_end().rsplit('\n').next().filter(|_| open.is_shell);
        let note = last_line.and_then(|line| line.strip_prefix('[')?.strip_suffix(']'));
        let was_killed =
            note.is_some_and(|it| it.starts_with("timed out") || it.starts_with("killed by"));
        match open.exit_code.or_else(|| note?.strip_prefix("exit code: ")?.parse().ok()) {
            Some(code) => result.exited(Some(code)),
            None if was_killed => result.status = Some(ToolStatus::Error),
            None => {}
        }
        if result.status != Some(ToolStatus::Ok) {
            open.edits.clear();
        }
        let edits = self.edits(open.edits, data.meta().map(EditMeta::from));
        let edit = |edit| Part::FileEdit(FileEdit { call_id: Some(id.to_string()), ..edit });
        let extras = List::each(body.content()).filter_map(|block| content::extra(block, home));
        [Part::ToolResult(result)]
            .into_iter()
            .chain(edits.into_iter().map(edit))
            .chain(extras)
            .collect()
    }

    /// What the tool says that it changed, or else what it was asked to.
    fn edits(&self, asked: Vec<FileEdit>, meta: Option<EditMeta<'_>>) -> Vec<FileEdit> {
        let edit = |diff: Diff<'_>| {
            Some(FileEdit {
                path: paths::resolve(self.cwd.as_deref(), &diff.path()?),
                old: diff.old_text().map(String::from),
                new: diff.new_text().map(String::from),
                ..FileEdit::default()
            })
        };
        let told: Vec<_> = List::each(meta.and_then(EditMeta::diffs)).filter_map(edit).collect();
        let mut edits = if told.is_empty() { asked } else { told };
        if !edits.is_empty() && meta.and_then(EditMeta::operation).as_deref() == Some("create") {
            edits.iter_mut().for_each(|edit| edit.op = EditOp::Create);
        }
        edits
    }
}
