//! A tar.gz of Markdown documents, read as a stream.

use crate::container::Input;
use crate::container::json::MAX_RECORD;
use crate::model::Result;
use flate2::read::MultiGzDecoder;
use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

/// The lock is never taken: it only makes the reader `Sync`.
pub(super) struct Archive(Mutex<MultiGzDecoder<Box<dyn Read + Send>>>);

/// Whether one of the first members is named like a document.
pub(super) fn starts(head: &[u8]) -> bool {
    let mut start = Vec::new();
    MultiGzDecoder::new(head).take(8 << 10).read_to_end(&mut start).ok();
    let has = |block: &[u8], text: &[u8]| memchr::memmem::find(block, text).is_some();
    start.get(257..262) == Some(b"ustar")
        && (has(&start, b".copilotmd\0") || has(&start, b".copilotmd\n"))
}

impl Archive {
    pub(super) fn open(input: &Input) -> Result<Self> {
        Ok(Self(Mutex::new(MultiGzDecoder::new(input.reader(0)?))))
    }

    /// The name and content of the next file.
    pub(super) fn next_file(&mut self) -> io::Result<Option<(String, Vec<u8>)>> {
        let stream = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        loop {
            // Its iterator borrows an archive, so each member is read as the first of its own.
            let mut archive = tar::Archive::new(stream.by_ref().take(MAX_RECORD as u64));
            let Some(mut member) = archive.entries()?.next().transpose()? else { break };
            let is_file = member.header().entry_type().is_file();
            let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
            let (size, mut content) = (member.size(), Vec::new());
            if member.by_ref().take(MAX_RECORD as u64).read_to_end(&mut content)? as u64 != size {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            io::copy(&mut stream.by_ref().take(size.wrapping_neg() % 512), &mut io::sink())?;
            if is_file {
                return Ok(Some((name, content)));
            }
        }
        // The checksum is at the very end.
        io::copy(&mut stream.take(1 << 20), &mut io::sink()).map(|_| None)
    }
}
