//! The editor and the model know a call by different ids, and its tool by different names.

/// The model's names by the editor's, which have `copilot_` before them.
const NAMES: &[(&str, &str)] = &[
    ("editFiles", "edit_files"),
    ("editNotebook", "edit_notebook_file"),
    ("fetchWebPage", "fetch_webpage"),
    ("findFiles", "file_search"),
    ("findTestFiles", "test_search"),
    ("findTextInFiles", "grep_search"),
    ("getNotebookSummary", "copilot_getNotebookSummary"),
    ("getSearchResults", "get_search_view_results"),
    ("getVSCodeAPI", "get_vscode_api"),
    ("insertEdit", "insert_edit_into_file"),
    ("listDirectory", "list_dir"),
    ("multiReplaceString", "multi_replace_string_in_file"),
    ("replaceString", "replace_string_in_file"),
    ("runTests1", "runTests"),
    ("searchCodebase", "semantic_search"),
];

/// The other names of Copilot's tools differ only in their case: `readFile`, `read_file`.
pub(super) fn model_name(tool_id: &str) -> String {
    let Some(name) = tool_id.strip_prefix("copilot_") else { return tool_id.to_owned() };
    if let Some((_, known)) = NAMES.iter().find(|(id, _)| *id == name) {
        return (*known).to_owned();
    }
    let letters = name
        .chars()
        .flat_map(|c| [c.is_ascii_uppercase().then_some('_'), Some(c.to_ascii_lowercase())]);
    letters.flatten().collect()
}

/// A step that the editor takes inside a call of the model, such as applying its edit.
pub(super) fn is_internal(tool_id: &str) -> bool {
    tool_id.starts_with("vscode_") && tool_id.ends_with("_internal")
}

/// A round's call id without the suffix that the extension adds.
pub(crate) fn provider_id(id: &str) -> &str {
    id.split_once("__vscode-").map_or(id, |(id, _)| id)
}
