//! Each algorithm on the processor's kernel and on the portable one.

use super::portable::Portable;
use super::{BLOCK, Escapes, Feed, Job, Skip, StringEnds, escapes, string_ends};

/// Panics if the kernels differ. Values are skipped in pieces of `blocks` blocks.
pub fn compare_kernels(bytes: &[u8], one_line: bool, blocks: usize) {
    let mut room = Vec::new();
    let count = StringEnds { bytes, base: 0, room: &mut room }.run(Portable);
    assert_eq!(string_ends(bytes, 0, &mut Vec::new()), &room[..count]);

    let (mut chosen, mut portable) = (Vec::new(), Vec::new());
    escapes(bytes, |at| chosen.push(at));
    Escapes { bytes, each: |at| portable.push(at) }.run(Portable);
    assert_eq!(chosen, portable);

    let Some(start) = bytes.iter().position(|byte| b"\"{[".contains(byte)) else { return };
    let mut chosen = Skip::new(bytes[start], one_line);
    let mut portable = chosen.clone();
    for bytes in bytes[start..].chunks(blocks * BLOCK) {
        let outcome = chosen.feed(bytes);
        assert_eq!(outcome, Feed { skip: &mut portable, bytes }.run(Portable));
        if outcome.is_some() {
            return;
        }
        assert_eq!(chosen, portable);
    }
}
