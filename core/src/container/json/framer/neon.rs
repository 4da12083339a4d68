//! The kernel for 64-bit Arm processors.

#![allow(unsafe_code)]

use super::{BLOCK, Kernel};
use std::arch::aarch64::{
    uint8x16_t, vandq_u8, vceqq_u8, vdupq_n_u8, vdupq_n_u64, vgetq_lane_u64, vld1q_u8, vorrq_u8,
    vpaddq_u8, vreinterpretq_u8_u64, vreinterpretq_u64_u8,
};

/// Only `detect` makes one, so holding it proves that the instructions exist.
#[derive(Clone, Copy)]
pub(super) struct Neon(());

impl Neon {
    pub(super) fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
    }

    /// NEON cannot gather a bit from each lane, so each lane keeps its own bit and they are summed.
    #[inline(always)]
    fn mask(self, lanes: [uint8x16_t; 4]) -> u64 {
        // SAFETY: `self` proves NEON.
        unsafe {
            let bits = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
            let [a, b, c, d] = lanes.map(|lane| vandq_u8(lane, bits));
            let sum = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
            vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sum, sum)), 0)
        }
    }
}

impl Kernel for Neon {
    type Block = [uint8x16_t; 4];

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block {
        let (quarters, _) = bytes.as_chunks::<16>();
        // SAFETY: `self` proves NEON; each quarter has 16 bytes, and the load needs no alignment.
        std::array::from_fn(|n| unsafe { vld1q_u8(quarters[n].as_ptr()) })
    }

    #[inline(always)]
    fn equal(self, block: Self::Block, byte: u8) -> u64 {
        // SAFETY: `self` proves NEON.
        self.mask(block.map(|lane| unsafe { vceqq_u8(lane, vdupq_n_u8(byte)) }))
    }

    #[inline(always)]
    fn fold(self, block: Self::Block) -> Self::Block {
        // SAFETY: `self` proves NEON.
        block.map(|lane| unsafe { vorrq_u8(lane, vdupq_n_u8(0x20)) })
    }
}
