//! What the model was sent: results, the person's words and the client's additions, in one message.

use crate::formats::support::tags;
use crate::model::{ToolResult, ToolStatus};

const WRAPPERS: [&str; 4] = ["task", "user_message", "feedback", "answer"];

/// How the client's own texts start, and their labels.
const INJECTED: [(&str, &str); 7] = [
    ("<environment_details>", "environment_details"),
    ("[TASK RESUMPTION]", "task_resumption"),
    ("[ERROR]", "error"),
    ("# task_progress", "task_progress"),
    ("# TODO LIST", "task_progress"),
    ("<explicit_instructions", "explicit_instructions"),
    ("<hook_context", "hook_context"),
];

const OUTCOMES: [(&str, ToolStatus); 9] = [
    ("The tool execution failed", ToolStatus::Error),
    ("Unable to apply", ToolStatus::Error),
    ("<error_details>", ToolStatus::Error),
    (r#"{"status":"error""#, ToolStatus::Error),
    ("The user denied this operation", ToolStatus::Denied),
    (r#"{"status":"denied""#, ToolStatus::Denied),
    ("Task was interrupted before", ToolStatus::Cancelled),
    ("Skipping tool", ToolStatus::Cancelled),
    ("Command was cancelled", ToolStatus::Cancelled),
];

pub(super) fn label(text: &str) -> Option<&'static str> {
    INJECTED.iter().find(|(start, _)| text.trim_start().starts_with(start)).map(|it| it.1)
}

/// The tool and the body of `[tool for 'x'] Result:`.
pub(super) fn heading(text: &str) -> Option<(&str, &str)> {
    let (heading, body) = text.strip_prefix('[')?.split_once("] Result:")?;
    let name = heading.split(' ').next()?;
    let is_name = name.bytes().all(|c| c.is_ascii_alphanumeric() || b"_-".contains(&c));
    (is_name && label(text).is_none())
        .then(|| (name, body.strip_prefix(['\n', ' ']).unwrap_or(body)))
}

/// What stands before, in and after the wrapper of the person's words.
pub(super) fn wrapped(text: &str) -> Option<[&str; 3]> {
    let found = WRAPPERS.iter().filter_map(|tag| Some((tags::find(text, tag)?, tag)));
    let (element, tag) = found.min_by_key(|(element, _)| element.outer.start)?;
    let (before, rest) = (&text[..element.outer.start], &text[element.inner.start..]);
    // The client closes on a line of its own; the person may have typed the tag too.
    let (inner, after) = rest
        .split_once(&format!("\n</{tag}>"))
        .unwrap_or((&text[element.inner], &text[element.outer.end..]));
    Some([before.trim(), inner.trim(), after.trim()])
}

/// The person's words in a result. A file that was read may hold the same tags.
pub(super) fn feedback(body: &str) -> Option<&str> {
    let is_answer = WRAPPERS[1..].iter().any(|tag| tags::opens(body, tag));
    let is_told = ["The user ", "Command is still running"].iter().any(|it| body.starts_with(it));
    let is_edit = body.starts_with("The user made the following updates");
    Some((is_answer || is_told && !is_edit).then(|| wrapped(body))??[1])
}

/// Adds a body to a result. A call can be answered twice, and the last answer decides.
pub(super) fn settle(result: &mut ToolResult, body: &str, is_command: bool, failed: bool) {
    if !result.text.is_empty() {
        result.text.push('\n');
    }
    result.text.push_str(body);
    let told = OUTCOMES.iter().find(|(start, _)| body.starts_with(start)).map(|it| it.1);
    let plain =
        if failed { Some(ToolStatus::Error) } else { (!is_command).then_some(ToolStatus::Ok) };
    result.status = told.or(plain);
    result.exited(is_command.then(|| exit_code(body)).flatten());
}

fn exit_code(body: &str) -> Option<i64> {
    let preamble = body.strip_prefix("Command ")?.split("Output:").next()?;
    let rest = preamble.split_once("xit code")?.1.trim_start_matches([':', ' ']);
    rest.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse().ok()
}

/// What `<environment_details>` tells.
#[derive(Default)]
pub(super) struct Environment {
    pub cwd: Option<String>,
    pub model: Option<String>,
}

impl Environment {
    pub(super) fn of(text: &str) -> Self {
        let headings = ["# Current Working Directory (", "# Current Workspace Directory ("];
        let cwd =
            headings.iter().find_map(|it| Some(text.split_once(it)?.1.split_once(") Files")?.0));
        let model = text.split_once("# Current Mode").and_then(|it| tags::inner(it.1, "model"));
        Self {
            cwd: cwd.filter(|cwd| !cwd.starts_with("Primary: ")).map(Into::into),
            model: model.filter(|model| !model.is_empty()).map(Into::into),
        }
    }
}
