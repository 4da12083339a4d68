//! Reads logs and side files for a sink, and reports what is wrong with them.

use super::Sink;
use crate::container::Input;
use crate::container::json::{Document, Native, Owned};
use crate::formats::Records;
use crate::model::{Diagnostic, DiagnosticCode, Error, ErrorCode, Result};
use std::path::Path;

impl Sink<'_> {
    /// Turns the failure of a companion file into a diagnostic, so that the session goes on.
    pub(crate) fn tolerate<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Ok(value) => return Ok(Some(value)),
            Err(error) if error.code() == ErrorCode::Cancelled => return Err(error),
            Err(error) => self.report([(&error).into()]),
        }
        Ok(None)
    }

    /// A small JSON file beside the session, if it is there, and as far as it is sound.
    pub(crate) fn document<T: Native>(&mut self, path: &Path) -> Result<Option<Owned<T>>> {
        self.consumer.bookmarks().into_iter().for_each(|bookmarks| bookmarks.note(path));
        self.notes.iter_mut().for_each(|notes| notes.side_files.push(path.to_owned()));
        let input = self.cx.companion(path);
        let Some(Some(input)) = self.tolerate(input)? else { return Ok(None) };
        let Some((document, damage)) = self.tolerate(Document::mended(&input))? else {
            return Ok(None);
        };
        self.report(damage);
        let report = |error: Error| {
            let problem = Diagnostic::new(DiagnosticCode::BadRecord, error.message());
            self.report([problem.at(Some(path), Some(0))]);
        };
        Ok(document.map(Owned::checked).and_then(|checked| checked.map_err(report).ok()))
    }

    /// Gives each record of a log and its number, from 1, to `map`, and reports what is wrong with
    /// the log. Unlike a line, the number survives blank lines and indentation.
    pub(crate) fn records<T: Native>(
        &mut self,
        input: &Input,
        map: impl FnMut(&mut Self, T::At<'_>, u64) -> Result<()>,
    ) -> Result<()> {
        self.source(input);
        self.drain(&mut Records::<T>::new(input)?, 0, map).map(drop)
    }

    /// Maps the records that follow `count` others, and gives the new count.
    pub(super) fn drain<T: Native>(
        &mut self,
        records: &mut Records<T>,
        mut count: u64,
        mut map: impl FnMut(&mut Self, T::At<'_>, u64) -> Result<()>,
    ) -> Result<u64> {
        loop {
            let Some(record) = records.next_record()? else { break };
            count += 1;
            map(self, record, count)?;
            self.report(records.take_diagnostics());
        }
        self.report(records.take_diagnostics());
        Ok(count)
    }
}
