//! How calls ended. No error flag is stored: the output's text or an event tells.

use crate::container::json::{Document, Json, Str};
use crate::formats::codex::{Change, Duration, Outcome};
use crate::formats::openai_responses::{Call, Content};
use crate::formats::support::{patch, paths, tools};
use crate::model::{EditOp, FileEdit, RawJson, ToolCall, ToolCategory, ToolResult, ToolStatus};
use std::borrow::Cow;

/// What events have said of a call.
#[derive(Clone, Default)]
pub(super) struct Ending {
    status: Option<ToolStatus>,
    exit_code: Option<i64>,
    duration_ms: Option<u64>,
    pub edits: Vec<FileEdit>,
}

impl Ending {
    pub(super) fn new(outcome: Outcome<'_>, cwd: Option<&str>) -> Self {
        let result = outcome.result();
        let failed = outcome.success() == Some(false)
            || result.is_some_and(|it| {
                it.has("Err") || it.get("Ok").unwrap_or(it).peek("isError") == Some(true)
            });
        let status = match outcome.status().as_deref() {
            Some("declined") => Some(ToolStatus::Denied),
            Some("failed") => Some(ToolStatus::Error),
            _ if failed => Some(ToolStatus::Error),
            Some("completed") => Some(ToolStatus::Ok),
            _ => (result.is_some() || outcome.success().is_some()).then_some(ToolStatus::Ok),
        };
        let millis = |time: Duration<'_>| {
            let whole = time.secs().unwrap_or(0).saturating_mul(1000);
            whole.saturating_add(time.nanos().unwrap_or(0) / 1_000_000)
        };
        let changes = outcome.changes().filter(|_| matches!(status, None | Some(ToolStatus::Ok)));
        let changes = changes.into_iter().flat_map(|changes| changes.iter());
        let edits = changes.map(|(path, change)| file_edit(&path, change, cwd));
        Self {
            status,
            exit_code: outcome.exit_code(),
            duration_ms: outcome.duration().map(millis),
            edits: edits.collect(),
        }
    }

    /// A script can run many commands. The first failure stands for them all.
    pub(super) fn merge(&mut self, mut next: Self) {
        self.edits.append(&mut next.edits);
        if matches!(self.status, None | Some(ToolStatus::Ok))
            && self.exit_code.is_none_or(|code| code == 0)
        {
            self.status = next.status.or(self.status);
            self.exit_code = next.exit_code.or(self.exit_code);
        }
        self.duration_ms = self.duration_ms.or(next.duration_ms);
    }

    pub(super) fn apply(&self, result: &mut ToolResult) {
        if matches!(result.status, None | Some(ToolStatus::Ok))
            || self.status == Some(ToolStatus::Denied)
        {
            result.status = self.status.or(result.status);
        }
        result.duration_ms = result.duration_ms.or(self.duration_ms);
        result.exited(self.exit_code);
    }
}

fn file_edit(path: &str, change: Change<'_>, cwd: Option<&str>) -> FileEdit {
    let mut edit = FileEdit { path: paths::resolve(cwd, path), ..FileEdit::default() };
    edit.diff = change.unified_diff().map(Cow::into_owned);
    let content = change.content().map(Cow::into_owned);
    match (change.kind().as_deref(), change.move_path()) {
        (Some("add"), _) => (edit.op, edit.new) = (EditOp::Create, content),
        (Some("delete"), _) => (edit.op, edit.old) = (EditOp::Delete, content),
        (_, Some(to)) => {
            edit.op = EditOp::Rename;
            edit.old_path = Some(std::mem::replace(&mut edit.path, paths::resolve(cwd, &to)));
        }
        (_, None) => {}
    }
    edit
}

/// The edits that a call asks for. Older builds pass the patch through the shell.
pub(super) fn requested_edits(call: Call<'_>, input: &RawJson, cwd: Option<&str>) -> Vec<FileEdit> {
    let patches = call.name().is_some_and(|name| {
        name == "apply_patch" || (name != "exec" && input.as_str().contains("apply_patch"))
    });
    let arguments = (patches && input.as_str().contains("*** Begin Patch"))
        .then(|| Document::parse(input.as_str().into()));
    let Some(Ok(arguments)) = arguments else {
        return Vec::new();
    };
    let root = arguments.root();
    let workdir = root.peek::<Str<'_>>("workdir").map(|workdir| paths::resolve(cwd, &workdir));
    let values = std::iter::once(root)
        .chain(root.children())
        .chain(root.children().flat_map(Json::children));
    values
        .filter_map(Json::as_str)
        .flat_map(|text| patch::edits(&text, workdir.as_deref().or(cwd)))
        .collect()
}

