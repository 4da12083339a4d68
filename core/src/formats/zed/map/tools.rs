//! Calls, their results, and the edits that they made.

use crate::container::json::{Json, Str};
use crate::container::{HashedMap, hash};
use crate::formats::support::{Sink, edits, paths, tools};
use crate::formats::zed::{self, ToolUse};
use crate::model::{
    Detail, EditOp, FileEdit, Part, RawJson, ToolCall, ToolCategory, ToolResult, ToolStatus,
};

/// The calls that have no result yet, by the hash of their id. Older results name no tool.
#[derive(Default)]
pub(super) struct Tools(HashedMap<(ToolCategory, Vec<FileEdit>)>);

fn category(name: &str) -> ToolCategory {
    match name {
        "copy_path" | "delete_path" | "move_path" | "find_replace_file" | "streaming_edit_file" => {
            ToolCategory::Edit
        }
        "path_search" | "regex_search" => ToolCategory::Search,
        _ => tools::category(name),
    }
}

impl Tools {
    pub(super) fn call(&mut self, stored: ToolUse<'_>, out: &Sink<'_>) -> Option<Part> {
        let name = stored.name().unwrap_or_default();
        let category = category(&name);
        if !tools::is_kept(out.cx.detail, category, stored.id().as_deref()) {
            return None;
        }
        let input = stored.input().map(unwrapped);
        let raw = input.map(Json::to_raw_json);
        let raw = raw.or_else(|| Some(stored.raw_input()?.json().to_arguments()));
        let call =
            tools::call(stored.id().unwrap_or_default(), &name, raw.unwrap_or_else(RawJson::null));
        if out.wants(Detail::Full) {
            let planned =
                input.filter(|_| category == ToolCategory::Edit).map(|it| planned(&call, it));
            self.0.insert(hash(&call.id), (category, planned.unwrap_or_default()));
        }
        Some(Part::ToolCall(ToolCall { category, ..call }))
    }

    pub(super) fn result(
        &mut self,
        stored: zed::ToolResult<'_>,
        text: String,
        folders: &[String],
        parts: &mut Vec<Part>,
    ) {
        let mut result =
            ToolResult::new(stored.tool_use_id().unwrap_or_default(), text, stored.is_error());
        let (category, mut edits) =
            self.0.remove(&hash(&result.call_id)).unwrap_or((ToolCategory::Other, Vec::new()));
        let told = |key| Some(stored.output()?.peek::<Str<'_>>(key)?.into_owned());
        let says = |starts: &[&str]| starts.iter().any(|start| result.text.starts_with(start));
        if says(&["Tool canceled by user", "The user stopped this command"]) {
            result.status = Some(ToolStatus::Cancelled);
        } else if says(&["Permission to run tool denied", "Permission denied: user sent"]) {
            result.status = Some(ToolStatus::Denied);
        } else if category == ToolCategory::Shell {
            exit(&mut result);
        } else if matches!(category, ToolCategory::Edit | ToolCategory::Agent)
            && told("error").is_some()
        {
            result.status = Some(ToolStatus::Error);
        }
        if let Some(path) = told("input_path").or_else(|| told("original_path")) {
            let op = edits.first().map_or(EditOp::Update, |edit| edit.op);
            let (old, new, diff) = (told("old_text"), told("new_text"), told("diff"));
            let old = old.filter(|_| op != EditOp::Create);
            edits = vec![FileEdit { path, op, old, new, diff, ..FileEdit::default() }];
        }
        edits.retain(|_| matches!(result.status, None | Some(ToolStatus::Ok)));
        let call_id = Some(result.call_id.clone());
        parts.push(Part::ToolResult(result));
        parts.extend(edits.into_iter().map(|edit| {
            let path = locate(&edit.path, folders);
            let old_path = edit.old_path.as_ref().map(|path| locate(path, folders));
            Part::FileEdit(FileEdit { path, old_path, call_id: call_id.clone(), ..edit })
        }));
    }
}

fn unwrapped(input: Json<'_>) -> Json<'_> {
    let is_wrapper = matches!(input.peek::<Str<'_>>("type").as_deref(), Some("json" | "text"))
        && input.children().count() == 2;
    input.get("value").filter(|_| is_wrapper).unwrap_or(input)
}

/// What a call asks for.
fn planned(call: &ToolCall, input: Json<'_>) -> Vec<FileEdit> {
    let text = |key| input.peek::<Str<'_>>(key).map(String::from);
    if let Some(path) = text("destination_path") {
        let old_path = text("source_path").filter(|_| call.name == "move_path");
        let op = if old_path.is_some() { EditOp::Rename } else { EditOp::Create };
        return vec![FileEdit { path, op, old_path, ..FileEdit::default() }];
    }
    let mut edits = edits::of_call(call, None);
    if text("mode").as_deref() == Some("create") {
        edits.iter_mut().for_each(|edit| edit.op = EditOp::Create);
    }
    edits
}

/// Zed reports a command that failed as a tool that succeeded, and says so only in words.
fn exit(result: &mut ToolResult) {
    // The command comes first, and its output after a blank line and a fence.
    let verdict = result.text.split("\n\n```").next().unwrap_or_default();
    let Some(verdict) = verdict.strip_prefix("Command ") else { return };
    let code = verdict.rsplit_once("\" failed with exit code ");
    if let Some(code) = code.and_then(|(_, rest)| rest.split('.').next()?.parse().ok()) {
        result.exited(Some(code));
    } else if verdict.starts_with("executed successfully") {
        result.exited(Some(0));
    } else if ["failed", "terminated"].iter().any(|word| verdict.starts_with(word))
        || verdict.contains("\" timed out.")
    {
        result.status = Some(ToolStatus::Error);
    }
}

/// A path in a project starts with the name of one of its folders.
fn locate(path: &str, folders: &[String]) -> String {
    let inside = path.split_once(['/', '\\']).and_then(|(root, rest)| {
        Some((folders.iter().find(|folder| paths::base_name(folder) == root)?, rest))
    });
    match (inside, folders) {
        (Some((folder, rest)), _) => paths::resolve(Some(folder), rest),
        (None, [only]) => paths::resolve(Some(only), path),
        _ => path.to_owned(),
    }
}
