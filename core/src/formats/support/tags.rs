//! The XML-like wrappers by which clients mark what they add to a prompt.

use crate::model::Part;
use std::ops::Range;

/// A `<tag …>inner</tag>` in a text.
pub(crate) struct Element {
    pub outer: Range<usize>,
    pub inner: Range<usize>,
}

/// The first element of this name that is closed.
pub(crate) fn find(text: &str, tag: &str) -> Option<Element> {
    let start = text.match_indices('<').map(|(at, _)| at).find(|at| opens(&text[*at..], tag))?;
    let inner = start + text[start..].find('>')? + 1;
    let close = format!("</{tag}>");
    let end = inner + text[inner..].find(&close)?;
    Some(Element { outer: start..end + close.len(), inner: inner..end })
}

/// What the first element of this name holds.
pub(crate) fn inner<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    find(text, tag).map(|element| &text[element.inner])
}

/// Whether the text starts with this opening tag.
pub(crate) fn opens(text: &str, tag: &str) -> bool {
    let rest = text.strip_prefix('<').and_then(|rest| rest.strip_prefix(tag));
    rest.is_some_and(|rest| rest.starts_with(['>', ' ', '\n']))
}

/// Adds a prompt as `text`, and the `injected` elements before and after it as `context`. One in
/// the middle is the person's own quotation.
pub(crate) fn peel(mut text: &str, injected: &[&str], parts: &mut Vec<Part>) {
    let mut after = Vec::new();
    loop {
        let (start, end) = (text.trim_start(), text.trim_end());
        let leading = |tag: &&str| opens(start, tag).then(|| find(start, tag))?;
        let trailing = |tag: &&str| {
            end.strip_suffix('>')?.strip_suffix(tag)?.strip_suffix("</")?;
            end.rmatch_indices('<').map(|(at, _)| at).find(|at| opens(&end[*at..], tag))
        };
        if let Some((tag, found)) = injected.iter().find_map(|tag| Some((tag, leading(tag)?))) {
            parts.extend(Part::context(&start[..found.outer.end], Some(tag)));
            text = start[found.outer.end..].trim_start();
        } else if let Some((tag, at)) = injected.iter().find_map(|tag| Some((tag, trailing(tag)?)))
        {
            after.extend(Part::context(&end[at..], Some(tag)));
            text = end[..at].trim_end();
        } else {
            break;
        }
    }
    parts.extend(Part::text(text).into_iter().chain(after.into_iter().rev()));
}

/// For clients that wrap what was typed: adds the content of `tag` as `text`, and all around it as
/// `context`. False, with nothing added, if there is no such element.
pub(crate) fn unwrap(text: &str, tag: &str, parts: &mut Vec<Part>) -> bool {
    let Some(Element { outer, inner }) = find(text, tag) else { return false };
    // The person may have typed the closing tag too.
    let close = &text[inner.end..outer.end];
    let end = text.rfind(close).unwrap_or(inner.end);
    parts.extend(Part::context(text[..outer.start].trim(), None));
    parts.extend(Part::text(text[inner.start..end].trim()));
    parts.extend(Part::context(text[end + close.len()..].trim(), None));
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(parts: &[Part]) -> Vec<&str> {
        parts.iter().map(|part| part.as_text().unwrap_or("context")).collect()
    }

    #[test]
    fn only_elements_at_the_ends_are_peeled() {
        for (text, expected) in [
            (
                "<a>1</a>\nHi\n<a k=\"v\">2</a><b>3</b>\n",
                &["context", "Hi", "context", "context"][..],
            ),
            ("Why <a>1</a> here?", &["Why <a>1</a> here?"]),
            ("<a>never closed", &["<a>never closed"]),
            ("<ab>1</ab> ", &["<ab>1</ab> "]),
        ] {
            let mut parts = Vec::new();
            peel(text, &["a", "b"], &mut parts);
            assert_eq!(shown(&parts), expected);
        }
    }

    #[test]
    fn a_wrapped_prompt_may_quote_its_wrapper() {
        let mut parts = Vec::new();
        assert!(!unwrap("Hi", "q", &mut parts));
        assert!(unwrap("rules <q>\nWhat is </q>?\n</q>", "q", &mut parts));
        assert_eq!(shown(&parts), ["context", "What is </q>?"]);
    }
}
