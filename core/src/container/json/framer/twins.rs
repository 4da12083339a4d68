//! Each algorithm on each of the processor's kernels and on the portable one.

use super::{BLOCK, Choice, Escapes, Feed, Skip, StringEnds};

/// Panics if the kernels differ. Values are skipped in pieces of `blocks` blocks.
pub fn compare_kernels(bytes: &[u8], one_line: bool, blocks: usize) {
    let outcome = |kernel: Choice| {
        let (mut ends, mut escapes, mut states, mut skipped) = (vec![], vec![], vec![], None);
        let count = kernel.run(StringEnds { bytes, base: 0, room: &mut ends });
        ends.truncate(count);
        kernel.run(Escapes { bytes, each: |at| escapes.push(at) });
        if let Some(start) = bytes.iter().position(|byte| b"\"{[".contains(byte)) {
            let mut skip = Skip::new(bytes[start], one_line);
            skipped = bytes[start..].chunks(blocks * BLOCK).find_map(|bytes| {
                states.push(skip.clone());
                kernel.run(Feed { skip: &mut skip, bytes })
            });
        }
        (ends, escapes, states, skipped)
    };
    let portable = outcome(Choice::Portable);
    Choice::all().for_each(|kernel| assert_eq!(outcome(kernel), portable));
}
