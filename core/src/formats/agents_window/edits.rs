//! The host keeps each file as it was before and after a tool call.

use super::notes::{tolerate, unknown};
use super::store::text;
use crate::container::sqlite::{Database, Row, Table};
use crate::container::{Hashes, hash};
use crate::formats::support::{Context, Diagnostics};
use crate::model::{EditOp, FileEdit, Part, Result};
use std::path::{Path, PathBuf};

const EDITS: Table = Table::new(
    "file_edits",
    &["tool_call_id", "file_path", "edit_type", "original_path", "before_content", "after_content"],
);

/// Holds the files of one call at a time.
pub(super) struct Snapshots<'a> {
    cx: &'a Context,
    /// They are opened at the first tool result.
    unopened: &'a [PathBuf],
    /// Each with the calls that it has edits of.
    open: Vec<(Database, Hashes)>,
}

impl<'a> Snapshots<'a> {
    pub(super) fn new(databases: &'a [PathBuf], cx: &'a Context) -> Self {
        Self { cx, unopened: databases, open: Vec::new() }
    }

    /// Puts the edits of each call beside its result.
    pub(super) fn add(&mut self, parts: &mut Vec<Part>, notes: &mut Diagnostics) -> Result<()> {
        let answered = |part: &Part| match part {
            Part::ToolResult(result) => Some(result.call_id.clone()),
            _ => None,
        };
        for call in parts.iter().filter_map(answered).collect::<Vec<_>>() {
            for path in std::mem::take(&mut self.unopened) {
                self.open.extend(tolerate(open(path, self.cx), notes)?);
            }
            let holder = self.open.iter().find(|(_, calls)| calls.contains(&hash(&call)));
            let Some((database, _)) = holder else { continue };
            let rows = database.select(&EDITS).equal("tool_call_id", &*call).order(&["rowid"]);
            for row in tolerate(rows.rows(), notes)?.unwrap_or_default() {
                match edit(&row, database.path(), notes) {
                    Some(edit) => lay_over(edit, parts),
                    None => notes.push(row.damage("no path")),
                }
            }
        }
        Ok(())
    }
}

fn open(path: &Path, cx: &Context) -> Result<(Database, Hashes)> {
    let database = Database::open(path, &cx.control)?;
    let rows = database.select(&EDITS).columns(&[]).rows()?;
    let calls = rows.iter().filter_map(|row| row.text("tool_call_id").map(|id| hash(&*id)));
    Ok((database, calls.collect()))
}

fn edit(row: &Row, database: &Path, notes: &mut Diagnostics) -> Option<FileEdit> {
    let op = match row.text("edit_type").as_deref() {
        None | Some("edit") => EditOp::Update,
        Some("create") => EditOp::Create,
        Some("delete") => EditOp::Delete,
        Some("rename") => EditOp::Rename,
        Some(kind) => {
            notes.push(unknown("type of edit", kind, database));
            EditOp::Update
        }
    };
    let content = |column, unless| {
        let bytes = row.cell(column).bytes().filter(|_| op != unless)?;
        str::from_utf8(bytes).ok().map(str::to_owned)
    };
    Some(FileEdit {
        path: text(row, "file_path")?,
        op,
        call_id: text(row, "tool_call_id"),
        old_path: text(row, "original_path").filter(|_| op == EditOp::Rename),
        old: content("before_content", EditOp::Create),
        new: content("after_content", EditOp::Delete),
        ..FileEdit::default()
    })
}

/// An edit appears once: the host's takes the place of the transcript's, and keeps their diff.
fn lay_over(mut edit: FileEdit, parts: &mut Vec<Part>) {
    let told = |part: &Part| match part {
        Part::FileEdit(it) => it.call_id == edit.call_id && is_same_file(&it.path, &edit.path),
        _ => false,
    };
    let is_of_call = |part: &Part| match part {
        Part::ToolResult(result) => Some(&result.call_id) == edit.call_id.as_ref(),
        Part::FileEdit(it) => it.call_id == edit.call_id,
        _ => false,
    };
    let at = match parts.iter().position(told) {
        Some(_) if edit.old.is_none() && edit.new.is_none() => return,
        Some(first) => first,
        None => parts.iter().rposition(is_of_call).map_or(parts.len(), |last| last + 1),
    };
    let diffs = parts.extract_if(.., |part| told(part)).filter_map(|part| match part {
        Part::FileEdit(it) => it.diff,
        _ => None,
    });
    let diff = diffs.reduce(|all, next| all + &next);
    edit.diff = diff;
    parts.insert(at, Part::FileEdit(edit));
}

/// The spelling of a path on Windows varies from record to record.
fn is_same_file(a: &str, b: &str) -> bool {
    let plain = |path: &str| path.to_lowercase().replace('\\', "/");
    a == b || (!a.starts_with('/') && plain(a) == plain(b))
}
