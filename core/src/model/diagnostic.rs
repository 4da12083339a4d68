use super::{Error, ErrorCode, lossy_path};
use std::fmt;
use std::path::{Path, PathBuf};

string_set! {
    /// How much a [`Diagnostic`] matters.
    #[derive(PartialOrd, Ord)]
    pub enum Severity {
        /// Nothing that could be read was lost.
        Info = "info",
        /// A record or a field was lost; all around it was read.
        Warning = "warning",
        /// A whole file, or the rest of one, could not be read.
        Error = "error",
    }
}

string_set! {
    /// What a [`Diagnostic`] is about.
    pub enum DiagnosticCode {
        /// A lone surrogate, a bad escape or invalid UTF-8 became U+FFFD.
        RepairedText = "repaired_text",
        /// NUL bytes stood between records, as a crash leaves them.
        NulBytes = "nul_bytes",
        /// A kind of record that this version does not know. The vendor's format may have changed.
        UnknownRecord = "unknown_record",
        /// The file ends inside a record.
        TornTail = "torn_tail",
        /// A record is not valid JSON, or cannot be applied.
        BadRecord = "bad_record",
        /// A field has another type than its format gives it, or a required one is missing.
        BadField = "bad_field",
        /// The text can be read in more than one way, and the likeliest was taken.
        Ambiguous = "ambiguous",
        /// A record or a file is past one of the [`Limits`](crate::Limits), which the message names.
        LimitExceeded = "limit_exceeded",
        /// A file that the session refers to is gone.
        MissingSource = "missing_source",
        /// Two copies of a session have each gone their own way, and only one is read.
        DivergedCopy = "diverged_copy",
        /// A file or folder could not be read.
        UnreadableSource = "unreadable_source",
    } else Unknown
}

model! {
    /// Something odd in a source, and where. It never quotes the conversation.
    pub struct Diagnostic {
        /// What happened.
        pub code: DiagnosticCode,
        /// How much it matters.
        pub severity: Severity,
        /// The same in words.
        pub message: String,
        /// The file; absent when bytes were read.
        #[serde(serialize_with = "lossy_path::maybe")]
        pub path: Option<PathBuf>,
        /// The byte offset of the first occurrence, after any decompression.
        pub offset: Option<u64>,
        /// The line of the first occurrence, from 1.
        pub line: Option<u64>,
        /// From `validate`: the way to the field, such as `requests[2].timestamp`.
        pub field: Option<String>,
        /// For a source that could not be read: why.
        pub error: Option<ErrorCode>,
        /// How many occurrences this stands for.
        pub count: u64,
    }
}

impl Diagnostic {
    pub(crate) fn new(code: DiagnosticCode, message: impl Into<String>) -> Self {
        use DiagnosticCode::{RepairedText, UnknownRecord, UnreadableSource};
        let severity = match code {
            RepairedText | UnknownRecord => Severity::Info,
            UnreadableSource => Severity::Error,
            _ => Severity::Warning,
        };
        let message = message.into();
        Self {
            code,
            severity,
            message,
            path: None,
            offset: None,
            line: None,
            field: None,
            error: None,
            count: 1,
        }
    }

    pub(crate) fn at(self, path: Option<&Path>, offset: Option<u64>) -> Self {
        Self { path: path.map(Path::to_owned), offset, ..self }
    }

    pub(crate) fn on_line(self, line: Option<u64>) -> Self {
        Self { line, ..self }
    }

    pub(crate) fn nul_bytes() -> Self {
        Self::new(DiagnosticCode::NulBytes, "NUL bytes between records")
    }

    /// For an index that could not be read, which costs at most a title.
    pub(crate) fn aside(error: &Error) -> Self {
        Self { severity: Severity::Warning, ..error.into() }
    }

    /// Whether something was lost: the severity is `warning` or `error`.
    pub fn is_problem(&self) -> bool {
        self.severity >= Severity::Warning
    }
}

impl From<&Error> for Diagnostic {
    fn from(error: &Error) -> Self {
        if let Some(damage) = error.damage() {
            return damage.clone();
        }
        let mut diagnostic = Self::new(DiagnosticCode::UnreadableSource, error.message());
        if error.code() == ErrorCode::LimitExceeded {
            diagnostic.code = DiagnosticCode::LimitExceeded;
        }
        Self { error: Some(error.code()), ..diagnostic.at(error.path(), None) }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        match (self.line, self.offset) {
            (Some(line), _) => write!(f, "line {line}: ")?,
            (None, Some(offset)) => write!(f, "byte {offset}: ")?,
            (None, None) => {}
        }
        if let Some(field) = &self.field {
            write!(f, "{field}: ")?;
        }
        f.write_str(&self.message)?;
        if self.count > 1 {
            write!(f, " ({} times)", self.count)?;
        }
        Ok(())
    }
}
