//! The kernel for x86-64 processors since 2013.

#![allow(unsafe_code)]

use super::{BLOCK, Job, Kernel};
use std::arch::x86_64::{
    __m256i, _mm_clmulepi64_si128, _mm_cvtsi64_si128, _mm_cvtsi128_si64, _mm_set1_epi8,
    _mm256_cmpeq_epi8, _mm256_loadu_si256, _mm256_movemask_epi8, _mm256_or_si256, _mm256_set1_epi8,
};

/// Only `detect` makes one, so holding it proves that the instructions exist.
#[derive(Clone, Copy)]
pub(super) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("pclmulqdq")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt"))
        .then_some(Self(()))
    }

    pub(super) fn run<J: Job>(self, job: J) -> J::Output {
        #[target_feature(enable = "avx2,pclmulqdq,bmi1,popcnt")]
        fn compiled<J: Job>(kernel: Avx2, job: J) -> J::Output {
            job.run(kernel)
        }
        // SAFETY: `self` proves these four features.
        unsafe { compiled(self, job) }
    }

    #[inline(always)]
    fn same(self, [a, b]: [__m256i; 2], [c, d]: [__m256i; 2]) -> u64 {
        // SAFETY: `self` proves AVX2.
        let (low, high) = unsafe {
            (
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(a, c)),
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(b, d)),
            )
        };
        u64::from(low as u32) | u64::from(high as u32) << 32
    }

    #[inline(always)]
    fn splat(self, byte: u8) -> __m256i {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_set1_epi8(byte as i8) }
    }
}

impl Kernel for Avx2 {
    type Block = [__m256i; 2];

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block {
        let (low, high) = bytes.split_at(32);
        // SAFETY: `self` proves AVX2; each half has 32 bytes, and the loads need no alignment.
        unsafe {
            [_mm256_loadu_si256(low.as_ptr().cast()), _mm256_loadu_si256(high.as_ptr().cast())]
        }
    }

    #[inline(always)]
    fn equal(self, block: Self::Block, byte: u8) -> u64 {
        self.same(block, [self.splat(byte); 2])
    }

    #[inline(always)]
    fn fold(self, [low, high]: Self::Block) -> Self::Block {
        let bit = self.splat(0x20);
        // SAFETY: `self` proves AVX2.
        unsafe { [_mm256_or_si256(low, bit), _mm256_or_si256(high, bit)] }
    }

    #[inline(always)]
    fn prefix_xor(self, bits: u64) -> u64 {
        // SAFETY: `self` proves PCLMULQDQ; the rest is SSE2, which x86-64 always has.
        unsafe {
            let product =
                _mm_clmulepi64_si128(_mm_cvtsi64_si128(bits as i64), _mm_set1_epi8(-1), 0);
            _mm_cvtsi128_si64(product) as u64
        }
    }
}
