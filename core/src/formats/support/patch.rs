//! The patch language of OpenAI's `apply_patch` tool, and unified diffs.

use super::paths;
use crate::model::{EditOp, FileEdit};

/// One edit for each file of the patch in `text`. Relative paths are seen from `folder`.
pub(crate) fn edits(text: &str, folder: Option<&str>) -> Vec<FileEdit> {
    let mut edits: Vec<FileEdit> = Vec::new();
    let lines =
        text.lines().skip_while(|line| !line.trim_end().ends_with("*** Begin Patch")).skip(1);
    for line in lines.take_while(|line| !line.starts_with("*** End Patch")) {
        let header = line.strip_prefix("*** ").and_then(|rest| rest.split_once(": "));
        let header = header.map(|(verb, path)| (verb, paths::resolve(folder, path.trim())));
        let edit = |op, path| FileEdit { op, path, ..FileEdit::default() };
        match (header, edits.last_mut()) {
            (Some(("Add File", path)), _) => edits.push(edit(EditOp::Create, path)),
            (Some(("Update File", path)), _) => edits.push(edit(EditOp::Update, path)),
            (Some(("Delete File", path)), _) => edits.push(edit(EditOp::Delete, path)),
            (Some(("Move to", path)), Some(last)) => {
                last.op = EditOp::Rename;
                last.old_path = Some(std::mem::replace(&mut last.path, path));
            }
            (_, Some(last)) if last.op == EditOp::Create => {
                last.new
                    .get_or_insert_default()
                    .extend([line.strip_prefix('+').unwrap_or(line), "\n"]);
            }
            (_, Some(last)) if line != "*** End of File" => {
                last.diff.get_or_insert_default().extend([line, "\n"])
            }
            _ => {}
        }
    }
    edits
}

/// The same for a unified diff. None if it names no file.
pub(crate) fn unified(text: &str, folder: Option<&str>) -> Vec<FileEdit> {
    fn name<'a>(line: &'a str, mark: &str) -> Option<&'a str> {
        line.strip_prefix(mark)?.split('\t').next().map(str::trim)
    }
    let (mut edits, mut lines) = (Vec::<FileEdit>::new(), text.lines().peekable());
    while let Some(line) = lines.next() {
        let names = name(line, "--- ").zip(lines.peek().and_then(|next| name(next, "+++ ")));
        if let Some((old, new)) = names {
            lines.next();
            let (op, path) = match (old, new) {
                (_, "/dev/null") => (EditOp::Delete, old.strip_prefix("a/").unwrap_or(old)),
                ("/dev/null", _) => (EditOp::Create, new.strip_prefix("b/").unwrap_or(new)),
                _ if old.starts_with("a/") => {
                    (EditOp::Update, new.strip_prefix("b/").unwrap_or(new))
                }
                _ => (EditOp::Update, new),
            };
            edits.push(FileEdit { op, path: paths::resolve(folder, path), ..FileEdit::default() });
        } else if let Some(last) = edits.last_mut()
            && (line.is_empty() || line.starts_with(['@', ' ', '+', '-', '\\']))
        {
            last.diff.get_or_insert_default().extend([line, "\n"]);
        }
    }
    edits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_of_a_patch_is_an_edit() {
        let patch = "apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n+one\n*** Update File: b\n\
            *** Move to: /c\n@@\n-x\n+y\n*** End of File\n*** Delete File: d\n*** End Patch\nE";
        let found = edits(patch, Some("/r"));
        let seen: Vec<_> = found
            .iter()
            .map(|e| (e.op, &*e.path, e.old_path.as_deref(), e.new.as_deref(), e.diff.as_deref()))
            .collect();
        let expected = [
            (EditOp::Create, "/r/a", None, Some("one\n"), None),
            (EditOp::Rename, "/c", Some("/r/b"), None, Some("@@\n-x\n+y\n")),
            (EditOp::Delete, "/r/d", None, None, None),
        ];
        assert_eq!(seen, expected);
    }
}
