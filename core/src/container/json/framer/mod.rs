//! Tells strings from structure, 64 bytes at a time.
//!
//! The algorithms are written once, over a [`Kernel`] that only compares bytes. The processor
//! picks the kernel at run time, and a property test holds each equal to the portable one.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod choice;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod plain;
mod portable;

#[cfg(test)]
mod tests;
#[cfg(fuzzing)]
pub(crate) mod twins;

use choice::Choice;
pub(super) use plain::plain;

pub(super) const BLOCK: usize = 64;

/// Comparisons that give one bit for each byte of a block.
trait Kernel: Copy {
    type Block: Copy;
    /// `positions` costs less than a branch that might spare it.
    const HAS_COMPRESS: bool = false;

    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block;
    fn equal(self, block: Self::Block, byte: u8) -> u64;
    /// Sets the bit that turns `[` and `]` into `{` and `}`.
    fn fold(self, block: Self::Block) -> Self::Block;

    /// Each bit becomes the parity of the bits up to it.
    #[inline(always)]
    fn prefix_xor(self, bits: u64) -> u64 {
        [1, 2, 4, 8, 16, 32].iter().fold(bits, |bits, shift| bits ^ (bits << shift))
    }

    /// Writes the index of each bit, of which there are at most 32. The rest of `out` is scratch.
    #[inline(always)]
    fn positions(self, mut bits: u64, base: u32, out: &mut [u32; BLOCK / 2]) {
        // Writing four at a time, wanted or not, spares a branch that cannot be predicted.
        for slots in out.as_chunks_mut::<4>().0 {
            for slot in slots {
                *slot = base.wrapping_add(bits.trailing_zeros());
                bits &= bits.wrapping_sub(1);
            }
            if bits == 0 {
                break;
            }
        }
    }
}

/// An algorithm that any kernel can run. `run` must be inlined to get the kernel's instructions.
trait Job {
    type Output;

    fn run<K: Kernel>(self, kernel: K) -> Self::Output;
}

/// What one block needs to know of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Strings {
    /// 1 if the block's first byte is escaped.
    escaped: u64,
    /// All ones if the block starts inside a string.
    inside: u64,
}

impl Strings {
    /// The backslashes that start an escape, and the bytes that they escape.
    #[inline(always)]
    fn escapes<K: Kernel>(&mut self, kernel: K, block: K::Block) -> (u64, u64) {
        const ODD: u64 = 0xaaaa_aaaa_aaaa_aaaa;
        // The subtraction runs a borrow through each run of backslashes, which leaves set the
        // first, third, … of the run, and the byte after it if the run's length is odd.
        let backslashes = kernel.equal(block, b'\\');
        let fresh = backslashes & !self.escaped;
        let codes = ((fresh << 1) | ODD).wrapping_sub(fresh) ^ ODD;
        let escaped = codes ^ (backslashes | self.escaped);
        self.escaped = (codes & backslashes) >> 63;
        (codes & backslashes, escaped)
    }

    /// The quotes that delimit strings, and the bytes from an opening quote up to its partner.
    #[inline(always)]
    fn next<K: Kernel>(&mut self, kernel: K, block: K::Block) -> (u64, u64) {
        let quotes = kernel.equal(block, b'"') & !self.escapes(kernel, block).1;
        let inside = kernel.prefix_xor(quotes) ^ self.inside;
        self.inside = ((inside as i64) >> 63) as u64;
        (quotes, inside)
    }
}

#[inline(always)]
fn padded(tail: &[u8]) -> [u8; BLOCK] {
    let mut block = [b' '; BLOCK];
    block[..tail.len()].copy_from_slice(tail);
    block
}

/// The index of each string's closing quote, counted from `base`. `room` is a buffer for them.
pub(super) fn string_ends<'a>(bytes: &[u8], base: u32, room: &'a mut Vec<u32>) -> &'a [u32] {
    let count = Choice::best().run(StringEnds { bytes, base, room });
    &room[..count]
}

struct StringEnds<'a> {
    bytes: &'a [u8],
    base: u32,
    room: &'a mut Vec<u32>,
}

