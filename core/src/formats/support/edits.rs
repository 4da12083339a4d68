//! File edits for agents that record them only as the arguments of a call.

use super::{Facts, Sink, patch, paths};
use crate::container::hash;
use crate::container::json::{Document, Json, Str};
use crate::model::{Detail, EditOp, FileEdit, Part, ToolCall, ToolCategory, ToolStatus};

const PATH: [&str; 8] = [
    "file_path",
    "filePath",
    "path",
    "filepath",
    "absolute_path",
    "target_file",
    "TargetFile",
    "file",
];
const OLD: [&str; 9] = [
    "old_string",
    "oldString",
    "old_str",
    "oldStr",
    "old_text",
    "oldText",
    "old",
    "search",
    "find",
];
const NEW: [&str; 8] =
    ["new_string", "newString", "new_str", "newStr", "new_text", "newText", "new", "replace"];
const WHOLE: [&str; 5] = ["content", "contents", "file_text", "fileText", "text"];
const DIFF: [&str; 5] = ["diff", "patch", "patchText", "input", "changes"];

/// The edits of calls that have no result yet, by the hash of the call's id.
#[derive(Default)]
pub(super) struct Pending {
    derives: bool,
    pub waiting: Facts<Vec<FileEdit>>,
}

impl Sink<'_> {
    /// From now on, a call of category `edit` gets the edits that its arguments describe. They
    /// follow its result, unless that failed or its message has edits for the call already.
    pub(crate) fn derive_edits(&mut self) {
        self.edits.derives = self.wants(Detail::Full);
    }

    /// The same for a call, not yet emitted, whose arguments only the mapping understands.
    pub(crate) fn expect_edits(&mut self, call_id: &str, edits: Vec<FileEdit>) {
        if self.wants(Detail::Full) {
            self.edits.waiting.insert(hash(call_id), edits);
        }
    }
}

impl Pending {
    pub(super) fn settle(&mut self, parts: &mut Vec<Part>, folder: Option<&str>) {
        let mut next = 0;
        while let Some(part) = parts.get(next).filter(|_| self.derives || !self.waiting.is_empty())
        {
            next += 1;
            match part {
                Part::ToolCall(call) if self.derives && call.category == ToolCategory::Edit => {
                    self.waiting.offer(hash(&call.id), || of_call(call, folder));
                }
                Part::ToolResult(result) => {
                    let Some(edits) = self.waiting.remove(hash(&result.call_id)) else { continue };
                    let id = Some(result.call_id.clone());
                    let is_told =
                        |part: &Part| matches!(part, Part::FileEdit(it) if it.call_id == id);
                    if matches!(result.status, None | Some(ToolStatus::Ok))
                        && !parts.iter().any(is_told)
                    {
                        let part = |edit| Part::FileEdit(FileEdit { call_id: id.clone(), ..edit });
                        parts.splice(next..next, edits.into_iter().map(part));
                    }
                }
                _ => {}
            }
        }
    }
}

/// What the arguments of a call describe, under the names that agents commonly use.
pub(crate) fn of_call(call: &ToolCall, folder: Option<&str>) -> Vec<FileEdit> {
    let Ok(input) = Document::parse(call.input.as_str().into()) else { return Vec::new() };
    let input = input.root();
    let diff = input.as_str().or_else(|| first(input, &DIFF));
    if let Some(text) = diff.as_ref().filter(|text| text.contains("*** Begin Patch")) {
        return patch::edits(text, folder);
    }
    let Some(path) = first(input, &PATH) else { return Vec::new() };
    let file = FileEdit { path: paths::resolve(folder, &path), ..FileEdit::default() };
    let replacement = |json| {
        let [old, new] = [&OLD[..], &NEW].map(|keys| first(json, keys).map(String::from));
        (old.is_some() || new.is_some()).then(|| FileEdit { old, new, ..file.clone() })
    };
    let several = input.get("edits").or_else(|| input.get("edit"));
    let several = several.into_iter().flat_map(|edits| edits.children().chain([edits]));
    let replacements: Vec<_> = several.chain([input]).filter_map(replacement).collect();
    if !replacements.is_empty() {
        return replacements;
    }
    let name = call.name.to_ascii_lowercase();
    let op = match () {
        () if name.contains("create") => EditOp::Create,
        () if name.contains("delete") || name.contains("remove") => EditOp::Delete,
        () => EditOp::Update,
    };
    let new = first(input, &WHOLE).map(String::from);
    vec![FileEdit { op, new, diff: diff.map(String::from), ..file }]
}

fn first<'a>(object: Json<'a>, keys: &[&str]) -> Option<Str<'a>> {
    keys.iter().find_map(|key| object.peek(key))
}
