//! Which project a database belongs to. It does not say itself.

use super::schema::ProjectList;
use crate::container::json::List;
use crate::formats::support::{Context, paths};
use crate::model::Result;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const FOLDER: &str = ".crush";

/// The project of a data folder, which discovery leaves for the read.
struct Owner(Option<String>);

/// The data folders in the list under `root`.
pub(super) fn listed(root: &Path, cx: &Context) -> Result<Vec<PathBuf>> {
    let path = root.join("projects.json");
    let is_filled = cx.companion(&path)?.is_some_and(|it| it.size > 0);
    let Some(list) = is_filled.then(|| cx.json::<ProjectList>(&path)).flatten() else {
        return Ok(Vec::new());
    };
    let mut users = BTreeMap::<_, Vec<_>>::new();
    for project in List::each(list.get().projects()) {
        let Some(path) = project.path() else { continue };
        let data = project.data_dir().filter(|data| !data.is_empty()).unwrap_or(FOLDER.into());
        users.entry(paths::resolve(Some(&path), &data)).or_default().push(path.into_owned());
    }
    let locate = |(data, mut users): (String, Vec<String>)| {
        let folder = cx.locate(&data)?;
        // Subfolders share the nearest `.crush`, and unrelated projects may share a configured one.
        let above = || Some(data.strip_suffix(FOLDER)?.strip_suffix(['/', '\\'])?.to_owned());
        cx.shared(&folder, || Owner(users.pop().filter(|_| users.is_empty()).or_else(above)));
        Some(folder)
    };
    Ok(users.into_iter().filter_map(locate).collect())
}

pub(super) fn of(database: &Path, cx: &Context) -> Option<String> {
    let folder = database.parent()?;
    let above = folder.parent().filter(|_| folder.ends_with(FOLDER));
    cx.shared(folder, || Owner(above.map(|path| path.to_string_lossy().into_owned()))).0.clone()
}