impl Job for StringEnds<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<K: Kernel>(self, kernel: K) -> usize {
        let Self { bytes, mut base, room } = self;
        let (blocks, tail) = bytes.as_chunks();
        let (mut strings, mut count) = (Strings::default(), 0);
        for blocks in blocks.chunks(64).chain([&[padded(tail)][..]]) {
            let most = count + (blocks.len() + 1) * BLOCK / 2;
            if room.len() < most {
                room.resize(most, 0);
            }
            let room = &mut room[..];
            for block in blocks {
                let loaded = kernel.load(block);
                // Half of the blocks of a log lie inside long texts.
                if !K::HAS_COMPRESS && kernel.equal(loaded, b'"') == 0 && block[BLOCK - 1] != b'\\'
                {
                    (strings.escaped, base) = (0, base.wrapping_add(BLOCK as u32));
                    continue;
                }
                let (quotes, inside) = strings.next(kernel, loaded);
                let ends = quotes & !inside;
                kernel.positions(ends, base, &mut room[count..].as_chunks_mut().0[0]);
                count += ends.count_ones() as usize;
                base = base.wrapping_add(BLOCK as u32);
            }
        }
        count
    }
}

/// Calls `each` with the index of every backslash that starts an escape.
#[inline(always)]
pub(super) fn escapes(bytes: &[u8], each: impl FnMut(usize)) {
    Choice::best().run(Escapes { bytes, each });
}

struct Escapes<'a, F> {
    bytes: &'a [u8],
    each: F,
}

impl<F: FnMut(usize)> Job for Escapes<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<K: Kernel>(mut self, kernel: K) {
        let (blocks, tail) = self.bytes.as_chunks();
        let (tail, mut strings) = (padded(tail), Strings::default());
        for index in 0..=blocks.len() {
            let block = kernel.load(blocks.get(index).unwrap_or(&tail));
            let (mut starts, _) = strings.escapes(kernel, block);
            while starts != 0 {
                (self.each)(index * BLOCK + starts.trailing_zeros() as usize);
                starts &= starts - 1;
            }
        }
    }
}

/// Passes over one string, object or array, whose bytes may come in pieces.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Skip {
    strings: Strings,
    depth: u64,
    is_string: bool,
    /// All ones if no line break may occur. One inside a string is always damage.
    one_line: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Skipped {
    /// The value ends before this index.
    End(usize),
    /// A line break at this index cuts the value.
    Cut(usize),
}

impl Skip {
    pub(super) fn new(first_byte: u8, one_line: bool) -> Self {
        let one_line = if one_line { u64::MAX } else { 0 };
        Self { strings: Strings::default(), depth: 0, is_string: first_byte == b'"', one_line }
    }

    /// Every piece but the last must be a whole number of blocks.
    pub(super) fn feed(&mut self, bytes: &[u8]) -> Option<Skipped> {
        Choice::best().run(Feed { skip: self, bytes })
    }

    #[inline(always)]
    fn block(&mut self, kernel: impl Kernel, bytes: &[u8; BLOCK], base: usize) -> Option<Skipped> {
        let block = kernel.load(bytes);
        let (quotes, inside) = self.strings.next(kernel, block);
        let breaks = kernel.equal(block, b'\n') & (inside | self.one_line);
        let (opens, closes) = if self.is_string {
            (quotes & inside, quotes & !inside)
        } else {
            let folded = kernel.fold(block);
            (kernel.equal(folded, b'{') & !inside, kernel.equal(folded, b'}') & !inside)
        };
        let closing = u64::from(closes.count_ones());
        if closing < self.depth && breaks == 0 {
            self.depth = self.depth + u64::from(opens.count_ones()) - closing;
            return None;
        }
        let mut rest = opens | closes | breaks;
        while rest != 0 {
            let at = rest.trailing_zeros();
            rest &= rest - 1;
            if breaks >> at & 1 == 1 {
                return Some(Skipped::Cut(base + at as usize));
            }
            self.depth = (self.depth + 2 * (opens >> at & 1)).saturating_sub(1);
            if self.depth == 0 {
                return Some(Skipped::End(base + at as usize + 1));
            }
        }
        None
    }
}

struct Feed<'a> {
    skip: &'a mut Skip,
    bytes: &'a [u8],
}

impl Job for Feed<'_> {
    type Output = Option<Skipped>;

    #[inline(always)]
    fn run<K: Kernel>(self, kernel: K) -> Option<Skipped> {
        let (blocks, tail) = self.bytes.as_chunks();
        // A local copy stays in registers.
        let mut skip = self.skip.clone();
        for (index, block) in blocks.iter().enumerate() {
            if let Some(outcome) = skip.block(kernel, block, index * BLOCK) {
                return Some(outcome);
            }
        }
        *self.skip = skip;
        if tail.is_empty() {
            return None;
        }
        self.skip.block(kernel, &padded(tail), blocks.len() * BLOCK)
    }
}