/// Reads the wrappers that Codex puts around a command's output.
pub(super) fn result(output: Option<Content<'_>>) -> ToolResult {
    let mut result = ToolResult {
        text: output.map(|it| it.join("")).unwrap_or_default(),
        ..ToolResult::default()
    };
    if unwrap_json(&mut result).or_else(|| strip_header(&mut result)).is_some() {
        return result;
    }
    let starts = |starts: &[&str]| starts.iter().any(|start| result.text.starts_with(start));
    let timed_abort = starts(&["Wall time"]) && result.text.ends_with("\naborted by user");
    if result.text == "aborted" || starts(&["aborted by user"]) || timed_abort {
        result.status = Some(ToolStatus::Cancelled);
    } else if starts(&[
        "exec command rejected",
        "patch rejected",
        "user rejected",
        "user cancelled MCP",
    ]) {
        result.status = Some(ToolStatus::Denied);
    } else if starts(&[
        "apply_patch verification failed",
        "failed to parse function",
        "failed in sandbox",
        "execution error:",
        "unsupported call",
        "exec_command failed",
        "write_stdin failed",
    ]) {
        result.status = Some(ToolStatus::Error);
    }
    result
}

fn unwrap_json(result: &mut ToolResult) -> Option<()> {
    let likely = result.text.starts_with('{') && result.text.contains("\"exit_code\"");
    let document = likely.then(|| Document::parse(result.text.as_str().into()))?.ok()?;
    let metadata = document.root().get("metadata")?;
    result.text = document.root().peek::<Str<'_>>("output")?.into();
    result.duration_ms = metadata.peek("duration_seconds").map(millis);
    result.exited(Some(metadata.peek("exit_code")?));
    Some(())
}

fn strip_header(result: &mut ToolResult) -> Option<()> {
    let text = &result.text;
    ["Exit code: ", "Chunk ID: ", "Wall time", "Process exited with", "Script "]
        .iter()
        .find(|start| text.starts_with(**start))?;
    let (header, body) =
        text.split_once("Output:\n").or_else(|| Some((text.strip_suffix("Output:")?, "")))?;
    let value = |starts: &[&str]| {
        header.lines().find_map(|line| starts.iter().find_map(|start| line.strip_prefix(start)))
    };
    let code = value(&["Exit code: ", "Process exited with code "])
        .and_then(|code| code.trim().parse().ok());
    let seconds =
        value(&["Wall time: ", "Wall time "]).and_then(|time| time.split(' ').next()?.parse().ok());
    // A script "completes" even when its commands fail.
    result.status = header.starts_with("Script failed").then_some(ToolStatus::Error);
    (result.duration_ms, result.text) = (seconds.map(millis), body.to_owned());
    result.exited(code);
    Some(())
}

fn millis(seconds: f64) -> u64 {
    (seconds * 1000.0).round() as u64
}

/// The call and its output as an event tells them, for a file that lacks the items.
pub(super) fn from_event(id: &str, outcome: Outcome<'_>) -> (ToolCall, ToolResult) {
    let invocation = outcome.invocation().unwrap_or(outcome.json().into());
    let call = if let Some(command) = outcome.command() {
        tools::call(id, "shell", RawJson::member("command", &command.to_raw_json()))
    } else if let Some(tool) = invocation.tool() {
        let call = tools::call(
            id,
            &tool,
            invocation.arguments().map_or_else(RawJson::null, Json::to_raw_json),
        );
        let server = invocation.server().map(Cow::into_owned);
        ToolCall {
            category: server.as_ref().map_or(call.category, |_| ToolCategory::Mcp),
            mcp_server: server,
            ..call
        }
    } else {
        tools::call(id, "apply_patch", RawJson::null())
    };
    let output = outcome.aggregated_output().or(outcome.stdout()).map(|text| text.get().into());
    let text =
        output.or_else(|| Some(outcome.result()?.to_raw_json().to_string())).unwrap_or_default();
    (call, ToolResult { text, ..ToolResult::default() })
}
