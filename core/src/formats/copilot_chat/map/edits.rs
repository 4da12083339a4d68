//! The four kinds of part that change files.

use crate::container::json::{Json, List, Str};
use crate::formats::copilot_chat::{self as native, ResponsePart, Uri};
use crate::model::{EditOp, FileEdit, Position, TextEdit, TextRange, TextUnit};
use std::cmp::Reverse;

pub(super) fn is_edit(part: ResponsePart<'_>) -> bool {
    use ResponsePart::{ExternalEdit, NotebookEditGroup, TextEditGroup, WorkspaceEdit};
    matches!(part, TextEditGroup(_) | NotebookEditGroup(_) | WorkspaceEdit(_) | ExternalEdit(_))
}

/// The file of a part that changes only one.
pub(super) fn uri(part: ResponsePart<'_>) -> Option<Uri<'_>> {
    match part {
        ResponsePart::TextEditGroup(group) => group.uri(),
        ResponsePart::NotebookEditGroup(group) => group.uri(),
        ResponsePart::ExternalEdit(edit) => edit.uri(),
        _ => None,
    }
}

pub(super) fn of(part: ResponsePart<'_>) -> Vec<FileEdit> {
    let path = |uri: Option<Uri<'_>>| uri.and_then(Uri::to_path);
    let edit =
        |op, uri| FileEdit { op, path: path(uri).unwrap_or_default(), ..FileEdit::default() };
    match part {
        ResponsePart::TextEditGroup(group) => {
            vec![FileEdit {
                edits: List::each(group.edits()).flat_map(batch).collect(),
                ..edit(EditOp::Update, group.uri())
            }]
        }
        ResponsePart::NotebookEditGroup(group) => vec![edit(EditOp::Update, group.uri())],
        ResponsePart::WorkspaceEdit(operations) => List::each(operations.edits())
            .map(|operation| match (operation.old_resource(), operation.new_resource()) {
                (old, None) => edit(EditOp::Delete, old),
                (None, new) => edit(EditOp::Create, new),
                (old, new) => FileEdit { old_path: path(old), ..edit(EditOp::Rename, new) },
            })
            .collect(),
        ResponsePart::ExternalEdit(external) => vec![match external.edit_kind().as_deref() {
            Some("create") => edit(EditOp::Create, external.uri()),
            Some("delete") => edit(EditOp::Delete, external.uri()),
            Some("rename") => FileEdit {
                old_path: path(external.original_uri()),
                ..edit(EditOp::Rename, external.uri())
            },
            _ => edit(EditOp::Update, external.uri()),
        }],
        _ => Vec::new(),
    }
}

/// The edits of a batch refer to the same text. Last first, they can be applied one by one.
fn batch(batch: List<'_, native::TextEdit<'_>>) -> Vec<TextEdit> {
    let convert = |edit: native::TextEdit<'_>| {
        let range = edit.range()?;
        let start = Position { line: range.start_line_number()?, column: range.start_column()? };
        let end = Position { line: range.end_line_number()?, column: range.end_column()? };
        let text = edit.text().map(|text| text.get().into()).unwrap_or_default();
        Some(TextEdit { range: TextRange { start, end }, unit: TextUnit::Utf16, text })
    };
    let mut edits: Vec<_> = batch.iter().filter_map(convert).collect();
    edits.reverse();
    edits.sort_by_key(|edit| Reverse(edit.range.start));
    edits
}

/// Adds what only the call tells.
pub(super) fn complete(edit: &mut FileEdit, tool: &str, arguments: Option<Json<'_>>) {
    let text = |key| arguments?.peek::<Str<'_>>(key).map(String::from);
    match tool {
        "create_file" | "Create File" => (edit.op, edit.new) = (EditOp::Create, text("content")),
        "replace_string_in_file" => (edit.old, edit.new) = (text("oldString"), text("newString")),
        "apply_patch" => {
            // The editor lowers the case of a drive letter.
            let adds_it = |line: &str| {
                let added = line.strip_prefix("*** Add File: ");
                added.is_some_and(|path| path.eq_ignore_ascii_case(&edit.path))
            };
            if text("input").is_some_and(|patch| patch.lines().any(adds_it)) {
                edit.op = EditOp::Create;
            }
        }
        _ => {}
    }
}
