//! The edits that a reply spells out.

use super::fence::Fence;
use crate::formats::support::patch;
use crate::model::FileEdit;

/// The edits to the files that aider says it changed: at least one for each.
pub(super) fn applied(reply: &str, paths: &[&str]) -> Vec<FileEdit> {
    let proposed = match replacements(reply) {
        blocks if blocks.is_empty() => fenced(reply),
        blocks => blocks,
    };
    let of_file = |path: &&str| {
        let slashed = path.replace('\\', "/");
        let names = |edit: &&FileEdit| {
            let name = edit.path.replace('\\', "/");
            let is_end = slashed
                .strip_suffix(name.trim_start_matches("./"))
                .is_some_and(|it| it.is_empty() || it.ends_with('/'));
            name == slashed
                || paths.len() == 1 && name.is_empty()
                || is_end && !paths.contains(&&*name)
        };
        let mut edits: Vec<_> = proposed.iter().filter(names).cloned().collect();
        edits.resize_with(edits.len().max(1), FileEdit::default);
        edits.iter_mut().for_each(|edit| edit.path = (*path).to_owned());
        edits
    };
    paths.iter().flat_map(of_file).collect()
}

/// A line that names a file, without the Markdown that models put around it.
fn file_name(line: &str) -> &str {
    line.trim_matches([' ', '`', '*', '#', ':'])
}

fn is_marker(line: &str, mark: char, words: &[&str]) -> bool {
    let rest = line.trim_start_matches(mark);
    (5..=9).contains(&(line.len() - rest.len())) && words.contains(&rest.trim())
}

/// SEARCH/REPLACE blocks. One without a name of its own is for the file of the last.
fn replacements(reply: &str) -> Vec<FileEdit> {
    let (mut edits, mut path, mut before) = (Vec::new(), "", "");
    let mut lines = reply.split_inclusive('\n');
    while let Some(line) = lines.next() {
        if is_marker(line, '<', &["SEARCH", "ORIGINAL", "HEAD"]) {
            let is_prose = before.contains(' ')
                && !before
                    .rsplit(' ')
                    .next()
                    .is_some_and(|it| it.trim_end_matches('.').contains('.'));
            if !before.is_empty() && !is_prose {
                path = before;
            }
            let old = lines.by_ref().take_while(|it| !is_marker(it, '=', &[""])).collect();
            let new = lines
                .by_ref()
                .take_while(|it| !is_marker(it, '>', &["REPLACE", "UPDATED", "updated"]))
                .collect();
            edits.push(FileEdit {
                path: path.to_owned(),
                old: Some(old),
                new: Some(new),
                ..FileEdit::default()
            });
            before = "";
        } else if !line.trim().is_empty() && !Fence::is_edge(line) {
            before = file_name(line.trim_end());
        }
    }
    edits
}

/// Unified diffs, and whole files under their names.
fn fenced(reply: &str) -> Vec<FileEdit> {
    let (mut edits, mut fence, mut before, mut body) =
        (Vec::new(), Fence::default(), "", String::new());
    for line in reply.lines() {
        match (fence.step(line), fence.is_open()) {
            (true, true) => {}
            (false, true) => body.extend([line, "\n"]),
            (false, false) => {
                before = Some(file_name(line)).filter(|it| !it.is_empty()).unwrap_or(before)
            }
            (true, false) => {
                let (path, body) =
                    (std::mem::take(&mut before).to_owned(), std::mem::take(&mut body));
                match patch::unified(&body, None) {
                    hunks if hunks.is_empty() => {
                        edits.push(FileEdit { path, new: Some(body), ..FileEdit::default() })
                    }
                    hunks => edits.extend(hunks),
                }
            }
        }
    }
    edits
}
