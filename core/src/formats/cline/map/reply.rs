//! What the model wrote: prose, reasoning and calls in one text, marked by tags. Values are not
//! escaped and the text may stop anywhere, so this is no XML.

use crate::formats::support::{edits, paths, tags, tools};
use crate::model::{FileEdit, Part, RawJson, ToolCall};

#[rustfmt::skip]
pub(super) const TOOLS: &[&str] = &[
    "access_mcp_resource", "act_mode_respond", "apply_diff", "apply_patch", "ask_followup_question",
    "attempt_completion", "browser_action", "codebase_search", "condense", "custom_tool",
    "delete_file", "edit", "edit_file", "execute_command", "fast_edit_file", "fetch_instructions",
    "focus_chain", "generate_explanation", "generate_image", "insert_content", "inspect_site",
    "list_code_definition_names", "list_files", "load_mcp_documentation", "new_rule", "new_task",
    "plan_mode_respond", "plan_mode_response", "read_command_output", "read_file",
    "replace_in_file", "report_bug", "run_slash_command", "search_and_replace", "search_files",
    "search_replace", "skill", "summarize_task", "switch_mode", "update_todo_list", "use_mcp_tool",
    "use_skill", "use_subagents", "web_fetch", "web_search", "write_to_file",
];

/// The name of the tag that `text` starts with, and what follows the tag.
fn tag(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('<')?;
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '/')?;
    let (name, rest) = text.split_at(end);
    Some((name, rest.strip_prefix('>')?))
}

/// Adds the parts of a text. Its calls have no id yet.
pub(super) fn split(text: &str, parts: &mut Vec<Part>) {
    // The client appends a note when it stops the model.
    let note =
        text.rfind("[Response interrupted ").filter(|at| !text[*at..].trim_end().contains('\n'));
    let (mut text, note) = text.split_at(note.unwrap_or(text.len()));
    let (mut from, mut is_thinking) = (0, false);
    let prose = |text: &str, is_thinking| match is_thinking {
        true => Part::reasoning(text.trim()),
        false => Part::text(text.trim()),
    };
    while let Some(at) = text[from..].find('<').map(|at| from + at) {
        from = at + 1;
        let Some((name, rest)) = tag(&text[at..]) else { continue };
        let is_call =
            TOOLS.contains(&name) && rest.trim_start().chars().next().is_none_or(|c| c == '<');
        let opens = matches!(name, "thinking" | "think");
        if is_call || opens || (is_thinking && matches!(name, "/thinking" | "/think")) {
            parts.extend(prose(&text[..at], is_thinking));
            (text, from, is_thinking) = (rest, 0, opens);
        }
        if is_call {
            let body;
            (body, text) = rest.split_once(&format!("</{name}>")).unwrap_or((rest, ""));
            parts.push(Part::ToolCall(tools::call("", name, arguments(body))));
        }
    }
    parts.extend(prose(text, is_thinking));
    parts.extend(Part::context(note, Some("interruption")));
}

/// Paragraphs that follow each other are one text.
pub(super) fn append(parts: &mut Vec<Part>, part: Part) {
    match (parts.last_mut(), part) {
        (Some(Part::Text { text: before }), Part::Text { text }) => before.extend(["\n\n", &text]),
        (_, part) => parts.push(part),
    }
}

fn arguments(mut body: &str) -> RawJson {
    let mut members = Vec::new();
    while let Some(at) = body.find('<') {
        let Some((name, rest)) = tag(&body[at..]).filter(|(name, _)| !name.contains('/')) else {
            body = &body[at + 1..];
            continue;
        };
        let close = format!("</{name}>");
        // The text of a file may hold the closing tag, and its indentation counts.
        let is_file = matches!(name, "content" | "diff");
        let split = if is_file { rest.rsplit_once(&close) } else { rest.split_once(&close) };
        let value;
        (value, body) = split.unwrap_or((rest, ""));
        let value = if is_file { value.strip_prefix('\n').unwrap_or(value) } else { value.trim() };
        members.push((name, RawJson::string(value)));
    }
    RawJson::object(members)
}

pub(super) fn file_edits(call: &ToolCall, cwd: Option<&str>) -> Vec<FileEdit> {
    let mut edits = edits::of_call(call, cwd);
    // Roo can change several files in one call.
    for file in call.argument(&["args"]).iter().flat_map(|args| args.split("<file>")) {
        edits.extend(tags::inner(file, "path").map(|path| FileEdit {
            path: paths::resolve(cwd, path.trim()),
            diff: Some(file.to_owned()),
            ..FileEdit::default()
        }));
    }
    for edit in edits.iter_mut().filter(|edit| edit.diff.is_none()) {
        edit.diff = call.argument(&["code_edit"]);
    }
    edits.into_iter().flat_map(replacements).collect()
}

/// One edit for each SEARCH/REPLACE block of a diff, if it has any.
fn replacements(edit: FileEdit) -> Vec<FileEdit> {
    let is_marker = |line: &str, signs: &[char], word: &str| {
        let rest = line.trim_end().trim_start_matches(signs);
        line.trim_end().len() - rest.len() >= 3 && rest.trim_end_matches('>') == word
    };
    let mut found = Vec::new();
    let (mut old, mut new) = (None::<String>, None::<String>);
    for line in edit.diff.iter().flat_map(|diff| diff.split_inclusive('\n')) {
        // Roo puts line numbers and a rule before the text to find.
        let is_heading = line.starts_with(":start_line:")
            || line.starts_with(":end_line:")
            || line.trim_end() == "-------";
        match (&mut old, &mut new) {
            (None, _) if is_marker(line, &['<', '-'], " SEARCH") => old = Some(String::new()),
            (None, _) => {}
            (Some(_), None) if is_marker(line, &['='], "") => new = Some(String::new()),
            (Some(old), None) if old.is_empty() && is_heading => {}
            (Some(_), Some(_)) if is_marker(line, &['>', '+'], " REPLACE") => {
                let (path, old, new) = (edit.path.clone(), old.take(), new.take());
                found.push(FileEdit { path, old, new, ..FileEdit::default() });
            }
            (_, Some(text)) | (Some(text), None) => text.push_str(line),
        }
    }
    if found.is_empty() || old.is_some() { vec![edit] } else { found }
}
