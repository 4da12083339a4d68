//! Replaces secrets by markers. Knows no vendor's field.

mod assignments;
mod escapes;
mod json;
mod pass;
mod private_keys;
mod tokens;
mod values;
mod visit;

use crate::model::{Error, ErrorCode, Event, Result, Session};
use pass::{Pass, Style};
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::{AddAssign, Range};

/// Replaces each secret by a marker of its kind, such as `[REDACTED:github_token]`.
///
/// It knows providers' keys and tokens, private keys, JWTs, passwords in URLs, authorization
/// headers and assignments to names such as `DB_PASSWORD`. This is best effort: a secret with no
/// known shape and no telling name stays. Redacting twice gives the same as redacting once.
///
/// ```
/// let redactor = agentscroll::Redactor::new();
/// let (text, found) = redactor.text("psql postgres://app:tiger@db/shop");
/// assert_eq!(text, "psql postgres://app:[REDACTED:url_password]@db/shop");
/// assert_eq!(found.get("url_password"), 1);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    patterns: Vec<Pattern>,
}

#[derive(Clone, Debug)]
struct Pattern {
    kind: String,
    regex: Regex,
}

/// A secret's place in a text, and its kind.
type Finding<'a> = (Range<usize>, &'a str);

impl Redactor {
    /// One with the built-in rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also replaces what `regex` matches or, if it has a group named `secret`, that group.
    ///
    /// The syntax is that of the [`regex`](https://docs.rs/regex) crate. `kind` goes into the
    /// marker: up to 40 ASCII letters, digits, `_` and `-`. Anything else is `invalid_argument`.
    ///
    /// ```
    /// let redactor = agentscroll::Redactor::new().pattern("badge", r"badge (?<secret>\d+)")?;
    /// assert_eq!(redactor.text("badge 4711").0, "badge [REDACTED:badge]");
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn pattern(mut self, kind: &str, regex: &str) -> Result<Self> {
        let invalid = |message| Error::new(ErrorCode::InvalidArgument, message);
        if !(1..=40).contains(&kind.len()) || !kind.bytes().all(values::is_word) {
            return Err(invalid("a kind is 1 to 40 letters, digits, `_` and `-`".to_owned()));
        }
        // The last line says what is wrong. Those before quote the pattern, which may be a secret.
        let regex = Regex::new(regex).map_err(|error| {
            let error = error.to_string();
            let reason = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            invalid(format!("the pattern for `{kind}` is no regular expression: {reason}"))
        })?;
        self.patterns.push(Pattern { kind: kind.to_owned(), regex });
        Ok(self)
    }

    /// The text without its secrets, which is borrowed if it has none.
    ///
    /// Redact before you cut a text short: half a secret may not be recognised.
    pub fn text<'a>(&self, text: &'a str) -> (Cow<'a, str>, Redactions) {
        let mut pass = Pass::new(self);
        (pass.redact(text, Style::Text), pass.found)
    }

    /// Redacts every string of a session. JSON stays valid, and ids that were equal stay equal.
    ///
    /// ```
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// let redactor = agentscroll::Redactor::new();
    /// for session in agentscroll::History::at(home).agents(["codex"]).sessions() {
    ///     let mut session = session?;
    ///     println!("{}", redactor.session(&mut session));
    /// }
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn session(&self, session: &mut Session) -> Redactions {
        let mut pass = Pass::new(self);
        pass.session(session);
        pass.found
    }

    /// Redacts every string of an event, as [`session`](Self::session) does.
    ///
    /// A stream repeats its headers and ids. Those are redacted each time and counted once, at the
    /// session's end, so the counts of a session's events add up to those of the session.
    ///
    /// ```
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// let (redactor, mut found) = (agentscroll::Redactor::new(), agentscroll::Redactions::default());
    /// for event in agentscroll::History::at(home).agents(["codex"]).stream() {
    ///     found += redactor.event(&mut event?);
    /// }
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn event(&self, event: &mut Event) -> Redactions {
        let mut pass = Pass::new(self);
        pass.event(event);
        pass.found
    }

    #[cfg(feature = "tables")]
    pub(crate) fn ledger(&self, ledger: &mut crate::history::Ledger) -> Redactions {
        let mut pass = Pass::new(self);
        pass.ledger(ledger);
        pass.found
    }
}

/// How many secrets were replaced, by kind. In JSON it is an object: `{"jwt": 2}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Redactions(BTreeMap<String, u64>);

impl Redactions {
    /// The count of one kind.
    pub fn get(&self, kind: &str) -> u64 {
        self.0.get(kind).copied().unwrap_or(0)
    }

    /// The count of all kinds.
    pub fn total(&self) -> u64 {
        self.0.values().sum()
    }

    /// Whether nothing was replaced.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each kind that was found and its count, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(kind, count)| (kind.as_str(), *count))
    }

    fn add(&mut self, kind: &str, count: u64) {
        *self.0.entry(kind.to_owned()).or_default() += count;
    }
}

impl AddAssign for Redactions {
    fn add_assign(&mut self, other: Self) {
        other.iter().for_each(|(kind, count)| self.add(kind, count));
    }
}

/// As in `2 jwt, 1 password`, or `nothing`.
impl fmt::Display for Redactions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts: Vec<_> = self.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
        f.write_str(&if counts.is_empty() { "nothing".to_owned() } else { counts.join(", ") })
    }
}
