use super::bounded::{self, Bounded};
use super::limits::TRUSTED;
use super::{Backoff, Control, Frames, Limit, Seams, framed};
use crate::model::{Error, ErrorCode, Origin, Result, Span};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

pub(super) const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// A file modified more recently than this may be in the middle of a write.
const QUIET: Duration = Duration::from_millis(500);

/// An open file, or bytes in memory. Never a memory map: the owner may truncate the file.
#[derive(Clone)]
pub(crate) struct Input {
    data: Data,
    pub origin: Arc<Origin>,
    pub control: Arc<Control>,
    /// The size when it was opened.
    pub size: u64,
    compressed: bool,
    /// Compressed record by record.
    framed: bool,
    furthest: Arc<AtomicU64>,
    /// Of a compressed log that is followed.
    pub seams: Option<Seams>,
}

#[derive(Clone)]
enum Data {
    File(Arc<File>),
    Bytes(Arc<Vec<u8>>),
}

impl Input {
    pub(crate) fn open(path: &Path, control: &Arc<Control>) -> Result<Self> {
        let open = || {
            // Opening a FIFO would block.
            let metadata = path.metadata().map_err(|error| Error::io(&error))?;
            if metadata.is_dir() {
                return Err(Error::new(ErrorCode::UnknownFormat, "this is a folder"));
            } else if !metadata.is_file() {
                return Err(Self::irregular());
            }
            let file = File::open(path).map_err(|error| Error::io(&error))?;
            let origin = Origin { path: Some(path.to_owned()), row: None };
            Self::new(Data::File(Arc::new(file)), metadata.len(), origin, control)
        };
        control.retry(ErrorCode::Locked, open).map_err(|error| error.at(path))
    }

    /// For a pipe, a socket or a device.
    pub(crate) fn irregular() -> Error {
        Error::new(ErrorCode::Io, "this is not a regular file")
    }

    pub(crate) fn bytes(bytes: Vec<u8>, origin: Origin, control: &Arc<Control>) -> Result<Self> {
        let size = bytes.len() as u64;
        Self::new(Data::Bytes(Arc::new(bytes)), size, origin, control)
    }

    fn new(data: Data, size: u64, origin: Origin, control: &Arc<Control>) -> Result<Self> {
        let (origin, control) = (Arc::new(origin), Arc::clone(control));
        let mut input = Self {
            data,
            origin,
            control,
            size,
            compressed: false,
            framed: false,
            furthest: Arc::default(),
            seams: None,
        };
        let mut head = [0; 64];
        let count = input.read_at(0, &mut head)?;
        let (magic, head) = (head.as_chunks().0[0], &head[..count]);
        input.framed = framed::is_framed(&magic);
        input.compressed = input.framed || magic.starts_with(&ZSTD_MAGIC);
        match head {
            _ if input.compressed => Ok(input),
            _ if input.has_later_frame(head)? => {
                let framed = input.path().is_some_and(|path| has_extension(path, "frames"));
                Ok(Self { compressed: true, framed, ..input })
            }
            [0xff, 0xfe, ..] => input.transcoded(u16::from_le_bytes),
            [0xfe, 0xff, ..] => input.transcoded(u16::from_be_bytes),
            _ if input.origin.row.is_none() && has_bare_returns(head) => {
                let mut bytes = input.read_all()?;
                bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
                Ok(input.holding(bytes))
            }
            _ => Ok(input),
        }
    }

    /// Whether this is a compressed file whose first frame is damaged.
    fn has_later_frame(&self, head: &[u8]) -> Result<bool> {
        let is_named = |path| ["zst", "zstd", "frames"].iter().any(|it| has_extension(path, it));
        if head.starts_with(b"{\"") || !self.path().is_some_and(is_named) {
            return Ok(false);
        }
        let found = framed::next_magic(&self.without_progress(), 0);
        Ok(found.map_err(|error| self.error(&error))?.is_some())
    }

