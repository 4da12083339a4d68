use super::{Error, ErrorCode};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

/// A range of bytes in a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub start: u64,
    pub end: u64,
}

impl Span {
    pub(crate) fn len(self) -> u64 {
        self.end - self.start
    }
}

/// Where a run of bytes came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    /// Absent when the caller gave bytes.
    pub path: Option<PathBuf>,
    /// The key of the row, when `path` is a database.
    pub row: Option<String>,
}

/// Points at bytes in a source, for [`raw`](crate::raw) and
/// [`attachment_bytes`](crate::attachment_bytes).
///
/// It is an opaque string in JSON, and can be stored and parsed again, also by a later version.
///
/// ```
/// # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/loose/chat.json");
/// let stored = agentscroll::read(path)?.messages()[0].refs[0].to_string();
/// assert!(agentscroll::raw(&stored.parse()?)?.starts_with(b"{"));
/// # Ok::<(), agentscroll::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Ref {
    pub(crate) origin: Arc<Origin>,
    pub(crate) span: Span,
    pub(crate) hash: u64,
}

const RESERVED: &AsciiSet = &CONTROLS.add(b'%').add(b'|');

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { origin, span, hash } = self;
        let row = percent_encode(origin.row.as_deref().unwrap_or("").as_bytes(), RESERVED);
        let path = origin.path.as_deref().unwrap_or(Path::new(""));
        let path = percent_encode(path.as_os_str().as_encoded_bytes(), RESERVED);
        write!(f, "1|{}|{}|{hash:x}|{row}|{path}", span.start, span.len())
    }
}

impl fmt::Debug for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ref({self})")
    }
}

fn decode_path(text: &str) -> PathBuf {
    let bytes = percent_decode_str(text);
    #[cfg(unix)]
    return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes.collect())
        .into();
    #[cfg(not(unix))]
    return bytes.decode_utf8_lossy().into_owned().into();
}

fn parse(text: &str) -> Option<Ref> {
    let ["1", start, len, hash, row, path] = text.split('|').collect::<Vec<_>>()[..] else {
        return None;
    };
    let start: u64 = start.parse().ok()?;
    let origin = Origin {
        path: (!path.is_empty()).then(|| decode_path(path)),
        row: (!row.is_empty()).then(|| percent_decode_str(row).decode_utf8_lossy().into_owned()),
    };
    Some(Ref {
        origin: Arc::new(origin),
        span: Span { start, end: start.checked_add(len.parse().ok()?)? },
        hash: u64::from_str_radix(hash, 16).ok()?,
    })
}

impl FromStr for Ref {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse(text).ok_or_else(|| Error::new(ErrorCode::InvalidArgument, "not a reference"))
    }
}

as_string!(Ref, { "type": "string", "description": "Opaque. Points at bytes in a source." });
