//! The actions of one turn, which lie in a file of their own.

use super::schema::{Action, ActionInput, ActionOutput, Execution};
use crate::container::json::{Json, Text};
use crate::formats::kiro::map;
use crate::formats::support::{Context, Listed, MAIN, Sink, Thread, paths};
use crate::model::{
    Detail, EditOp, FileEdit, Message, MessageStatus, Part, Result, Role, ToolCategory, ToolResult,
    ToolStatus,
};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The folder of executions, which has this name in every workspace.
const FOLDER: &str = "414d1636299d2b9e4ce7e17fb11f63e9";

/// The files of all executions, by id.
pub(super) fn index(storage: &Path, cx: &Context) -> Arc<HashMap<String, PathBuf>> {
    let id = |path: &Path| {
        let input = cx.has_file(path).then(|| cx.optional(path))??;
        let mut head = [0; 128];
        input.read_at(0, &mut head).ok()?;
        // The id comes first, as a rule, which saves a pass over the file.
        if let [_, "executionId", _, id, _, ..] =
            String::from_utf8_lossy(&head).split('"').collect::<Vec<_>>()[..]
        {
            return Some(id.to_owned());
        }
        Some(Execution::from(open(path, cx).ok()?.head()).execution_id()?.into())
    };
    cx.shared(storage, || {
        let files =
            cx.list(storage).into_iter().flat_map(|workspace| cx.list(&workspace.join(FOLDER)));
        files.filter_map(|path| Some((id(&path)?, path))).collect()
    })
}

/// Each execution also holds the whole conversation before it, which stays in the file.
fn open(path: &Path, cx: &Context) -> Result<Listed> {
    let input = cx.open_file(path)?;
    Listed::open(&input, &["actions", "context.messages", "input.data.messages"])
}

/// False if no response is in it.
pub(super) fn read(path: &Path, model: Option<&str>, out: &mut Sink<'_>) -> Result<bool> {
    let listed = open(path, out.cx)?;
    let (head, mut thread) = (Execution::from(listed.head()), Thread::new(MAIN));
    let (execution, mut is_answered) = (head.execution_id().unwrap_or_default(), false);
    let new = |out: &Sink<'_>, role, name: &str, time, json: Json<'_>| Message {
        native_id: None,
        model: model.filter(|_| role == Role::Assistant).map(Into::into),
        ..map::message(out, role, (Some(&format!("{execution}-{name}")), 0), time, json)
    };
    out.elements::<Action>(&listed, "actions", |out, action, number| {
        let (kind, time) = (action.kind().unwrap_or_default(), action.emitted_at());
        let mut message = new(out, Role::Assistant, &number.to_string(), time, action.json());
        let said = || output(action).filter(|_| out.wants(Detail::Text)).and_then(Json::as_str);
        let mut result = None;
        match &*kind {
            "model" | "intentClassification" => return Ok(()),
            "say" => message.parts.extend(said().and_then(Part::text)),
            "reasoning" => message.parts.extend(said().and_then(Part::reasoning)),
            "displayError" => message.error = action.error_message().map(Into::into),
            "summarization" => {
                let parts = vec![Part::compaction(said())];
                is_answered = true;
                return thread
                    .push(out, Message { role: Role::System, model: None, parts, ..message });
            }
            name => {
                let id = action.id().unwrap_or(message.id.clone().into());
                message.parts.extend(call(out, &id, name, action));
                let answer = new(out, Role::Tool, &format!("{number}-result"), time, action.json());
                let parts = out.wants(Detail::Full).then(|| answer_to(&id, action));
                result = Some(Message { parts: Vec::from_iter(parts), ..answer });
            }
        }
        if std::mem::replace(&mut is_answered, result.is_some()) {
            thread.flush(out)?;
        }
        match &mut thread.reply {
            Some(reply) => {
                reply.parts.append(&mut message.parts);
                reply.refs.append(&mut message.refs);
                reply.error = message.error;
            }
            none => *none = Some(message),
        }
        result.map_or(Ok(()), |result| thread.push(out, result))
    })?;
    let (start, end) = (head.start_time(), head.end_time());
    let (usage, has_reply) = (map::credits(head.usage_summary(), model), thread.reply.is_some());
    if let Some(reply) = &mut thread.reply {
        reply.timestamp = reply.timestamp.or(end);
        reply.duration_ms = end.zip(start).and_then(|(end, start)| end.since(start));
        reply.usage.extend(usage);
        reply.status = match head.status().as_deref() {
            Some("succeed") => Some(MessageStatus::Complete),
            Some("aborted") => Some(MessageStatus::Cancelled),
            Some("failed") => Some(MessageStatus::Error),
            Some("running") => Some(MessageStatus::InProgress),
            _ => None,
        };
    } else if let Some(usage) = usage {
        let message = new(out, Role::System, "usage", end, head.json());
        thread.push(out, Message { usage: vec![usage], refs: Vec::new(), ..message })?;
    }
    out.report(listed.head().take_notes());
    thread.flush(out).map(|()| has_reply)
}

fn output(action: Action<'_>) -> Option<Json<'_>> {
    let it = ActionOutput::from(action.output()?);
    it.output().or(it.response()).or(it.content()).or(it.message()).or(action.output())
}

fn call(out: &mut Sink<'_>, id: &str, name: &str, action: Action<'_>) -> Option<Part> {
    let input = ActionInput::from(action.input().unwrap_or(action.json()));
    let tool = input.tool_name().filter(|_| name == "mcp");
    let arguments = input.tool_args().or(action.raw_input()).or(action.input());
    let mut part = map::call(out, id, tool.as_deref().unwrap_or(name), arguments)?;
    if let (Part::ToolCall(call), "mcp") = (&mut part, name) {
        (call.category, call.mcp_server) = (ToolCategory::Mcp, input.server_name().map(Into::into));
    } else if map::category(name) == ToolCategory::Edit
        && out.wants(Detail::Full)
        && let Some(file) = input.file()
    {
        let op = match name {
            "create" => EditOp::Create,
            "delete" => EditOp::Delete,
            _ => EditOp::Update,
        };
        let [old, new] = [input.original_content(), input.modified_content()]
            .map(|text| text.map(Text::get).map(Into::into));
        let path = paths::resolve(out.header.cwd.as_deref(), &file);
        out.expect_edits(id, vec![FileEdit { path, op, old, new, ..FileEdit::default() }]);
    }
    Some(part)
}

fn answer_to(id: &str, action: Action<'_>) -> Part {
    let text =
        |json: Json<'_>| json.as_str().map_or_else(|| json.to_raw_json().to_string(), Into::into);
    let text = action.error_message().map(Into::into).or_else(|| output(action).map(text));
    let mut result = ToolResult::new(id, text.unwrap_or_default(), None);
    result.status = match action.state().as_deref() {
        Some("Success" | "Accepted") => Some(ToolStatus::Ok),
        Some("Error") => Some(ToolStatus::Error),
        Some("Rejected") => Some(ToolStatus::Denied),
        Some("Canceled") => Some(ToolStatus::Cancelled),
        _ => None,
    };
    let code = action.output().and_then(|it| ActionOutput::from(it).exit_code());
    result.exited(code);
    Part::ToolResult(result)
}
