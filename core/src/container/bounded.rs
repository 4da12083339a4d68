//! Readers that keep to the limits. What is large is measured before it is held.

use super::Input;
use super::json::Fault;
use super::limits::{Limit, TRUSTED};
use crate::model::Result;
use std::io::{self, BufRead, BufReader, Read};

type Reader = Box<dyn Read + Send>;

/// Logs shrink to a tenth or so. Past this ratio, the rest is measured before more is given.
const SUSPECT_RATIO: u64 = 100;

/// Decompressed content, which fails where it passes the limit.
pub(super) struct Bounded {
    input: Input,
    decoder: Reader,
    offset: u64,
    /// Where the content becomes suspect.
    suspect: u64,
}

impl Bounded {
    pub(super) fn new(input: &Input, offset: u64) -> Result<Self> {
        let suspect = input.size.saturating_mul(SUSPECT_RATIO).max(TRUSTED as u64);
        Ok(Self { input: input.clone(), decoder: input.decoder(offset)?, offset, suspect })
    }

    fn length_up_to(&self, most: u64) -> io::Result<u64> {
        let decoder = self.input.without_progress().decoder(0).map_err(io::Error::other)?;
        Ok(count(decoder.take(most)))
    }
}

impl Read for Bounded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A little input can unpack for a long time.
        self.input.control.check().map_err(io::Error::other)?;
        let limit = self.input.control.limits.get(Limit::DecompressedSize);
        let over = || io::Error::other(Limit::DecompressedSize.error("the unpacked content"));
        if self.offset > self.suspect {
            self.suspect = u64::MAX;
            if self.length_up_to(limit.saturating_add(1))? > limit {
                return Err(over());
            }
        }
        let room = limit.saturating_sub(self.offset);
        let count = self.decoder.by_ref().take(room.max(1)).read(buffer)?;
        self.offset += count as u64;
        if count as u64 > room { Err(over()) } else { Ok(count) }
    }
}

/// The bytes up to the end, or to a fault, which is left for the real read to report.
pub(super) fn count(mut reader: impl Read) -> u64 {
    let mut buffer = vec![0; 128 << 10];
    let counts = std::iter::from_fn(|| reader.read(&mut buffer).ok().filter(|count| *count > 0));
    counts.map(|count| count as u64).sum()
}

/// Runs ahead of a reader of lines, to find the end of a long one without holding it.
#[derive(Default)]
pub(super) struct Scout(Option<(BufReader<Reader>, u64)>);

impl Scout {
    /// The bytes from `offset` to the end of its line. It stops counting past `most`.
    pub(super) fn rest_of_line(&mut self, input: &Input, offset: u64, most: u64) -> Result<u64> {
        // Compressed content cannot be entered in the middle, so its decoder is kept.
        let (mut reader, at) = match self.0.take() {
            Some((reader, at)) if input.is_compressed() && at <= offset => (reader, at),
            _ => {
                let reader = input.without_progress().decoder(offset)?;
                (BufReader::with_capacity(128 << 10, reader), offset)
            }
        };
        count(reader.by_ref().take(offset - at));
        let mut line = reader.by_ref().take(most + 1);
        line.skip_until(b'\n').ok();
        let length = most + 1 - line.limit();
        self.0 = Some((reader, offset + length));
        Ok(length)
    }
}

/// The lines of a text that is not JSON.
pub(crate) struct TextLines {
    input: Input,
    reader: BufReader<Reader>,
    scout: Scout,
    /// Where the next line begins.
    pub offset: u64,
}

impl TextLines {
    pub(crate) fn new(input: &Input) -> Result<Self> {
        Self::after(input, 0)
    }

    pub(crate) fn after(input: &Input, offset: u64) -> Result<Self> {
        let reader = BufReader::with_capacity(64 << 10, input.reader(offset)?);
        Ok(Self { input: input.clone(), reader, scout: Scout::default(), offset })
    }

    /// Sets `line` to the next one, with its break. One that is too long is passed over.
    pub(crate) fn next(&mut self, line: &mut Vec<u8>) -> Result<Option<Result<(), Fault>>> {
        let Self { input, reader, scout, offset } = self;
        let (limits, failed) = (&input.control.limits, |error| input.error(&error));
        line.clear();
        reader.by_ref().take(TRUSTED as u64).read_until(b'\n', line).map_err(failed)?;
        *offset += line.len() as u64;
        let rest = match line.last() {
            None => return Ok(None),
            Some(last) if *last == b'\n' || line.len() < TRUSTED => 0,
            Some(_) => scout.rest_of_line(input, *offset, limits.get(Limit::RecordSize))?,
        };
        let outcome = limits.admit(line.len() as u64 + rest);
        if rest > 0 && outcome.is_ok() {
            line.reserve_exact(rest as usize);
            *offset += reader.by_ref().take(rest).read_until(b'\n', line).map_err(failed)? as u64;
        } else if rest > 0 {
            *offset += reader.skip_until(b'\n').map_err(failed)? as u64;
        }
        Ok(Some(outcome.inspect_err(|_| line.clear())))
    }
}
