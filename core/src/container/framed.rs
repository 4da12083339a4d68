//! Logs of records that are compressed one by one. Each is a tag of four letters, the stored and
//! the decoded length as big-endian `u32`s, and a zstd frame. They read as one record a line.

use super::Input;
use super::input::ZSTD_MAGIC;
use std::io::{self, ErrorKind, Read};

const HEADER: usize = 12;
const MAX_FRAME: u32 = 8 << 20;

pub(super) fn is_framed(head: &[u8; 16]) -> bool {
    head[..4].iter().all(u8::is_ascii_alphanumeric) && head[HEADER..] == ZSTD_MAGIC
}

pub(crate) struct Frames {
    input: Input,
    tag: Option<[u8; 4]>,
    /// Where the frames met so far begin, and the one after them: in the lines, and in the file.
    starts: Vec<(u64, u64)>,
    /// The line that was decoded last, and its offset.
    line: (u64, Vec<u8>),
    offset: u64,
    #[cfg(feature = "zstd")]
    decoder: zstd::bulk::Decompressor<'static>,
}

impl Frames {
    pub(crate) fn new(input: &Input) -> Self {
        Self {
            input: input.clone(),
            tag: None,
            starts: vec![(0, 0)],
            line: (0, Vec::new()),
            offset: 0,
            #[cfg(feature = "zstd")]
            decoder: Default::default(),
        }
    }

    /// The frames passed over are not decoded.
    pub(crate) fn seek(&mut self, offset: u64) -> &mut Self {
        self.offset = offset;
        self
    }

    /// Decodes the frame that holds `offset`. False at the end.
    fn load(&mut self) -> io::Result<bool> {
        loop {
            let next = self.starts.partition_point(|start| start.0 <= self.offset);
            let (start, at) = self.starts[next - 1];
            let mut header = [0; HEADER];
            match self.input.read_at(at, &mut header).map_err(io::Error::other)? {
                0 => return Ok(false),
                HEADER => {}
                _ => return Err(ErrorKind::UnexpectedEof.into()),
            }
            let [tag, lengths @ ..] = [0, 1, 2].map(|word| header.as_chunks().0[word]);
            let [stored, decoded] = lengths.map(u32::from_be_bytes);
            let is_sound = [stored, decoded].iter().all(|length| (1..=MAX_FRAME).contains(length));
            if !is_sound || *self.tag.get_or_insert(tag) != tag {
                return Err(io::Error::new(ErrorKind::InvalidData, "a frame's header is damaged"));
            }
            let (body, end) = (at + HEADER as u64, start + u64::from(decoded) + 1);
            if next == self.starts.len() {
                self.starts.push((end, body + u64::from(stored)));
            }
            if self.offset >= end {
                continue;
            }
            let mut frame = vec![0; stored as usize];
            if self.input.read_at(body, &mut frame).map_err(io::Error::other)? < frame.len() {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            let mut line = vec![b'\n'; decoded as usize + 1];
            if self.decode(&frame, &mut line[..decoded as usize])? != decoded as usize {
                return Err(io::Error::new(ErrorKind::InvalidData, "a frame has the wrong length"));
            }
            self.line = (start, line);
            return Ok(true);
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
