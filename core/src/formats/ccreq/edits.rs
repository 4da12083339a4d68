use super::Entry;
use crate::model::{Error, ErrorCode, Result};
use std::borrow::Borrow;
use std::collections::BTreeMap;

model! {
    /// The changes to one file between two tool calls, the person's own included.
    #[derive(Default, Eq)]
    pub struct FileEdits {
        /// Relative to the workspace, or absolute. Check it before you write to it.
        pub path: String,
        /// All refer to the text as it was before any of them.
        pub replacements: Vec<Replacement>,
    }

    /// A replaced range, in UTF-16 code units from 0.
    #[derive(Default, Eq)]
    pub struct Replacement {
        /// Its first unit.
        pub start: u64,
        /// The unit after its last.
        pub end: u64,
        /// What takes its place.
        pub text: String,
    }
}

/// Applies the recorded edits of the entries, in order, to texts by their paths. It touches no file.
///
/// A path without a text starts empty. An offset past the end, inside a surrogate pair or inside
/// another replacement fails with `bad_edit`, which names the call, the file and the replacement.
///
/// ```
/// use agentscroll::formats::ccreq::{Entry, Format, replay};
///
/// let call = r#"{"id": "c1", "kind": "toolCall", "edits": [{"path": "a.txt", "edits": {
///     "replacements": [{"replaceRange": {"start": 3, "endExclusive": 7}, "newText": "fired"}]}}]}"#;
/// let entry = Entry::parse(call, Format::Json)?.entry;
/// let texts = replay([entry], [("a.txt".into(), "🏺 damp".into())])?;
/// assert_eq!(texts["a.txt"], "🏺 fired");
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub fn replay(
    entries: impl IntoIterator<Item = impl Borrow<Entry>>,
    texts: impl IntoIterator<Item = (String, String)>,
) -> Result<BTreeMap<String, String>> {
    let mut texts: BTreeMap<_, _> = texts.into_iter().collect();
    for entry in entries {
        let Entry::ToolCall(call) = entry.borrow() else { continue };
        for FileEdits { path, replacements } in &call.edits {
            let text = texts.entry(path.clone()).or_default();
            *text = apply(text, replacements).map_err(|(index, fault)| {
                let message = format!("call {}, {path}, replacement {index}: {fault}", call.id);
                Error::new(ErrorCode::BadEdit, message)
            })?;
        }
    }
    Ok(texts)
}

fn apply(mut rest: &str, replacements: &[Replacement]) -> Result<String, (usize, String)> {
    let mut sorted: Vec<_> = replacements.iter().enumerate().collect();
    sorted.sort_by_key(|(_, it)| (it.start, it.end));
    let (mut out, mut units) = (String::with_capacity(rest.len()), 0);
    let mut take_until = |offset: u64| {
        if offset < units {
            return Err(format!("offset {offset} lies before offset {units}"));
        }
        let mut chars = rest.chars();
        while units < offset {
            let past = || format!("offset {offset} is past the end of the text, at {units}");
            units += chars.next().ok_or_else(past)?.len_utf16() as u64;
        }
        if units > offset {
            return Err(format!("offset {offset} is inside a surrogate pair"));
        }
        let taken;
        (taken, rest) = rest.split_at(rest.len() - chars.as_str().len());
        Ok(taken)
    };
    for (index, replacement) in sorted {
        out.push_str(take_until(replacement.start).map_err(|fault| (index, fault))?);
        take_until(replacement.end).map_err(|fault| (index, fault))?;
        out.push_str(&replacement.text);
    }
    Ok(out + rest)
}
