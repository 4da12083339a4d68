//! Calls and results, rebuilt from what the interface showed of them.

use crate::container::json::{Json, List, Text};
use crate::formats::junie::{Action, AgentEvent, Block, Change, FileContent};
use crate::formats::support::{paths, tools};
use crate::model::{
    EditOp, FileEdit, Part, RawJson, ToolCall, ToolCategory, ToolResult, ToolStatus,
};

impl Block<'_> {
    pub(super) fn is_running(self) -> bool {
        matches!(self.status().as_deref(), Some("IN_PROGRESS" | "STARTED"))
    }
}

pub(super) fn call(id: &str, event: AgentEvent<'_>, with_input: bool) -> ToolCall {
    use ToolCategory::{Agent, Edit, Mcp, Other, Read, Search, Shell};
    let action = Action::from(event.json());
    let (name, category, keys): (_, _, &[_]) = match event {
        AgentEvent::Terminal(_) => ("terminal".into(), Shell, &["command"]),
        AgentEvent::TestRun(_) => ("test_run".into(), Shell, &["name"]),
        AgentEvent::ViewFiles(_) => ("view_files".into(), Read, &["files"]),
        AgentEvent::FileChanges(_) => ("file_changes".into(), Edit, &[]),
        AgentEvent::Subagent(_) => ("subagent".into(), Agent, &["name", "task"]),
        AgentEvent::Mcp(_) => (action.tool_name().unwrap_or("mcp".into()), Mcp, &[]),
        AgentEvent::Question(_) => {
            ("question".into(), Other, &["title", "request", "askRequest", "choiceRequest"])
        }
        _ => {
            let name = action.tool_type().unwrap_or("tool".into());
            let is_search = name.eq_ignore_ascii_case("search");
            let category = if is_search { Search } else { tools::category(&name) };
            (name, category, &["text"])
        }
    };
    let input = match action.args().or_else(|| action.input()) {
        _ if !with_input => RawJson::null(),
        Some(arguments) => arguments.to_arguments(),
        None if keys.is_empty() => RawJson::null(),
        None => RawJson::object(
            keys.iter().filter_map(|key| Some((key, event.json().get(key)?.to_raw_json()))),
        ),
    };
    let server = name.split_once('/').filter(|_| category == Mcp).map(|(server, _)| server.into());
    ToolCall { mcp_server: server, ..ToolCall::new(id, name, category, input) }
}

/// Whether a block tells how its call ended.
pub(super) fn has_ended(action: Action<'_>) -> bool {
    let tells = action.json().has_any(&["status", "output", "details", "changes"]);
    action.exit_code().is_some() || (tells && !action.block().is_running())
}

pub(super) fn outcome(id: &str, action: Action<'_>, cwd: Option<&str>) -> Vec<Part> {
    let words = |json: Json<'_>| json.as_str().map_or_else(|| format!("{json:?}"), Into::into);
    let shown = || Some(action.presentable_output().or(action.block().details())?.get().into());
    let text = action.output().map(words).or_else(shown).unwrap_or_default();
    let mut result = ToolResult::new(id, text, None);
    result.status = match action.block().status().as_deref() {
        Some("COMPLETED" | "FINISHED") => Some(ToolStatus::Ok),
        Some("FAILED") => Some(ToolStatus::Error),
        Some("CANCELED" | "CANCELLED") => Some(ToolStatus::Cancelled),
        _ => None,
    };
    result.exited(action.exit_code());
    let changes = action.changes().filter(|_| matches!(result.status, None | Some(ToolStatus::Ok)));
    let edits = List::each(changes).filter_map(|change| edit(id, change, cwd));
    std::iter::once(Part::ToolResult(result)).chain(edits.map(Part::FileEdit)).collect()
}

fn edit(id: &str, change: Change<'_>, cwd: Option<&str>) -> Option<FileEdit> {
    let [before, after] = [
        change.before_path().or_else(|| change.before_relative_path()),
        change.after_path().or_else(|| change.after_relative_path()),
    ]
    .map(|path| path.filter(|path| !path.is_empty()).map(|path| paths::resolve(cwd, &path)));
    let [old, new] = [change.before_content(), change.after_content()]
        .map(|content| content.and_then(FileContent::text).map(Text::get).map(String::from));
    let (op, path, old_path) = match (before, after) {
        (None, Some(path)) if old.is_none() => (EditOp::Create, path, None),
        (Some(path), None) if new.is_none() => (EditOp::Delete, path, None),
        (Some(from), Some(path)) if from != path => (EditOp::Rename, path, Some(from)),
        (before, after) => (EditOp::Update, after.or(before)?, None),
    };
    Some(FileEdit { path, op, old_path, old, new, call_id: Some(id.into()), ..FileEdit::default() })
}
