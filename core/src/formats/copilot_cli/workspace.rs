//! The small files beside the events, which alone have the title.

use super::EditorMetadata;
use crate::container::json::Document;
use crate::formats::support::Sink;
use crate::model::{Fork, Git, Result, Timestamp};
use std::path::Path;

/// Adds what the events have not said.
pub(super) fn describe(folder: &Path, out: &mut Sink<'_>) -> Result<()> {
    let is_named = workspace(folder, out)?;
    let Some(stored) = out.document::<EditorMetadata>(&folder.join("vscode.metadata.json"))? else {
        return Ok(());
    };
    let (it, header) = (stored.get(), &mut out.header);
    let title = it.custom_title().filter(|title| !is_named && !title.is_empty());
    header.title = title.map(String::from).or(header.title.take());
    header.archived = it.archived();
    let client = it.origin().filter(|origin| origin == "vscode").map(String::from);
    header.client = header.client.take().or(client);
    let repository = it.worktree_properties().and_then(|it| it.repository_path());
    header.project = repository.map(String::from).or(header.project.take());
    header.cwd = header.cwd.take().or_else(|| Some(it.workspace_folder()?.folder_path()?.into()));
    if let Some(parent) = it.parent_session_id().filter(|_| it.kind().as_deref() == Some("forked"))
    {
        header.forked_from.get_or_insert(Fork::of(&header.agent, &parent));
    }
    out.report(it.json().take_notes());
    Ok(())
}

/// `workspace.yaml` is a flat mapping. True if the person chose its title.
fn workspace(folder: &Path, out: &mut Sink<'_>) -> Result<bool> {
    let input = out.cx.companion(&folder.join("workspace.yaml"));
    let bytes = input.and_then(|input| input.map(|input| input.read_all()).transpose());
    let Some(Some(bytes)) = out.tolerate(bytes)? else { return Ok(false) };
    let text = String::from_utf8_lossy(&bytes);
    let get = |key| scalar(&text, key).filter(|value| !value.is_empty());
    let header = &mut out.header;
    header.title = get("name").or_else(|| get("summary")).or(header.title.take());
    header.client = get("client_name");
    header.cwd = header.cwd.take().or_else(|| get("cwd"));
    header.project = header.project.take().or_else(|| get("git_root"));
    header.git = header.git.take().or_else(|| Git::known(get("branch"), None, None));
    header.created_at =
        header.created_at.or_else(|| Timestamp::from_text(get("created_at")?.as_bytes()));
    Ok(get("user_named").as_deref() == Some("true"))
}

/// The value of a top-level key, in any of the styles that YAML has for a string.
fn scalar(text: &str, key: &str) -> Option<String> {
    let mut lines = text.lines();
    let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?.trim();
    let rest = lines.take_while(|line| line.is_empty() || line.starts_with(' ')).map(str::trim);
    let is_block = first.starts_with(['|', '>']);
    let lines: Vec<_> = (!is_block).then_some(first).into_iter().chain(rest).collect();
    let value = lines.join(if first.starts_with('|') { "\n" } else { " " });
    let value = value.trim();
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    match (inside('\''), inside('"')) {
        _ if is_block => Some(value.to_owned()),
        (Some(inner), _) => Some(inner.replace("''", "'")),
        (_, Some(inner)) => {
            let json = Document::parse(value.into()).ok();
            json.and_then(|it| it.root().as_str().map(String::from)).or_else(|| Some(inner.into()))
        }
        _ => (!matches!(value, "null" | "~")).then(|| value.to_owned()),
    }
}
