//! Where a text matches, and the line that shows it.

use super::query::Term;
use super::{Fragment, words};
use std::ops::Range;

/// The characters of a snippet before its first match, and from there on.
const BEFORE: usize = 30;
const AFTER: usize = 150;

/// The bytes, and the number of the term. In the order of their starts.
type Match = (Range<usize>, usize);

pub(super) fn matches(text: &str, terms: &[Term]) -> Vec<Match> {
    let mut places = Vec::new();
    let tokens = words::tokens(text, |place| places.push(place));
    let tokens: Vec<_> = tokens.split_terminator(' ').collect();
    let mut found = Vec::new();
    for (number, term) in terms.iter().enumerate() {
        for form in &term.forms {
            let last = form.len() - 1;
            let fits = |(at, token): (usize, &&str)| match term.is_prefix && at == last {
                true => token.starts_with(&form[at]),
                false => *token == form[at],
            };
            for (window, places) in tokens.windows(form.len()).zip(places.windows(form.len())) {
                if window.iter().enumerate().all(fits) {
                    found.push((places[0].start..places[last].end, number));
                }
            }
        }
    }
    found.sort_by_key(|(place, _)| place.start);
    found
}

pub(super) fn merged(matches: &[Match]) -> Vec<Range<usize>> {
    let mut places: Vec<Range<usize>> = Vec::new();
    for (place, _) in matches {
        match places.last_mut().filter(|last| last.end >= place.start) {
            Some(last) => last.end = last.end.max(place.end),
            None => places.push(place.clone()),
        }
    }
    places
}

/// The first stretch that has the most terms.
pub(super) fn fragments(text: &str, terms: &[Term]) -> Vec<Fragment> {
    let matches = matches(text, terms);
    let variety = |first: &usize| {
        let end = matches[*first].0.start + AFTER;
        let near = matches[*first..].iter().take_while(|(place, _)| place.start < end);
        near.fold(0_u64, |all, (_, term)| all | 1 << term).count_ones()
    };
    let best = (0..matches.len()).rev().max_by_key(variety);
    let anchor = best.map_or(0..0, |best| matches[best].0.clone());
    let Range { start, end } = around(text, anchor);

    let mut line = Line::default();
    line.push(if start > 0 { "…" } else { "" }, false);
    let first = end - text[start..end].trim_start().len();
    let mut at = first;
    for place in merged(&matches).iter().filter(|it| it.end > first && it.start < end) {
        let from = place.start.max(at);
        line.push(&text[at..from], false);
        at = place.end.min(end);
        line.push(&text[from..at], true);
    }
    line.push(&text[at..end], false);
    line.push(if end < text.trim_end().len() { "…" } else { "" }, false);
    line.fragments
}

/// It begins and ends at a space, where there is one.
fn around(text: &str, anchor: Range<usize>) -> Range<usize> {
    let before = text[..anchor.start].char_indices().nth_back(BEFORE);
    let start = before
        .map_or(0, |(at, _)| at + text[at..anchor.start].find(char::is_whitespace).unwrap_or(0));
    let after = text[anchor.start..].char_indices().nth(AFTER);
    let end = after.map_or(text.len(), |(at, _)| {
        let (end, kept) = (anchor.start + at, anchor.end.min(anchor.start + at));
        let near = text.floor_char_boundary(end - BEFORE).max(kept);
        text[near..end].rfind(char::is_whitespace).map_or(end, |at| near + at)
    });
    start..end
}

/// Makes one space of each run of spaces and control characters, and none at either end.
#[derive(Default)]
struct Line {
    fragments: Vec<Fragment>,
    /// Whether the space that is due lies in a match.
    space: Option<bool>,
}

impl Line {
    fn push(&mut self, text: &str, matched: bool) {
        for c in text.chars() {
            if c.is_whitespace() || c.is_control() {
                self.space = self.space.or((!self.fragments.is_empty()).then_some(matched));
                continue;
            }
            let space = self.space.take().map(|matched| (' ', matched));
            for (c, matched) in space.into_iter().chain([(c, matched)]) {
                match self.fragments.last_mut().filter(|last| last.matched == matched) {
                    Some(last) => last.text.push(c),
                    None => self.fragments.push(Fragment { text: c.into(), matched }),
                }
            }
        }
    }
}
