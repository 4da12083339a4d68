//! Standard output, for people and for programs.

use crate::Outcome;
use serde::Serialize;
use std::io::{self, BufWriter, Write};

/// Keeps colour on a terminal, and drops it anywhere else.
pub fn styled() -> impl Write {
    BufWriter::new(anstream::stdout().lock())
}

pub fn json_writer() -> impl Write {
    BufWriter::with_capacity(
        128 << 10,
        EscapeControls { inner: io::stdout().lock(), after_lead: false },
    )
}

pub fn json(value: &impl Serialize) -> Outcome {
    let mut out = json_writer();
    serde_json::to_writer(&mut out, value)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// JSON allows DEL and the C1 controls in a string as they are, and a terminal would obey them.
struct EscapeControls<W> {
    inner: W,
    /// The last byte was 0xC2, which is held back: it starts the C1 controls, among others.
    after_lead: bool,
}

impl<W: Write> Write for EscapeControls<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(&first) = bytes.first() else { return Ok(0) };
        match (std::mem::take(&mut self.after_lead), first) {
            (true, 0x80..=0x9f) | (false, 0x7f) => write!(self.inner, "\\u{first:04x}")?,
            (true, _) => self.inner.write_all(&[0xc2, first])?,
            (false, 0xc2) => self.after_lead = true,
            (false, _) => {
                let is_control = |at: &usize| {
                    bytes[*at] == 0x7f || bytes.get(at + 1).is_none_or(|next| *next < 0xa0)
                };
                let end =
                    memchr::memchr2_iter(0xc2, 0x7f, bytes).find(is_control).unwrap_or(bytes.len());
                return self.inner.write_all(&bytes[..end]).map(|()| end);
            }
        }
        Ok(1)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
