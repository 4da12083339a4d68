//! A stream of zstd frames, of which a damaged one costs only itself.

use super::Input;
use super::framed::{LOST, next_magic};
use std::io::{self, ErrorKind, Read};
use zstd::stream::raw::{Decoder, Operation};

/// So much of a frame is held back, to be dropped if the frame fails. It is one block.
const HELD: usize = 128 << 10;

pub(super) struct Unzstd {
    input: Input,
    decoder: Decoder<'static>,
    /// Stored bytes from `base` on, and how many of them are used.
    stored: (Vec<u8>, usize),
    base: u64,
    /// Where the frame at hand began.
    frame: u64,
    /// Content, and how much of it is given out.
    ready: (Vec<u8>, usize),
    scratch: Vec<u8>,
    is_in_line: bool,
    is_cut: bool,
    /// Of the next byte of content.
    offset: u64,
}

impl Unzstd {
    /// Gives the content from `offset` on.
    pub(super) fn new(input: &Input, offset: u64) -> io::Result<Self> {
        let seam = |seams: &super::Seams| seams.lock().iter().rfind(|it| it.0 <= offset).copied();
        let (start, frame) = input.seams.as_ref().and_then(seam).unwrap_or_default();
        let mut this = Self {
            input: input.clone(),
            decoder: Decoder::new()?,
            stored: Default::default(),
            base: frame,
            frame,
            ready: Default::default(),
            scratch: vec![0; (input.size as usize).saturating_mul(16).clamp(64, HELD)],
            is_in_line: false,
            is_cut: false,
            offset: start,
        };
        io::copy(&mut this.by_ref().take(offset - start), &mut io::sink())?;
        Ok(this)
    }

    /// Decodes up to the end of a frame, or a good part of one. False at the end of the input.
    fn decode(&mut self) -> io::Result<bool> {
        self.ready.0.clear();
        self.ready.1 = 0;
        while self.ready.0.len() < HELD {
            let (stored, used) = &mut self.stored;
            if *used == stored.len() {
                (self.base, *used) = (self.base + stored.len() as u64, 0);
                stored.resize((self.input.size as usize).clamp(64, HELD), 0);
                let count = self.input.read_at(self.base, stored).map_err(io::Error::other)?;
                stored.truncate(count);
            }
            if stored.is_empty() && self.base == self.frame {
                return Ok(false);
            }
            let Ok(status) = self.decoder.run_on_buffers(&stored[*used..], &mut self.scratch)
            else {
                return self.skip_frame(false);
            };
            *used += status.bytes_read;
            self.ready.0.extend_from_slice(&self.scratch[..status.bytes_written]);
            if status.remaining == 0 {
                self.frame = self.base + *used as u64;
                break;
            }
            if stored.is_empty() && status.bytes_written == 0 {
                return self.skip_frame(true);
            }
        }
        Ok(true)
    }

    /// A frame that breaks off may have swallowed the next, so the search starts inside it.
    fn skip_frame(&mut self, has_ended: bool) -> io::Result<bool> {
        let next = next_magic(&self.input, self.frame + 1)?;
        self.is_cut = has_ended && next.is_none();
        if !self.is_cut {
            self.ready.0 = [&b"\n"[..usize::from(self.is_in_line)], LOST, b"\n"].concat();
        }
        self.frame = next.unwrap_or(u64::MAX >> 2);
        (self.base, self.stored) = (self.frame, Default::default());
        self.decoder.reinit()?;
        Ok(true)
    }
}

impl Read for Unzstd {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.1 == self.ready.0.len() {
            if self.is_cut {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            if !self.decode()? {
                // A writer appends its next frame here.
                if let Some(mut seams) = self.input.seams.as_ref().map(|seams| seams.lock())
                    && seams.last().is_some_and(|last| last.0 < self.offset)
                    && !self.is_in_line
                    && self.frame <= self.input.size
                {
                    seams.push((self.offset, self.frame));
                }
                return Ok(0);
            }
            self.is_in_line = self.ready.0.last().map_or(self.is_in_line, |last| *last != b'\n');
        }
        let count = (&self.ready.0[self.ready.1..]).read(buffer)?;
        self.ready.1 += count;
        self.offset += count as u64;
        Ok(count)
    }
}
