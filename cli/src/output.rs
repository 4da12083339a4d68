//! Standard output, for people and for programs.

use crate::{Outcome, text};
use serde::Serialize;
use std::io::{self, BufWriter, Write};

/// Keeps colour on a terminal, and drops it anywhere else.
pub fn styled() -> impl Write {
    BufWriter::new(anstream::stdout().lock())
}

pub fn json_writer() -> impl Write + Send {
    BufWriter::with_capacity(128 << 10, EscapeControls { inner: io::stdout(), held: Vec::new() })
}

pub fn json(value: &impl Serialize) -> Outcome {
    let mut out = json_writer();
    serde_json::to_writer(&mut out, value)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// JSON allows DEL, the C1 controls and the bidirectional overrides in a string as they are, and a
/// terminal would obey them.
struct EscapeControls<W> {
    inner: W,
    /// The start of a character that the last write cut in two.
    held: Vec<u8>,
}

impl<W: Write> Write for EscapeControls<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let joined;
        let all = if self.held.is_empty() {
            bytes
        } else {
            joined = [&std::mem::take(&mut self.held), bytes].concat();
            &joined
        };
        let (mut written, mut end) = (0, all.len());
        // In UTF-8, each of those characters starts with one of these bytes.
        for at in memchr::memchr3_iter(0x7f, 0xc2, 0xe2, all) {
            let len = all[at].leading_ones().max(1) as usize;
            let Some(encoded) = all.get(at..at + len) else {
                end = at;
                break;
            };
            let decoded = str::from_utf8(encoded).ok().and_then(|it| it.chars().next());
            if let Some(control) = decoded.filter(|c| text::is_unsafe(*c)) {
                self.inner.write_all(&all[written..at])?;
                write!(self.inner, "\\u{:04x}", u32::from(control))?;
                written = at + len;
            }
        }
        self.inner.write_all(&all[written..end])?;
        self.held.extend(&all[end..]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_escaped_wherever_the_writes_are_cut() {
        let text = "a\u{7f}°\u{9b}→\u{202e}\u{2066}…";
        for size in 1..=text.len() {
            let mut out = EscapeControls { inner: Vec::new(), held: Vec::new() };
            text.as_bytes().chunks(size).for_each(|chunk| out.write_all(chunk).unwrap());
            assert_eq!(str::from_utf8(&out.inner), Ok(r"a\u007f°\u009b→\u202e\u2066…"));
        }
    }
}
