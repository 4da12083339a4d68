//! The call, the result and the edits in a bubble's tool data.

use super::super::tables::{self, CONTENT, VALUES};
use super::super::{Hunk, ToolData, ToolOutput};
use super::{classify, filled, inner, to_text};
use crate::container::json::{Json, List, Str};
use crate::container::sqlite::Database;
use crate::formats::support::{Sink, edits, paths, tools};
use crate::model::{
    Detail, EditOp, FileEdit, Part, RawJson, Result, ToolCall, ToolCategory, ToolResult, ToolStatus,
};

/// Bubbles of text may have tool data too, with nothing but a status.
pub(super) fn is_call(tool: ToolData<'_>) -> bool {
    tool.name().is_some_and(|name| !name.is_empty()) || tool.tool() > Some(0)
}

/// Early builds store only the number.
fn name(tool: ToolData<'_>) -> String {
    filled(tool.name()).unwrap_or_else(|| {
        let name = match tool.tool().unwrap_or_default() {
            3 | 41 => "grep",
            5 | 40 => "read_file",
            6 | 39 => "list_dir",
            7 | 38 => "edit_file",
            8 => "file_search",
            9 => "codebase_search",
            11 => "delete_file",
            15 => "run_terminal_cmd",
            18 => "web_search",
            32 | 48 => "task",
            42 => "glob_file_search",
            57 => "web_fetch",
            number => return format!("tool_{number}"),
        };
        name.to_owned()
    })
}

fn is_filled(json: &Json<'_>) -> bool {
    !matches!(json.raw(), br#""""# | br#""{}""# | b"{}")
}

pub(super) fn call(tool: ToolData<'_>, bubble: &str, out: &Sink<'_>) -> ToolCall {
    let id = filled(tool.tool_call_id()).unwrap_or_else(|| bubble.to_owned());
    let mut call = tools::call(id, &name(tool), RawJson::null());
    if !out.wants(Detail::Text) {
        return call;
    }
    let input = tool.raw_args().filter(is_filled).or(tool.params()).or(tool.raw_args());
    call.input = input.map_or_else(RawJson::null, Json::to_arguments);
    classify(&mut call);
    if matches!(tool.tool(), Some(19 | 49)) && call.category != ToolCategory::Agent {
        let server = || {
            let params = inner(tool.params()?)?;
            filled(params.root().get("tools")?.children().next()?.peek("serverName"))
        };
        (call.category, call.mcp_server) = (ToolCategory::Mcp, call.mcp_server.or_else(server));
    }
    call
}

pub(super) fn subagent(tool: ToolData<'_>) -> Option<String> {
    filled(tool.additional_data().and_then(|extras| extras.subagent_composer_id()))
        .or_else(|| filled(ToolOutput::from(inner(tool.result()?)?.root()).agent_id()))
}

fn status(tool: ToolData<'_>) -> Option<ToolStatus> {
    let review = tool.additional_data().and_then(|extras| extras.status());
    match (tool.status().as_deref(), review.as_deref(), tool.user_decision().as_deref()) {
        (Some("rejected"), ..) | (_, Some("rejected"), _) | (.., Some("rejected")) => {
            Some(ToolStatus::Denied)
        }
        (Some("cancelled"), ..) | (_, Some("cancelled"), _) => Some(ToolStatus::Cancelled),
        (Some("error"), ..) => Some(ToolStatus::Error),
        (Some("completed"), ..) => Some(ToolStatus::Ok),
        _ => None,
    }
}

pub(super) fn has_ended(tool: ToolData<'_>) -> bool {
    status(tool).is_some() || tool.result().iter().chain(&tool.error()).any(is_filled)
}

/// The result, and the edits of a call that did not fail.
pub(super) fn result(
    tool: ToolData<'_>,
    call: &ToolCall,
    database: &Database,
    out: &mut Sink<'_>,
) -> Result<Vec<Part>> {
    let error = tool.error().filter(is_filled);
    let stored = tool.result().filter(is_filled).or(error);
    let document = stored.and_then(inner);
    let output = document.as_ref().map(|document| ToolOutput::from(document.root()));
    let said = output.and_then(|it| {
        let message = || it.model_visible_error_message().or(it.client_visible_error_message());
        it.output().or(it.contents()).or_else(message)
    });
    let text = said.map(|text| text.get().into()).or_else(|| stored.map(to_text));
    let mut result = ToolResult::new(&call.id, text.unwrap_or_default(), None);
    let failed = error.is_some() || output.and_then(ToolOutput::error).iter().any(is_filled);
    result.status = match status(tool) {
        _ if output.and_then(ToolOutput::rejected) == Some(true) => Some(ToolStatus::Denied),
        None | Some(ToolStatus::Ok) if failed => Some(ToolStatus::Error),
        status => status,
    };
    result.exited(output.and_then(|it| it.exit_code_v2().or(it.exit_code())));
    let has_edited =
        call.category == ToolCategory::Edit && matches!(result.status, None | Some(ToolStatus::Ok));
    let edits = if has_edited { edits(tool, call, output, database, out)? } else { Vec::new() };
    let edits = edits.into_iter().map(|it| FileEdit { call_id: Some(call.id.clone()), ..it });
    Ok([Part::ToolResult(result)].into_iter().chain(edits.map(Part::FileEdit)).collect())
}

fn edits(
    tool: ToolData<'_>,
    call: &ToolCall,
    output: Option<ToolOutput<'_>>,
    database: &Database,
    out: &mut Sink<'_>,
) -> Result<Vec<FileEdit>> {
    let cwd = out.header.cwd.as_deref();
    let mut edits = edits::of_call(call, cwd);
    if edits.is_empty()
        && let Some(params) = tool.params().and_then(inner)
        && let Some(path) = filled(params.root().peek("relativeWorkspacePath"))
    {
        let op = if call.name.contains("delete") { EditOp::Delete } else { EditOp::Update };
        edits.push(FileEdit { path: paths::resolve(cwd, &path), op, ..FileEdit::default() });
    }
    let ([edit], Some(output)) = (&mut edits[..], output) else { return Ok(edits) };
    let hunks: String = List::each(output.diff().and_then(|it| it.chunks())).map(hunk).collect();
    if !hunks.is_empty() {
        edit.diff = Some(hunks);
    }
    let mut content = |key: Option<Str<'_>>| -> Result<Option<String>> {
        let Some(key) = key.filter(|key| key.starts_with(CONTENT)) else { return Ok(None) };
        let row = database.select(&VALUES).equal("key", &*key).first()?;
        out.report(row.is_none().then(|| tables::missing(database, "a file's text")));
        Ok(row.and_then(|row| row.cell("value").text().map(Into::into)))
    };
    if edit.old.is_none() && edit.new.is_none() {
        edit.old = content(output.before_content_id())?;
        edit.new = content(output.after_content_id())?;
    }
    Ok(edits)
}

fn hunk(hunk: Hunk<'_>) -> String {
    let range = |start: Option<u64>, lines: Option<u64>| {
        Some(format!("{}{}", start?, lines.map(|lines| format!(",{lines}")).unwrap_or_default()))
    };
    let old = range(hunk.old_start(), hunk.old_lines());
    let ranges = old.zip(range(hunk.new_start(), hunk.new_lines()));
    let lines = hunk.diff_string().map(|text| text.get()).unwrap_or_default();
    let header = match ranges {
        _ if lines.starts_with("@@") => String::new(),
        Some((old, new)) => format!("@@ -{old} +{new} @@\n"),
        None => "@@\n".to_owned(),
    };
    format!("{header}{}\n", lines.trim_end_matches('\n'))
}
