//! Runs the rules over one text, and puts markers in place of what they find.

use super::values::Holds;
use super::{Finding, Pattern, Redactions, Redactor, assignments, escapes, private_keys, tokens};
use regex::Regex;
use sha2::{Digest, Sha256};
use std::borrow::Cow;
use std::sync::LazyLock;

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\[REDACTED:[\w-]{1,40}(?::[0-9a-f]{16})?\]").expect("a valid pattern")
});

/// The kind of a marker that is there already.
const KEPT: &str = "";

/// JSON in a string of JSON in a string of JSON.
const ESCAPE_DEPTH: u32 = 3;

/// A marker can lay bare the edge of another secret. The bound keeps the time linear.
const ROUNDS: usize = 4;

/// What a text is to the model.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Text,
    /// Its markers carry a digest, so that different ids stay different.
    Id,
    /// It may have been cut short inside a secret.
    Title,
}

pub(super) struct Pass<'a> {
    pub patterns: &'a [Pattern],
    pub found: Redactions,
}

impl<'a> Pass<'a> {
    pub(super) fn new(redactor: &'a Redactor) -> Self {
        Self { patterns: &redactor.patterns, found: Redactions::default() }
    }

    pub(super) fn redact<'t>(&mut self, text: &'t str, style: Style) -> Cow<'t, str> {
        self.redact_with(text, style, None)
    }

    /// `holds` is what the text's surroundings say of it.
    pub(super) fn redact_with<'t>(
        &mut self,
        text: &'t str,
        style: Style,
        holds: Option<Holds>,
    ) -> Cow<'t, str> {
        let mut text = Cow::Borrowed(text);
        for _ in 0..ROUNDS {
            let mut findings = Vec::new();
            self.find(&text, ESCAPE_DEPTH, &mut findings);
            findings
                .extend(holds.and_then(|it| Some((it.secret_in(&text)?..text.len(), it.kind()))));
            if style == Style::Title {
                findings.extend(self.find_cut(&text));
            }
            match self.replace(&text, findings, style) {
                Some(replaced) => text = Cow::Owned(replaced),
                None => break,
            }
        }
        text
    }

    /// Of two findings with the same place, the earlier names the kind.
    fn find(&self, text: &str, depth: u32, out: &mut Vec<Finding<'a>>) {
        for Pattern { kind, regex } in self.patterns.iter().filter(|it| it.regex.is_match(text)) {
            let has_group = regex.capture_names().any(|name| name == Some("secret"));
            let secrets = regex.captures_iter(text);
            let secrets =
                secrets.filter_map(|it| if has_group { it.name("secret") } else { it.get(0) });
            out.extend(secrets.filter(|it| !it.is_empty()).map(|it| (it.range(), kind.as_str())));
        }
        tokens::find(text, out);
        private_keys::find(text, out);
        assignments::find(text, out);
        if depth > 0 {
            escapes::find(text, out, |plain, out| self.find(plain, depth - 1, out));
        }
    }

    /// Finds the start of a secret before a final ellipsis, by making up a rest that fits any rule.
    fn find_cut(&self, text: &str) -> Option<Finding<'a>> {
        let start = text.strip_suffix('…').or_else(|| text.strip_suffix("..."))?;
        let mut findings = Vec::new();
        self.find(&format!("{start}{}.A0.A0@host", "A0".repeat(40)), 0, &mut findings);
        let crosses = |(range, _): &Finding| range.start < start.len() && range.end > start.len();
        findings.into_iter().find(crosses).map(|(range, kind)| (range.start..start.len(), kind))
    }

    /// Findings that overlap become one marker. `None` if nothing changes.
    fn replace(
        &mut self,
        text: &str,
        mut findings: Vec<Finding<'a>>,
        style: Style,
    ) -> Option<String> {
        if findings.is_empty() {
            return None;
        }
        findings.splice(..0, MARKER.find_iter(text).map(|marker| (marker.range(), KEPT)));
        findings.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        findings.dedup_by(|(next, next_kind), (range, kind)| {
            let overlaps = next.start < range.end;
            if overlaps && next.end > range.end {
                range.end = next.end;
                if *kind == KEPT {
                    *kind = next_kind;
                }
            }
            overlaps
        });
        let (mut out, mut done) = (String::new(), 0);
        for (range, kind) in findings.into_iter().filter(|(_, kind)| *kind != KEPT) {
            out.extend([&text[done..range.start], "[REDACTED:", kind]);
            done = range.end;
            if style == Style::Id {
                out.push(':');
                out.extend(Sha256::digest(&text[range])[..8].iter().map(|it| format!("{it:02x}")));
            }
            out.push(']');
            self.found.add(kind, 1);
        }
        (done > 0).then(|| out + &text[done..])
    }
}
