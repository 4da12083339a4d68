//! What the mappings of the three kinds of store share.

mod bubbles;
mod calls;
mod conversation;
pub(super) mod editor;
mod graph;
mod prompt;
pub(super) mod store;
mod text;
pub(super) mod transcript;
mod turns;
mod workspace;

use super::tables::TITLES;
use crate::container::json::{Document, Json, Str};
use crate::formats::support::{Sink, file_name};
use crate::model::{Diagnostic, ErrorCode, Result, ToolCall, ToolCategory};
use std::collections::HashMap;
use std::path::Path;

/// Cursor writes an empty string for what it does not know.
fn filled(text: Option<Str<'_>>) -> Option<String> {
    text.filter(|text| !text.is_empty()).map(Into::into)
}

/// A value that may be wrapped in a string.
fn inner(json: Json<'_>) -> Option<Document> {
    match json.as_str() {
        Some(text) => Document::parse(text.into_owned().into_bytes()).ok(),
        None => Some(json.to_document()),
    }
}

fn to_text(json: Json<'_>) -> String {
    json.as_str().map_or_else(|| json.to_raw_json().to_string(), Into::into)
}

/// Adds what only Cursor's names tell.
fn classify(call: &mut ToolCall) {
    match &*call.name {
        "Delete" | "EditNotebook" | "edit_notebook" | "reapply" => {
            call.category = ToolCategory::Edit
        }
        "CallMcpTool" => call.mcp_server = call.argument(&["server"]).filter(|it| !it.is_empty()),
        name if name.starts_with("mcp-") => call.category = ToolCategory::Mcp,
        _ => {}
    }
}

/// Makes a repository the project, if the session's folder lies in it.
fn claim_project(repository: &str, out: &mut Sink<'_>) -> bool {
    let rest = out.header.cwd.as_deref().map_or(Some(""), |cwd| cwd.strip_prefix(repository));
    let fits = rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\']));
    if fits && !repository.is_empty() {
        out.header.project.get_or_insert_with(|| repository.to_owned());
    }
    fits
}

/// Takes a missing title from the database of summaries, if `file` lies in a folder `under` it.
fn find_title(file: &Path, under: &str, out: &mut Sink<'_>) {
    let folder = file.ancestors().take(6).find(|folder| file_name(folder) == under);
    let Some(folder) = folder.filter(|_| out.cx.companions && out.header.title.is_none()) else {
        return;
    };
    let path = folder.with_file_name("ai-tracking").join("ai-code-tracking.db");
    let titles = out.cx.shared(&path, || -> Result<HashMap<String, String>> {
        let rows = out.cx.database(&path)?.select(&TITLES).rows()?;
        let pairs = rows.iter().map(|row| (row.text("conversationId"), row.text("title")));
        Ok(pairs.filter_map(|(id, title)| Some((id?.into(), title?.into()))).collect())
    });
    match &*titles {
        Ok(titles) => out.header.title = titles.get(&out.header.id).cloned(),
        Err(error) if matches!(error.code(), ErrorCode::NotFound | ErrorCode::FeatureDisabled) => {}
        Err(error) => out.report([Diagnostic::aside(error)]),
    }
}
