//! Holds output back until its chat's turn, because a session's chats can interleave.

use std::collections::HashMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use tempfile::SpooledTempFile;

/// Beyond this it moves to a private file that has no name.
const IN_MEMORY: usize = 4 << 20;

pub struct Spool {
    file: SpooledTempFile,
    len: u64,
    pieces: HashMap<String, Vec<Range<u64>>>,
}

impl Default for Spool {
    fn default() -> Self {
        Self { file: SpooledTempFile::new(IN_MEMORY), len: 0, pieces: HashMap::new() }
    }
}

impl Spool {
    pub fn has(&self, chat: &str) -> bool {
        self.pieces.contains_key(chat)
    }

    /// No `push` may follow a `copy`.
    pub fn push(&mut self, chat: &str, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)?;
        let piece = self.len..self.len + bytes.len() as u64;
        self.len = piece.end;
        let pieces = self.pieces.entry(chat.to_owned()).or_default();
        match pieces.last_mut().filter(|last| last.end == piece.start) {
            Some(last) => last.end = piece.end,
            None => pieces.push(piece),
        }
        Ok(())
    }

    pub fn copy(&mut self, chat: &str, out: &mut impl Write) -> io::Result<()> {
        for piece in self.pieces.remove(chat).unwrap_or_default() {
            self.file.seek(SeekFrom::Start(piece.start))?;
            io::copy(&mut Read::by_ref(&mut self.file).take(piece.end - piece.start), out)?;
        }
        Ok(())
    }
}
