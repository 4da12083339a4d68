//! Checks a whole value against its type, for `validate`.

use super::{Decode, Json};
use crate::model::{Diagnostic, DiagnosticCode};
use std::fmt::Write;

/// Checking recurses, and must fit a small stack. Real values reach about 30.
const DEEPEST: usize = 100;

/// Keeps the way from the record to the value at hand.
#[derive(Default)]
pub struct Checker {
    way: String,
    depth: usize,
    pub(crate) line: Option<u64>,
    pub(crate) found: Vec<Diagnostic>,
}

impl Checker {
    pub(crate) fn value<'a, T: Decode<'a>>(&mut self, json: Json<'a>) {
        if self.depth == DEEPEST {
            let message =
                format!("what lies over the limit of {DEEPEST} levels deep is not checked");
            json.note(DiagnosticCode::LimitExceeded, message);
        } else if let Some(value) = json.expect::<T>("wrong type") {
            self.collect(json);
            self.depth += 1;
            value.check(self);
            self.depth -= 1;
        }
        self.collect(json);
    }

    pub(crate) fn member<'a, T: Decode<'a>>(&mut self, key: &str, object: Json<'a>) {
        if let Some(json) = object.get(key) {
            self.under(key, |checker| checker.value::<T>(json));
        }
    }

    /// Keys of maps can be paths or other content, so their entries go by position too.
    pub(crate) fn element<'a, T: Decode<'a>>(&mut self, index: usize, json: Json<'a>) {
        self.at(index, |checker| checker.value::<T>(json));
    }

    pub(crate) fn under<R>(&mut self, key: &str, work: impl FnOnce(&mut Self) -> R) -> R {
        let dot = if self.way.is_empty() { "" } else { "." };
        self.step(format_args!("{dot}{key}"), work)
    }

    pub(crate) fn at<R>(&mut self, index: usize, work: impl FnOnce(&mut Self) -> R) -> R {
        self.step(format_args!("[{index}]"), work)
    }

    fn step<R>(&mut self, step: std::fmt::Arguments<'_>, work: impl FnOnce(&mut Self) -> R) -> R {
        let before = self.way.len();
        self.way.write_fmt(step).ok();
        let outcome = work(self);
        self.way.truncate(before);
        outcome
    }

    /// Reports a fault of the member `key` that its type does not show.
    pub(crate) fn reject(&mut self, object: Json<'_>, key: &str, message: &str) {
        object.get(key).unwrap_or(object).note(DiagnosticCode::BadField, message);
        self.under(key, |checker| checker.collect(object));
    }

    fn collect(&mut self, json: Json<'_>) {
        for note in json.take_notes() {
            let field = (!self.way.is_empty()).then(|| self.way.clone());
            self.found.push(Diagnostic { field, line: self.line, ..note });
        }
    }
}
