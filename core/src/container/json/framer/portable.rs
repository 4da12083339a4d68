//! The kernel for any processor: eight bytes at a time in ordinary integers.

use super::{BLOCK, Kernel};

const ONES: u64 = 0x0101_0101_0101_0101;
const LOW: u64 = 0x7f * ONES;

#[derive(Clone, Copy)]
pub(super) struct Portable;

/// One bit for each byte that, after `change`, is below `limit`.
#[inline(always)]
fn below(words: [u64; 8], change: u64, limit: u8) -> u64 {
    words.iter().rev().fold(0, |mask, word| {
        let word = word ^ change;
        let high_bits = !(((word & LOW) + u64::from(0x80 - limit) * ONES) | word | LOW);
        // The product gathers the eight flags in its top byte.
        mask << 8 | (high_bits >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
    })
}

impl Kernel for Portable {
    type Block = [u64; 8];

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block {
        std::array::from_fn(|n| u64::from_le_bytes(bytes.as_chunks().0[n]))
    }

    #[inline(always)]
    fn equal(self, block: Self::Block, byte: u8) -> u64 {
        below(block, u64::from(byte) * ONES, 1)
    }

    #[inline(always)]
    fn fold(self, block: Self::Block) -> Self::Block {
        block.map(|word| word | (0x20 * ONES))
    }
}
