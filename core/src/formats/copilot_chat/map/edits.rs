//! The four kinds of part that change files.

use crate::container::json::{Document, List, Str};
use crate::formats::copilot_chat::{self as native, ResponsePart, Uri};
use crate::model::{EditOp, FileEdit, Position, RawJson, TextEdit, TextRange, TextUnit};
use std::cmp::Reverse;

pub(super) fn is_edit(part: ResponsePart<'_>) -> bool {
    use ResponsePart::{ExternalEdit, NotebookEditGroup, TextEditGroup, WorkspaceEdit};
    matches!(part, TextEditGroup(_) | NotebookEditGroup(_) | WorkspaceEdit(_) | ExternalEdit(_))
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

/// Adds what only the call's arguments tell.
pub(super) fn complete(edit: &mut FileEdit, tool: &str, input: &RawJson) {
    let (old, new) = match tool {
        "create_file" => (None, "content"),
        "replace_string_in_file" => (Some("oldString"), "newString"),
        _ => return,
    };
    edit.op = if old.is_none() { EditOp::Create } else { edit.op };
    let Ok(arguments) = Document::parse(input.as_str().into()) else { return };
    let text = |key| arguments.root().peek::<Str<'_>>(key).map(Into::into);
    (edit.old, edit.new) = (old.and_then(text), text(new));
}
