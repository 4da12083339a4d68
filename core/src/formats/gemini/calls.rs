//! Calls and results of the tools of Gemini CLI, which Qwen Code has kept.

use super::{FileDiff, ResultDisplay};
use crate::container::json::Str;
use crate::formats::gemini_parts::{FunctionCall, FunctionResponse, Parts, map::push_rest};
use crate::formats::support::{Sink, edits, tools};
use crate::model::{Detail, EditOp, FileEdit, Part, RawJson, ToolCategory, ToolResult, ToolStatus};
use std::collections::VecDeque;

/// Calls that are never answered must not pile up.
const MAX_OPEN: usize = 1024;

/// For a while each subagent was a tool of its own.
const AGENTS: [&str; 4] = ["codebase_investigator", "generalist", "cli_help", "browser_agent"];

const REFUSALS: [&str; 4] =
    ["User denied", "User did not allow", "denied by policy", "permission was declined"];

/// The calls that have no result yet.
#[derive(Clone, Default)]
pub(crate) struct Calls {
    open: VecDeque<Open>,
    unnamed: u64,
}

#[derive(Clone)]
struct Open {
    id: String,
    has_id: bool,
    name: String,
    edits: Vec<FileEdit>,
}

/// What the client stored of a call's end.
#[derive(Default)]
pub(crate) struct Outcome<'a> {
    pub id: Option<Str<'a>>,
    pub name: Option<Str<'a>>,
    pub response: Option<FunctionResponse<'a>>,
    pub status: Option<Str<'a>>,
    pub display: Option<ResultDisplay<'a>>,
    pub duration_ms: Option<u64>,
}

impl<'a> From<FunctionResponse<'a>> for Outcome<'a> {
    fn from(it: FunctionResponse<'a>) -> Self {
        Self { id: it.id(), name: it.name(), response: Some(it), ..Self::default() }
    }
}

impl Calls {
    /// Absent if the level of detail has no use for it.
    pub(crate) fn call(
        &mut self,
        stored: FunctionCall<'_>,
        spawns: bool,
        out: &Sink<'_>,
    ) -> Option<Part> {
        let name = stored.name().unwrap_or_default();
        let id = stored.id().filter(|id| !id.is_empty());
        let has_id = id.is_some();
        self.unnamed += u64::from(!has_id);
        let id = id.unwrap_or_else(|| format!("{name}-{}", self.unnamed).into());
        let spawns =
            spawns || AGENTS.contains(&&*name) || tools::category(&name) == ToolCategory::Agent;
        if !spawns && !tools::is_kept(out.cx.detail, ToolCategory::Other, Some(&id)) {
            return None;
        }
        let input = stored.args().map_or_else(RawJson::null, |args| args.to_raw_json());
        let mut call = tools::call(id, &name, input);
        if spawns {
            call.category = ToolCategory::Agent;
        }
        if out.wants(Detail::Full) {
            let is_edit = call.category == ToolCategory::Edit;
            let edits = is_edit.then(|| edits::of_call(&call, out.header.cwd.as_deref()));
            let (id, edits) = (call.id.clone(), edits.unwrap_or_default());
            self.open.truncate(MAX_OPEN);
            self.open.push_front(Open { id, has_id, name: name.into(), edits });
        }
        Some(Part::ToolCall(call))
    }

    /// Adds a result and the edits that it confirms.
    pub(crate) fn result(&mut self, end: Outcome<'_>, out: &Sink<'_>, parts: &mut Vec<Part>) {
        if !out.wants(Detail::Full) {
            return;
        }
        let by_name = |call: &Open| {
            Some(&*call.name) == end.name.as_deref() && !(call.has_id && end.id.is_some())
        };
        let by_id = self.open.iter().position(|call| Some(&*call.id) == end.id.as_deref());
        let at = by_id.or_else(|| self.open.iter().rposition(by_name));
        let (id, name, mut edits) = match at.and_then(|at| self.open.remove(at)) {
            Some(call) => (call.id, call.name.into(), call.edits),
            None => (end.id.unwrap_or_default().into(), end.name.unwrap_or_default(), Vec::new()),
        };
        let shown = match end.display {
            Some(ResultDisplay::Other(json)) => Some(json),
            _ => None,
        };
        let text =
            end.response.map(FunctionResponse::text).or_else(|| Some(shown?.as_str()?.into()));
        let failed = end.response.map(FunctionResponse::failed);
        let mut result = ToolResult::new(id.clone(), text.unwrap_or_default(), failed);
        result.duration_ms = end.duration_ms;
        result.status = match end.status.as_deref() {
            Some("cancelled") => Some(ToolStatus::Cancelled),
            Some("error") => Some(ToolStatus::Error),
            Some("success") => result.status.or(Some(ToolStatus::Ok)),
            _ => result.status,
        };
        let is_shell = tools::category(&name) == ToolCategory::Shell;
        let code = || shown.and_then(|it| it.peek("exitCode")).or_else(|| exit_code(&result.text));
        if let Some(code) = is_shell.then(code).flatten() {
            result.exited(Some(code));
        } else if result.status != Some(ToolStatus::Ok)
            && REFUSALS.iter().any(|words| result.text.contains(words))
        {
            result.status = Some(ToolStatus::Denied);
        }
        if let Some(edit) =
            edits.first_mut().filter(|_| result.text.starts_with("Successfully created"))
        {
            edit.op = EditOp::Create;
        }
        let succeeded = result.status == Some(ToolStatus::Ok);
        parts.push(Part::ToolResult(result));
        let media = Parts::each(end.response.and_then(|response| response.parts()));
        media.for_each(|piece| push_rest(piece, Detail::Full, parts));
        if succeeded {
            if let Some(ResultDisplay::Diff(diff)) = end.display {
                complete(&mut edits, diff);
            }
            let part = |edit| Part::FileEdit(FileEdit { call_id: Some(id.clone()), ..edit });
            parts.extend(edits.into_iter().map(part));
        }
    }
}

/// Only the lines after a command's output count: newer builds say nothing of a code of zero, and
/// the output may hold anything.
fn exit_code(text: &str) -> Option<i64> {
    const LATER: [&str; 4] =
        ["Signal:", "Background PIDs:", "Process Group", "</untrusted_context>"];
    let is_told = text.starts_with("Command: ");
    let is_later = |line: &str| line.is_empty() || LATER.iter().any(|it| line.starts_with(it));
    let last = |line: &&str| line.starts_with("Exit Code: ") || !(is_told || is_later(line));
    text.lines().rfind(last)?.strip_prefix("Exit Code: ")?.trim().parse().ok()
}

fn complete(edits: &mut Vec<FileEdit>, diff: FileDiff<'_>) {
    if edits.is_empty() {
        let path = diff.file_name().unwrap_or_default().into();
        edits.push(FileEdit { path, ..FileEdit::default() });
    }
    let Some(edit) = edits.first_mut() else { return };
    if let Some(path) = diff.file_path() {
        edit.path = path.into();
    }
    edit.diff = diff.file_diff().map(|text| text.get().into());
    // Without the flag, an empty file cannot be told from a new one.
    let before = diff.json().get("originalContent");
    let was_empty = before.is_some_and(|it| it.is_null() || it.raw() == b"\"\"");
    if diff.is_new_file().unwrap_or(was_empty) {
        edit.op = EditOp::Create;
    }
}
