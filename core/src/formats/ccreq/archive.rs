//! A tar.gz of Markdown documents, read as a stream.

use super::File;
use crate::container::{Input, Limit, Limits};
use crate::model::Result;
use flate2::read::MultiGzDecoder;
use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

/// Far more than the name and attributes of a member take.
const HEADERS: u64 = 1 << 20;

pub(super) struct Archive {
    /// The lock is never taken: it only makes the reader `Sync`.
    stream: Mutex<MultiGzDecoder<Box<dyn Read + Send>>>,
    limits: Limits,
    members: u64,
    unpacked: u64,
}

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
        let stream = Mutex::new(MultiGzDecoder::new(input.reader(0)?));
        Ok(Self { stream, limits: input.control.limits, members: 0, unpacked: 0 })
    }

    pub(super) fn next_file(&mut self) -> io::Result<Option<File>> {
        let stream = self.stream.get_mut().unwrap_or_else(PoisonError::into_inner);
        loop {
            // Its iterator borrows an archive, so each member is read as the first of its own.
            let mut headers = stream.by_ref().take(HEADERS);
            let mut archive = tar::Archive::new(&mut headers);
            let Some(member) = archive.entries()?.next().transpose()? else { break };
            let is_file = member.header().entry_type().is_file();
            let name = String::from_utf8_lossy(&member.path_bytes()).into_owned();
            let size = member.size();
            self.members += 1;
            self.unpacked = (self.unpacked + HEADERS - headers.limit()).saturating_add(size);
            let counts =
                [(Limit::ArchiveMembers, self.members), (Limit::DecompressedSize, self.unpacked)];
            if let Some((limit, _)) =
                counts.iter().find(|(it, count)| *count > self.limits.get(*it))
            {
                return Err(io::Error::other(limit.error("the rest of the archive")));
            }
            // A size may lie, so room is made only for bytes that come.
            let mut content = self.limits.admit(size).map(|()| Vec::new());
            let mut body = stream.by_ref().take(size);
            match &mut content {
                Ok(content) => drop(body.read_to_end(content)?),
                Err(_) => drop(io::copy(&mut body, &mut io::sink())?),
            }
            if body.limit() > 0 {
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
