//! What the client's own tools add to a plain result: exit codes, refusals, edits.

use crate::container::json::{Json, List, Str};
use crate::container::{HashedMap, hash};
use crate::formats::anthropic::ToolUse;
use crate::formats::claude_code::{Hunk, ToolUseResult, User};
use crate::model::{Attachment, EditOp, FileEdit, Part, ToolResult, ToolStatus};
use std::borrow::Cow;

/// The edits that calls have asked for, until their results say whether they were made.
#[derive(Clone, Default)]
pub(super) struct Edits(HashedMap<Vec<FileEdit>>);

impl Edits {
    pub(super) fn call(&mut self, call: ToolUse<'_>) {
        self.0.extend(Self::asked_by(call));
    }

    /// The hash of a call's id, and its edits.
    fn asked_by(call: ToolUse<'_>) -> Option<(u64, Vec<FileEdit>)> {
        let (name, input, id) = (call.name()?, call.input()?, call.id()?);
        let text = |json: Json<'_>, key| json.peek::<Str<'_>>(key).map(Cow::into_owned);
        let edit = |change: Json<'_>, new| FileEdit {
            path: text(input, "file_path")
                .or_else(|| text(input, "notebook_path"))
                .unwrap_or_default(),
            call_id: Some(id.to_string()),
            old: text(change, "old_string"),
            new: text(change, new),
            ..FileEdit::default()
        };
        let edits = match &*name {
            "Edit" => vec![edit(input, "new_string")],
            "MultiEdit" => {
                input.get("edits")?.children().map(|one| edit(one, "new_string")).collect()
            }
            "Write" => vec![edit(input, "content")],
            "NotebookEdit" => vec![edit(input, "new_source")],
            _ => return None,
        };
        Some((hash(&*id), edits))
    }

    /// Completes the results among the parts of a user line.
    pub(super) fn results(&mut self, line: User<'_>, parts: &mut Vec<Part>) {
        // The structured twin belongs to the line, so it can describe only a lone result.
        let lone = parts.iter().filter(|part| matches!(part, Part::ToolResult(_))).count() == 1;
        let twin = line.tool_use_result().filter(|_| lone);
        let mut added = Vec::new();
        for part in parts.iter_mut() {
            let Part::ToolResult(result) = part else { continue };
            refine(result, line, twin);
            let edits = self.0.remove(&hash(&result.call_id));
            if let Some(mut edits) = edits.filter(|_| result.status == Some(ToolStatus::Ok)) {
                if let Some(first) = edits.first_mut() {
                    describe(first, result, twin.map(ToolUseResult::from));
                }
                added.extend(edits.into_iter().map(Part::FileEdit));
            }
        }
        // The result holds only a preview of output that was too long.
        if let Some(path) = twin.and_then(|twin| twin.peek::<Str<'_>>("persistedOutputPath")) {
            added.push(Part::Attachment(Attachment {
                uri: Some(path.into()),
                ..Attachment::default()
            }));
        }
        parts.append(&mut added);
    }
}

fn refine(result: &mut ToolResult, line: User<'_>, twin: Option<Json<'_>>) {
    // An MCP server's twin can have any members, so a wrong type is no fault here.
    let duration =
        twin.and_then(|twin| twin.peek("totalDurationMs").or_else(|| twin.peek("durationMs")));
    result.duration_ms = duration;
    let interrupted = twin.and_then(|twin| twin.peek("interrupted")) == Some(true);
    if result.status != Some(ToolStatus::Error) && !interrupted {
        return;
    }
    let text = result.text.as_str();
    let refused = text.starts_with("The user doesn't want to")
        || text.starts_with("Claude requested permissions to")
        || (text.starts_with("Permission to use") && text.contains("denied"));
    let code =
        text.strip_prefix("Exit code ").and_then(|rest| rest.lines().next()?.trim().parse().ok());
    if interrupted || text.starts_with("[Request interrupted by user") {
        result.status = Some(ToolStatus::Cancelled);
    } else if refused || line.tool_denial_kind().is_some() {
        result.status = Some(ToolStatus::Denied);
    }
    result.exited(code);
}

fn describe(edit: &mut FileEdit, result: &ToolResult, twin: Option<ToolUseResult<'_>>) {
    let kind = twin.and_then(ToolUseResult::kind);
    let created =
        kind.map_or_else(|| result.text.starts_with("File created"), |kind| kind == "create");
    // An edit that replaces nothing is how `Edit` makes a file.
    if created || edit.old.as_deref() == Some("") {
        edit.op = EditOp::Create;
    }
    let hunks = List::each(twin.and_then(ToolUseResult::structured_patch));
    edit.diff = Some(hunks.map(hunk).collect()).filter(|diff: &String| !diff.is_empty());
}

fn hunk(hunk: Hunk<'_>) -> String {
    let [a, b, c, d] = [hunk.old_start(), hunk.old_lines(), hunk.new_start(), hunk.new_lines()]
        .map(|n| n.unwrap_or(0));
    List::each(hunk.lines())
        .fold(format!("@@ -{a},{b} +{c},{d} @@\n"), |text, line| text + &line + "\n")
}
