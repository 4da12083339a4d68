//! The `.json` documents.

pub(super) mod read;
pub(super) mod write;

use crate::model::RawJson;

/// Indents as JavaScript does, and keeps the order of the keys.
pub(super) fn pretty(json: &RawJson, indent: usize) -> String {
    let mut out = String::with_capacity(json.as_str().len() * 2);
    let (mut depth, mut in_string, mut escaped, mut before) = (0, false, false, ' ');
    for c in json.as_str().chars() {
        if in_string {
            (in_string, escaped) = (escaped || c != '"', !escaped && c == '\\');
            out.push(c);
            continue;
        }
        let (opened, closes) = (matches!(before, '{' | '['), matches!(c, '}' | ']'));
        depth = depth + usize::from(opened) - usize::from(closes);
        if opened != closes || before == ',' {
            out.push('\n');
            out.extend(std::iter::repeat_n(' ', depth * indent));
        }
        out.push(c);
        out.extend((c == ':').then_some(' '));
        (in_string, before) = (c == '"', c);
    }
    out
}
