//! Finds the project's path, of which a chat holds only the hash.

use super::{Projects, layout};
use crate::container::Input;
use crate::formats::support::{Sink, file_name, hex};
use crate::model::Result;
use sha2::{Digest, Sha256};

fn digest(path: &str) -> String {
    hex(&Sha256::digest(path))
}

/// Sets `cwd` from the marker in the project's folder, or else from the store's list.
pub(super) fn from_store(input: &Input, out: &mut Sink<'_>) -> Result<()> {
    let folder = input.path().and_then(layout::project_folder);
    let Some(folder) = folder.filter(|_| out.cx.companions) else { return Ok(()) };
    let marker = out.cx.companion(&folder.join(".project_root"));
    let marker = marker.and_then(|input| input.map(|input| input.read_all()).transpose());
    let marked = out.tolerate(marker)?.flatten();
    let marked = marked.map(|bytes| {
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().to_owned()
    });
    out.header.cwd = marked.filter(|path| !path.is_empty());
    if out.header.cwd.is_none()
        && let Some(root) = folder.ancestors().nth(2)
        && let Some(list) = out.document::<Projects>(&root.join("projects.json"))?
    {
        let name = file_name(folder);
        let mut projects = list.get().projects().into_iter().flat_map(|it| it.iter());
        let found = projects.find(|(path, slug)| slug == name || digest(path) == name);
        out.header.cwd = found.map(|(path, _)| path.into());
    }
    Ok(())
}

/// The path itself or the folder above it that has this hash.
pub(super) fn above<'a>(path: &'a str, hash: &str) -> Option<&'a str> {
    let ends = path.match_indices(['/', '\\']).map(|(at, _)| at).chain([path.len()]);
    ends.take(32).filter_map(|end| path.get(..end)).find(|folder| digest(folder) == hash)
}

/// The first folder that the client names when it opens a chat.
pub(super) fn in_context(text: &str) -> Option<&str> {
    const LEADS: [&str; 3] =
        ["**Workspace Directories:**", "working in the directory:", "following directories:"];
    let rest = LEADS.iter().find_map(|lead| Some(text.split_once(lead)?.1))?;
    rest.trim_start_matches(['\n', ' ', '-']).lines().next().map(str::trim_end)
}