    /// No agent writes UTF-16, but PowerShell does when a user redirects a file through it.
    fn transcoded(self, unit: fn([u8; 2]) -> u16) -> Result<Self> {
        let bytes = self.read_all()?;
        let units = bytes.as_chunks().0.iter().skip(1).copied().map(unit);
        let text: String = char::decode_utf16(units).map(|c| c.unwrap_or('\u{fffd}')).collect();
        Ok(self.holding(text.into_bytes()))
    }

    fn holding(self, bytes: Vec<u8>) -> Self {
        let size = bytes.len() as u64;
        Self { data: Data::Bytes(Arc::new(bytes)), size, compressed: false, framed: false, ..self }
    }

    /// The same content, ready for `read_at`.
    pub(crate) fn unpacked(&self) -> Result<Self> {
        if self.compressed { Ok(self.clone().holding(self.read_all()?)) } else { Ok(self.clone()) }
    }

    /// The same content, for looking ahead without counting it as progress.
    pub(crate) fn without_progress(&self) -> Self {
        Self { furthest: Arc::new(AtomicU64::new(u64::MAX)), ..self.clone() }
    }

    pub(crate) fn is_compressed(&self) -> bool {
        self.compressed
    }

    pub(crate) fn is_framed(&self) -> bool {
        self.framed
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.origin.path.as_deref()
    }

    pub(crate) fn error(&self, error: &io::Error) -> Error {
        let ours = error.get_ref().and_then(|inner| inner.downcast_ref::<Error>());
        ours.cloned().unwrap_or_else(|| Error::io(error)).at(self.path())
    }

