//! Tool results, and the edits that their details tell of.
//!
//! Any extension may write `details`, so a member of another type there is no fault.

use super::content;
use crate::container::json::{Json, List, Str};
use crate::formats::pi::{NestedCalls, ToolResultMessage};
use crate::formats::support::{edits, paths, tools};
use crate::model::{EditOp, FileEdit, Part, ToolCategory, ToolResult, ToolStatus};

pub(super) fn push(stored: ToolResultMessage<'_>, cwd: Option<&str>, parts: &mut Vec<Part>) {
    let (id, details) = (stored.tool_call_id().unwrap_or_default(), stored.details());
    let category = content::category(&stored.tool_name().unwrap_or_default());
    let mut result = ToolResult::new(&*id, content::text(stored.content()), stored.is_error());
    let duration = || ["wallTimeMs", "durationMs"].into_iter().find_map(|key| details?.peek(key));
    result.duration_ms = stored.duration_ms().or_else(duration).map(|it| it.round() as u64);
    settle(&mut result, category, details);

    let mut changed = details.map(|it| detailed_edits(it, category, cwd)).unwrap_or_default();
    for (name, arguments, succeeded) in nested_calls(stored) {
        match (tools::category(&name), succeeded, arguments) {
            (ToolCategory::Shell, Some(false), _) if result.status == Some(ToolStatus::Ok) => {
                result.status = Some(ToolStatus::Error);
            }
            (ToolCategory::Edit, Some(true), Some(arguments)) => {
                changed
                    .extend(edits::of_call(&tools::call("", &name, arguments.to_raw_json()), cwd));
            }
            _ => {}
        }
    }
    parts.push(Part::ToolResult(result));
    let call_id = Some(id.into_owned());
    parts.extend(
        changed.into_iter().map(|it| Part::FileEdit(FileEdit { call_id: call_id.clone(), ..it })),
    );
    let nested = stored.nested_calls().map(NestedCalls::json).or_else(|| details?.get("toolCalls"));
    let nested = nested.filter(|calls| calls.children().next().is_some());
    parts.extend(nested.map(|calls| calls.to_other("nested_calls")));
}

fn settle(result: &mut ToolResult, category: ToolCategory, details: Option<Json<'_>>) {
    let last_line = result.text.trim_end().rsplit('\n').next().unwrap_or_default();
    // The output of a command that succeeded could end in any words.
    let verdict = if result.status == Some(ToolStatus::Ok) { "" } else { last_line };
    let told = || verdict.strip_prefix("Command exited with code ")?.parse().ok();
    let code = details.and_then(|it| it.peek("exitCode")).or_else(told);
    result.status = match (verdict, details.and_then(|it| it.peek::<Str<'_>>("status")).as_deref())
    {
        ("Command aborted" | "Operation aborted", _) | (_, Some("aborted")) => {
            Some(ToolStatus::Cancelled)
        }
        _ if verdict.starts_with("Skipped due to queued user message") => Some(ToolStatus::Denied),
        (_, Some("error")) => Some(ToolStatus::Error),
        _ => result.status,
    };
    result.exited(code.filter(|_| category == ToolCategory::Shell));
}

/// The name, arguments and success of each call that a script made: pi's, then Senpi's.
fn nested_calls(
    stored: ToolResultMessage<'_>,
) -> impl Iterator<Item = (Str<'_>, Option<Json<'_>>, Option<bool>)> {
    let own = List::each(stored.nested_calls().and_then(NestedCalls::calls)).filter_map(|call| {
        let ended = call.status().filter(|status| status != "unfinished");
        Some((call.name()?, call.arguments(), ended.map(|status| status == "ok")))
    });
    let evaluated =
        stored.details().and_then(|it| it.get("toolCalls")).into_iter().flat_map(Json::children);
    own.chain(
        evaluated.filter_map(|call| Some((call.peek("name")?, call.get("args"), call.peek("ok")))),
    )
}

/// prime-agent's `diffs`, and the outcome of omp's `edit`, whose arguments vary too much to tell.
fn detailed_edits(details: Json<'_>, category: ToolCategory, cwd: Option<&str>) -> Vec<FileEdit> {
    let edit = |file: Json<'_>| {
        let text = |key| file.peek::<Str<'_>>(key).map(String::from);
        let path = |key| text(key).map(|path| paths::resolve(cwd, &path));
        let old = text("oldStr").or_else(|| text("oldText"));
        let new = text("newStr").or_else(|| text("newText"));
        let diff = text("diff").filter(|_| old.is_none() && new.is_none());
        let old_path = path("sourcePath").or_else(|| path("move").and(path("path")));
        let op = match text("op").as_deref() {
            _ if old_path.is_some() => EditOp::Rename,
            Some("create") => EditOp::Create,
            Some("delete") => EditOp::Delete,
            _ => EditOp::Update,
        };
        let path = path("move").or_else(|| path("path"))?;
        let is_done = file.peek("isError") != Some(true)
            && (diff.is_some() || old.is_some() || new.is_some());
        is_done.then(|| FileEdit { path, op, old_path, old, new, diff, ..FileEdit::default() })
    };
    match details.get("diffs").or_else(|| details.get("perFileResults")) {
        Some(files) => files.children().filter_map(edit).collect(),
        None => Vec::from_iter((category == ToolCategory::Edit).then(|| edit(details)).flatten()),
    }
}
