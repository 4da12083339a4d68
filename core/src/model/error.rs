use super::Diagnostic;
use std::io;
use std::path::{Path, PathBuf};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

string_set! {
    /// The stable code of an [`Error`].
    pub enum ErrorCode {
        /// The file or folder does not exist.
        NotFound = "not_found",
        /// The file or folder may not be read.
        PermissionDenied = "permission_denied",
        /// Another program kept the file locked through every retry.
        Locked = "locked",
        /// Any other failure to read.
        Io = "io",
        /// The content is no history of a known agent.
        UnknownFormat = "unknown_format",
        /// The store holds no session, or none with that key.
        NoSession = "no_session",
        /// One session was asked for, and the store holds several.
        ManySessions = "many_sessions",
        /// The source no longer holds the bytes that were read from it.
        SourceChanged = "source_changed",
        /// The content is past one of the [`Limits`](crate::Limits).
        LimitExceeded = "limit_exceeded",
        /// A database could not be queried.
        Database = "database",
        /// The file is no search index, or one from a newer version.
        IncompatibleIndex = "incompatible_index",
        /// The store needs a cargo feature that this build leaves out.
        FeatureDisabled = "feature_disabled",
        /// An argument is wrong: an agent id, a time, a reference.
        InvalidArgument = "invalid_argument",
        /// The text is no `ccreq:` or `ahp-chat:` URI.
        InvalidUri = "invalid_uri",
        /// The request log has no such entry, or has dropped it.
        RequestNotFound = "request_not_found",
        /// The entry has no document in that format.
        NotAvailable = "not_available",
        /// The editor could not write the body of a request.
        RenderFailed = "render_failed",
        /// A recorded edit does not fit the text that it is applied to.
        BadEdit = "bad_edit",
        /// The caller cancelled the work.
        Cancelled = "cancelled",
    } else Unknown
}

/// Why a call failed. Damage inside a readable file is no error but a [`Diagnostic`].
#[derive(Clone, Debug)]
pub struct Error(Box<Inner>);

#[derive(Clone, Debug)]
struct Inner {
    code: ErrorCode,
    message: String,
    path: Option<PathBuf>,
    /// If it stands for damage that was passed over in a side file.
    damage: Option<Diagnostic>,
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.path() {
            Some(path) => write!(f, "{}: {}", path.display(), self.0.message),
            None => f.write_str(&self.0.message),
        }
    }
}

impl std::error::Error for Error {}

impl Error {
    pub(crate) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self(Box::new(Inner { code, message: message.into(), path: None, damage: None }))
    }

    /// It turns back into the same diagnostic.
    pub(crate) fn of_damage(damage: Diagnostic) -> Self {
        let message = Diagnostic { path: None, ..damage.clone() }.to_string();
        let (code, path) = (ErrorCode::UnknownFormat, damage.path.clone());
        Self(Box::new(Inner { code, message, path, damage: Some(damage) }))
    }

    pub(super) fn damage(&self) -> Option<&Diagnostic> {
        self.0.damage.as_ref()
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorCode::Cancelled, "cancelled")
    }

    pub(crate) fn changed() -> Self {
        Self::new(ErrorCode::SourceChanged, "the source has changed since it was read")
    }

    pub(crate) fn io(error: &io::Error) -> Self {
        // ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION have no `ErrorKind`.
        let shared = cfg!(windows) && matches!(error.raw_os_error(), Some(32 | 33));
        let code = match error.kind() {
            _ if shared => ErrorCode::Locked,
            io::ErrorKind::WouldBlock | io::ErrorKind::ResourceBusy => ErrorCode::Locked,
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => ErrorCode::NotFound,
            io::ErrorKind::PermissionDenied => ErrorCode::PermissionDenied,
            _ => ErrorCode::Io,
        };
        Self::new(code, error.to_string())
    }

    /// Names the file, unless the error already names one.
    pub(crate) fn at<'a>(mut self, path: impl Into<Option<&'a Path>>) -> Self {
        if self.0.path.is_none() && self.0.code != ErrorCode::Cancelled {
            self.0.path = path.into().map(Path::to_owned);
        }
        self
    }

    /// The stable code.
    pub fn code(&self) -> ErrorCode {
        self.0.code
    }

    /// The file or folder concerned.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// What went wrong, without the path.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}