    /// Fills as much of `buffer` as the stored bytes allow.
    pub(crate) fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        self.control.check()?;
        let count = match &self.data {
            Data::File(file) => self.control.retry(ErrorCode::Locked, || {
                read_file_at(file, offset, buffer).map_err(|error| self.error(&error))
            })?,
            Data::Bytes(bytes) => {
                let rest = usize::try_from(offset).ok().and_then(|start| bytes.get(start..));
                rest.unwrap_or_default().read(buffer).unwrap_or(0)
            }
        };
        if let Some(progress) = &self.control.progress {
            let end = offset + count as u64;
            let before = self.furthest.fetch_max(end, Ordering::Relaxed);
            if self.control.follows {
                progress(count as u64);
            } else if end > before {
                progress(end - before);
            }
        }
        Ok(count)
    }

    /// A digest of the first and last 4 KiB before `end`, which an append leaves as it is.
    pub(crate) fn seal(&self, end: u64) -> Option<u64> {
        let mut bytes = vec![0; 2 * end.min(4096) as usize];
        let half = bytes.len() / 2;
        self.read_at(0, &mut bytes[..half]).ok()?;
        self.read_at(end - half as u64, &mut bytes[half..]).ok()?;
        Some(super::hash(bytes))
    }

    /// Appends bytes that an earlier pass saw.
    pub(crate) fn append(&self, span: Span, out: &mut Vec<u8>) -> Result<()> {
        let start = out.len();
        out.resize(start + span.len() as usize, 0);
        if self.read_at(span.start, &mut out[start..])? as u64 == span.len() {
            Ok(())
        } else {
            Err(Error::changed().at(self.path()))
        }
    }

    /// The content from `offset` on, decompressed as it is read.
    pub(crate) fn reader(&self, offset: u64) -> Result<Box<dyn Read + Send>> {
        if self.compressed {
            Ok(Box::new(Bounded::new(self, offset)?))
        } else {
            self.decoder(offset)
        }
    }

    /// `reader` without a limit.
    pub(super) fn decoder(&self, offset: u64) -> Result<Box<dyn Read + Send>> {
        if !self.compressed {
            return Ok(Box::new(Cursor { input: self.clone(), offset }));
        }
        if self.framed && cfg!(feature = "zstd") {
            let mut frames = Frames::new(self);
            frames.seek(offset);
            return Ok(Box::new(frames));
        }
        #[cfg(feature = "zstd")]
        return match super::unzstd::Unzstd::new(self, offset) {
            Ok(decoder) => Ok(Box::new(decoder)),
            Err(error) => Err(self.error(&error)),
        };
        #[cfg(not(feature = "zstd"))]
        return Err(Error::new(
            ErrorCode::FeatureDisabled,
            "this file is compressed; turn on the `zstd` feature",
        )
        .at(self.path()));
    }

    pub(crate) fn read_all(&self) -> Result<Vec<u8>> {
        let limits = &self.control.limits;
        let admit =
            |size| limits.admit(size).map_err(|fault| fault.error("this file").at(self.path()));
        let read = |most: u64, expected: u64| -> Result<Vec<u8>> {
            let mut bytes = Vec::with_capacity(expected as usize);
            let outcome = self.reader(0)?.take(most).read_to_end(&mut bytes);
            match outcome {
                // What came before a cut stands. It ends inside a record, as a cut file does.
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof && !bytes.is_empty() => {
                    bytes.extend(bytes.ends_with(b"\n").then_some(b'{'));
                    Ok(bytes)
                }
                _ => outcome.map(|_| bytes).map_err(|error| self.error(&error)),
            }
        };
        let mut size = self.size;
        if self.compressed {
            let start = read(TRUSTED as u64, 0)?;
            if start.len() < TRUSTED {
                return admit(start.len() as u64).map(|()| start);
            }
            let most = limits.get(Limit::RecordSize) + 1;
            size = bounded::count(self.without_progress().decoder(0)?.take(most));
        }
        admit(size)?;
        // The file may have grown since it was opened.
        read(size + TRUSTED as u64, size)
    }

    /// `read_all`, without a copy where the content is already in memory.
    pub(crate) fn into_bytes(self) -> Result<Vec<u8>> {
        match self.data {
            Data::Bytes(bytes) if !self.compressed => Ok(Arc::unwrap_or_clone(bytes)),
            _ => self.read_all(),
        }
    }

    /// Pauses if the file's owner may still be writing. False when there is no point in waiting.
    pub(crate) fn wait_for_writer(&self, backoff: &mut Backoff) -> bool {
        let Data::File(file) = &self.data else { return false };
        let modified = file.metadata().and_then(|metadata| metadata.modified());
        let age = modified.map(|time| time.elapsed().unwrap_or_else(|ahead| ahead.duration()));
        age.is_ok_and(|age| age < QUIET) && self.control.check().is_ok() && backoff.wait()
    }

    /// The file as it is now, which may be a new one under the same name.
    pub(crate) fn reopen(&self) -> Result<Self> {
        match (&self.data, self.path()) {
            (Data::File(_), Some(path)) => Self::open(path, &self.control),
            _ => Ok(self.clone()),
        }
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// Whether this is text whose lines end in CR alone. To JSON they are blanks anyway.
fn has_bare_returns(head: &[u8]) -> bool {
    !matches!(head.trim_ascii_start(), [] | [b'{' | b'[', ..])
        && head.trim_ascii_end().contains(&b'\r')
        && head.iter().all(|byte| *byte >= b' ' || b"\r\t".contains(byte))
}

fn read_file_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        let (rest, at) = (&mut buffer[filled..], offset + filled as u64);
        #[cfg(unix)]
        let outcome = std::os::unix::fs::FileExt::read_at(file, rest, at);
        #[cfg(windows)]
        let outcome = std::os::windows::fs::FileExt::seek_read(file, rest, at);
        match outcome {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

struct Cursor {
    input: Input,
    offset: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read_at(self.offset, buffer).map_err(io::Error::other)?;
        if count < buffer.len() && self.offset + (count as u64) < self.input.size {
            // The file has shrunk, which must not pass for its end.
            return Err(io::Error::other(Error::changed().at(self.input.path())));
        }
        self.offset += count as u64;
        Ok(count)
    }
}
