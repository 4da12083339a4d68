//! Tells what the person typed from what the client added.

use crate::container::json::Text;
use crate::formats::gemini_parts::{Parts, map::push_rest};
use crate::formats::support::tags;
use crate::model::{Detail, Part};

/// How the tasks of the built-in subagents begin.
pub(super) const TASKS: [&str; 2] = [
    "Your task is to do a deep investigation of the codebase",
    "Your task is to answer the following question about Gemini CLI",
];

pub(super) const SESSION_CONTEXT: &str = "session_context";

const TAGS: [&str; 5] = [
    SESSION_CONTEXT,
    "hook_context",
    "system_note",
    "system-reminder",
    "qwen:user-prompt-submit-context",
];

/// How other injected texts begin, and their labels.
const OPENINGS: [(&str, &str); 9] = [
    ("<session_context>", SESSION_CONTEXT),
    ("This is the Gemini CLI. We are setting up the context", SESSION_CONTEXT),
    ("This is the Qwen Code. We are setting up the context", SESSION_CONTEXT),
    ("<hook_context>", "hook_context"),
    ("System: Please continue.", "continue"),
    ("I ran the following shell command:", "shell_command"),
    ("Here is the user's editor context", "editor_context"),
    ("Here is a summary of changes in the user's editor context", "editor_context"),
    ("[Function Response: ", "function_response"),
];

/// All that follows this is the content of files named with `@`.
const FILES: &str = "--- Content from referenced files ---";

/// The parts of a user message. `shown` is what was typed, where the store keeps that apart.
pub(crate) fn parts(content: Option<Parts<'_>>, shown: Option<&str>, detail: Detail) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut texts = Parts::prose(content).map(Text::get);
    while let Some(text) = texts.next() {
        let Some((before, files)) = text.split_once(FILES) else {
            push(&text, &mut parts);
            continue;
        };
        push(before.trim_end(), &mut parts);
        let rest = texts.by_ref().take_while(|_| detail == Detail::Full).collect::<String>();
        parts.extend(Part::context([FILES, files, &rest].concat(), Some("referenced_files")));
        break;
    }
    if let Some(typed) = shown.and_then(Part::text) {
        parts.retain(|part| part.as_text().map(str::trim) != shown.map(str::trim));
        demote(&mut parts, "expansion");
        parts.insert(0, typed);
    }
    Parts::each(content).for_each(|piece| push_rest(piece, detail, &mut parts));
    parts
}

/// Makes context of all text.
pub(crate) fn demote(parts: &mut [Part], label: &str) {
    for part in parts {
        if let Part::Text { text } = part {
            *part = Part::Context { text: std::mem::take(text), label: Some(label.to_owned()) };
        }
    }
}

fn push(text: &str, parts: &mut Vec<Part>) {
    let mut peeled = Vec::new();
    tags::peel(text, &TAGS, &mut peeled);
    for part in peeled {
        let typed = part.as_text();
        let opening = |text: &str| OPENINGS.iter().find(|it| text.trim_start().starts_with(it.0));
        match (typed, typed.and_then(opening), parts.last_mut()) {
            (Some(text), Some((_, label)), _) => parts.extend(Part::context(text, Some(label))),
            (Some(text), None, Some(Part::Text { text: before })) => before.push_str(text),
            _ => parts.push(part),
        }
    }
}
