//! Logs of records that are compressed one by one. Each is a tag of four letters, the stored and
//! the decoded length as big-endian `u32`s, and a zstd frame. They read as one record a line.

use super::Input;
use super::input::ZSTD_MAGIC;
use std::io::{self, ErrorKind, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const HEADER: usize = 12;
const MAX_FRAME: u32 = 8 << 20;

/// The line that stands for a damaged frame. It is no JSON, so readers report it in its place.
pub(super) const LOST: &[u8] = b"?";

/// Where the next zstd frame begins.
pub(super) fn next_magic(input: &Input, mut from: u64) -> io::Result<Option<u64>> {
    let mut buffer = [0; 4 << 10];
    loop {
        let count = input.read_at(from, &mut buffer).map_err(io::Error::other)?;
        match memchr::memmem::find(&buffer[..count], &ZSTD_MAGIC) {
            None if count == buffer.len() => from += (count - ZSTD_MAGIC.len()) as u64,
            found => return Ok(found.map(|at| from + at as u64)),
        }
    }
}

pub(super) fn is_framed(head: &[u8; 16]) -> bool {
    head[..4].iter().all(u8::is_ascii_alphanumeric) && head[HEADER..] == ZSTD_MAGIC
}

/// Where the frames met so far begin, and the one after them: in the content, and in the file.
#[derive(Clone)]
pub(crate) struct Seams(Arc<Mutex<Vec<(u64, u64)>>>);

impl Default for Seams {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(vec![(0, 0)])))
    }
}

impl Seams {
    pub(super) fn lock(&self) -> MutexGuard<'_, Vec<(u64, u64)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct Frames {
    input: Input,
    seams: Seams,
    /// The line that was decoded last, and its offset.
    line: (u64, Vec<u8>),
    offset: u64,
    /// The last header that a search found. None goes back behind it.
    searched: u64,
    #[cfg(feature = "zstd")]
    decoder: zstd::bulk::Decompressor<'static>,
}

impl Frames {
    pub(crate) fn new(input: &Input) -> Self {
        Self {
            input: input.clone(),
            seams: input.seams.clone().unwrap_or_default(),
            line: (0, Vec::new()),
            offset: 0,
            searched: 0,
            #[cfg(feature = "zstd")]
            decoder: Default::default(),
        }
    }

    /// The frames passed over are not decoded.
    pub(crate) fn seek(&mut self, offset: u64) -> &mut Self {
        self.offset = offset;
        self
    }

    /// Decodes the frame that holds `offset`. False at the end. A damaged one is as long a line
    /// whether it is decoded or passed over, so that offsets hold.
    fn load(&mut self) -> io::Result<bool> {
        let seams = self.seams.clone();
        let mut starts = seams.lock();
        loop {
            let next = starts.partition_point(|start| start.0 <= self.offset);
            let ((start, at), mut head) = (starts[next - 1], [0; 16]);
            let count = self.input.read_at(at, &mut head).map_err(io::Error::other)?;
            if count == 0 {
                return Ok(false);
            }
            let [stored, decoded] = [1, 2].map(|word| u32::from_be_bytes(head.as_chunks().0[word]));
            let body = at + HEADER as u64;
            let is_sound = is_framed(&head)
                && [stored, decoded].iter().all(|length| (1..=MAX_FRAME).contains(length))
                && body + u64::from(stored) <= self.input.size;
            let (length, after) = if is_sound {
                (decoded as usize, body + u64::from(stored))
            } else {
                (
                    LOST.len(),
                    self.after_damage(&starts, next - 1, count < head.len() || is_framed(&head))?,
                )
            };
            let end = start + length as u64 + 1;
            if next == starts.len() {
                starts.push((end, after));
            }
            if self.offset >= end {
                continue;
            }
            let mut frame = vec![0; if is_sound { stored as usize } else { 0 }];
            self.input.read_at(body, &mut frame).map_err(io::Error::other)?;
            let mut line = vec![b'\n'; length + 1];
            if self.decode(&frame, &mut line[..length]).ok() != Some(length) {
                line[..length].fill(LOST[0]);
            }
            self.line = (start, line);
            return Ok(true);
        }
    }

    /// The header that follows a damaged one. The frame before may have been torn, and then that
    /// header lies inside it.
    fn after_damage(
        &mut self,
        starts: &[(u64, u64)],
        number: usize,
        may_be_cut: bool,
    ) -> io::Result<u64> {
        if let Some((_, known)) = starts.get(number + 1) {
            return Ok(*known);
        }
        let (at, header) = (starts[number].1, HEADER as u64);
        let before = number.checked_sub(1).map_or(0, |it| starts[it].1);
        let from = before.min(at).max(self.searched);
        let mut found = next_magic(&self.input, from + header + 1)?;
        if found == Some(at + header) {
            found = next_magic(&self.input, at + header + 1)?;
        }
        match found {
            Some(magic) => {
                self.searched = magic - header;
                Ok(self.searched)
            }
            None if may_be_cut => Err(ErrorKind::UnexpectedEof.into()),
            None => Ok(self.input.size),
        }
    }

    #[cfg(feature = "zstd")]
    fn decode(&mut self, frame: &[u8], out: &mut [u8]) -> io::Result<usize> {
        self.decoder.decompress_to_buffer(frame, out)
    }

    #[cfg(not(feature = "zstd"))]
    fn decode(&mut self, _: &[u8], _: &mut [u8]) -> io::Result<usize> {
        Err(ErrorKind::Unsupported.into())
    }
}

impl Read for Frames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let held = self.line.0..self.line.0 + self.line.1.len() as u64;
        if !held.contains(&self.offset) && !self.load()? {
            return Ok(0);
        }
        let count = (&self.line.1[(self.offset - self.line.0) as usize..]).read(buffer)?;
        self.offset += count as u64;
        Ok(count)
    }
}
