//! Compares folders that sessions name.

/// Either may be a Windows path, whatever system this is.
pub(crate) fn lies_under(path: &str, folder: &str) -> bool {
    path_names(path).starts_with(&path_names(folder))
}

pub(crate) fn path_names(path: &str) -> Vec<String> {
    let is_windows = path.contains('\\') || path.get(1..2) == Some(":");
    let path = if is_windows { path.to_lowercase() } else { path.to_owned() };
    let mut names = Vec::new();
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name.to_owned()),
        }
    }
    names
}
