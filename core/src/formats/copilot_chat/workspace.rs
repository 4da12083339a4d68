//! What the folder around a session file tells: its project, its title, its editor.

use super::{Resource, SessionIndex, Workspace};
use crate::container::json::Owned;
use crate::container::sqlite;
use crate::formats::support::{Sink, file_name, paths};
use crate::model::{Diagnostic, ErrorCode, Result};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The folder of one workspace under `workspaceStorage`, or `globalStorage`.
pub(super) fn storage(file: &Path) -> Option<&Path> {
    let folder = file.parent()?;
    match file_name(folder) {
        "chatSessions" | "emptyWindowChatSessions" | "transferredChatSessions" => folder.parent(),
        "transcripts" => folder.parent()?.parent(),
        _ => sqlite::is_named_like_one(file).then_some(folder),
    }
}

/// A folder of the Copilot extension, whose name has other capitals in `globalStorage`.
pub(super) fn extension_folder(file: &Path, name: &str) -> Option<PathBuf> {
    let storage = storage(file)?;
    let folders =
        ["GitHub.copilot-chat", "github.copilot-chat"].map(|owner| storage.join(owner).join(name));
    folders.into_iter().find(|folder| folder.is_dir())
}

/// `terminal_cwd` is where a command of the session ran.
pub(super) fn describe(file: &Path, terminal_cwd: Option<&str>, out: &mut Sink<'_>) -> Result<()> {
    let Some(storage) = storage(file) else { return Ok(()) };
    let user = storage.ancestors().take(3).find(|folder| file_name(folder) == "User");
    let mut owners = user.into_iter().flat_map(|user| user.ancestors().skip(1)).map(file_name);
    let product =
        owners.find(|name| !matches!(*name, "data" | "user-data")).filter(|name| !name.is_empty());
    out.header.client = product.map(|name| name.trim_start_matches('.').to_owned());

    if let Some(workspace) = out.document::<Workspace>(&storage.join("workspace.json"))? {
        let workspace = workspace.get();
        let folder = workspace.folder().and_then(Resource::to_path);
        out.header.project = folder.clone().or_else(|| workspace.workspace()?.to_path());
        out.header.cwd = out.header.cwd.take().or(folder);
        out.report(workspace.json().take_notes());
    } else if let Some(cwd) = terminal_cwd.filter(|_| out.header.cwd.is_none())
        && let Some(meta) = out.document::<Workspace>(&storage.join("meta.json"))?
    {
        // code-server keeps only the folder's name.
        let name = meta.get().name();
        let ends = cwd.match_indices(['/', '\\']).map(|(at, _)| at).chain([cwd.len()]);
        let folder = ends
            .map(|end| &cwd[..end])
            .rfind(|folder| Some(paths::base_name(folder)) == name.as_deref());
        out.header.cwd = folder.map(str::to_owned);
    }
    if out.header.title.is_none() && out.cx.companions && out.header.counts.messages > 0 {
        let path = storage.join("state.vscdb");
        let titles = out.cx.shared(&path, || titles(&path, out));
        match &*titles {
            Ok(titles) => out.header.title = titles.get(&out.header.id).cloned(),
            Err(error)
                if matches!(error.code(), ErrorCode::NotFound | ErrorCode::FeatureDisabled) => {}
            Err(error) => out.report([Diagnostic::aside(error)]),
        }
    }
    Ok(())
}

fn titles(path: &Path, out: &Sink<'_>) -> Result<HashMap<String, String>> {
    let Some(row) = out.cx.database(path)?.value(&super::legacy::ITEMS, super::legacy::INDEX)?
    else {
        return Ok(HashMap::new());
    };
    let index = Owned::<SessionIndex>::parse(row.read_all()?).map_err(|error| error.at(path))?;
    let entries = index.get().entries().into_iter().flat_map(|entries| entries.iter());
    let titled = entries.filter_map(|(id, entry)| {
        Some((id.into(), entry.title().filter(|title| title != "New Chat")?.into()))
    });
    Ok(titled.collect())
}
