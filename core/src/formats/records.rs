use super::support::Diagnostics;
use crate::container::json::{Checker, Decode, Json, Native};
use crate::container::{Boundary, Entry, Input, Lines};
use crate::model::{Diagnostic, DiagnosticCode, Origin, Result};
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

/// Lends the records of a JSON Lines file, compressed or not, one at a time.
///
/// ```
/// use agentscroll::formats::{Records, claude_code::Record};
///
/// let log = r#"{"type":"ai-title","aiTitle":"Kiln schedule"}
/// {"type":"user","message":{"role":"user","content":"cut sh"#;
/// let mut records = Records::<Record>::from_bytes(log)?;
/// while let Some(record) = records.next_record()? {
///     if let Record::Title(title) = record {
///         assert_eq!(title.ai_title().unwrap(), "Kiln schedule");
///     }
/// }
/// assert_eq!(records.take_diagnostics()[0].line, Some(2));
/// # Ok::<(), agentscroll::Error>(())
/// ```
pub struct Records<T> {
    lines: Lines,
    /// The line of the record that was lent last.
    lent: Option<u64>,
    diagnostics: Diagnostics,
    record: PhantomData<fn() -> T>,
}

impl<T> std::fmt::Debug for Records<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Records").finish_non_exhaustive()
    }
}

impl<T: Native> Records<T> {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(&Input::open(path.as_ref(), &Arc::default())?)
    }

    /// Reads the content of a file from memory.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::new(&Input::bytes(bytes.into(), Origin::default(), &Arc::default())?)
    }

    pub(crate) fn new(input: &Input) -> Result<Self> {
        Lines::new(input).map(Self::over)
    }

    pub(crate) fn over(lines: Lines) -> Self {
        Self { lines, lent: None, diagnostics: Diagnostics::default(), record: PhantomData }
    }

    /// `next_record`, which also stops at each line that is too long to hold, and gives its offset.
    pub(crate) fn next_or_long(&mut self) -> Result<Option<Result<T::At<'_>, u64>>> {
        Ok(match self.advance(true)?.then(|| self.lines.current()) {
            Some(Entry::Record { json, .. }) => T::At::decode(json).map(Ok),
            Some(Entry::Damage(long)) => long.offset.map(Err),
            None => None,
        })
    }

    /// The next record. What is not one is passed over, and leaves a diagnostic.
    pub fn next_record(&mut self) -> Result<Option<T::At<'_>>> {
        Ok(match self.advance(false)?.then(|| self.lines.current()) {
            Some(Entry::Record { json, .. }) => T::At::decode(json),
            _ => None,
        })
    }

    /// What was odd since the last call: damage passed over, and members of an unexpected type.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.collect_notes();
        std::mem::take(&mut self.diagnostics).into_vec()
    }

    /// At the end: where a later read can go on.
    pub(crate) fn boundary(&self) -> Option<Boundary> {
        self.lines.boundary()
    }

    fn collect_notes(&mut self) {
        if let Some(line) = self.lent.take()
            && let Entry::Record { json, .. } = self.lines.current()
        {
            self.diagnostics
                .extend(json.take_notes().into_iter().map(|note| note.on_line(Some(line))));
        }
    }

    /// Steps to the next record. False at the end.
    fn advance(&mut self, stops_at_long: bool) -> Result<bool> {
        loop {
            self.collect_notes();
            if !self.lines.advance()? {
                return Ok(false);
            }
            match self.lines.current() {
                Entry::Damage(it) if stops_at_long && it.code == DiagnosticCode::LimitExceeded => {
                    return Ok(true);
                }
                Entry::Damage(diagnostic) => self.diagnostics.push(diagnostic.clone()),
                Entry::Record { json, line, salvaged } => {
                    self.lent = Some(line);
                    if Self::accepts(json, salvaged) {
                        return Ok(true);
                    }
                }
            }
        }
    }

    fn accepts(json: Json<'_>, salvaged: bool) -> bool {
        if salvaged {
            T::At::decode(json).is_some_and(|record| T::is_known(&record))
        } else {
            json.is_object() || json.expect::<T::At<'_>>("a record").is_some()
        }
    }

    /// Checks every record of a file against its type.
    pub(crate) fn validate(input: &Input, checker: &mut Checker) -> Result<()> {
        let mut records = Self::new(input)?;
        while records.advance(false)? {
            checker.found.extend(std::mem::take(&mut records.diagnostics).into_vec());
            if let Entry::Record { json, line, .. } = records.lines.current() {
                checker.line = Some(line);
                checker.value::<T::At<'_>>(json);
            }
        }
        checker.found.extend(records.take_diagnostics());
        Ok(())
    }
}
