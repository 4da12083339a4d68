//! The kernel for x86-64 processors since Ice Lake and Zen 4. Earlier ones with AVX-512 lower their
//! clock for it; they also lack VBMI2, and so keep to AVX2.

#![allow(unsafe_code)]

use super::avx2::Avx2;
use super::{BLOCK, Job, Kernel};
use std::arch::x86_64::{
    __m512i, _mm512_add_epi32, _mm512_castsi512_si128, _mm512_cmpeq_epi8_mask,
    _mm512_cvtepu8_epi32, _mm512_extracti32x4_epi32, _mm512_loadu_si512,
    _mm512_maskz_compress_epi8, _mm512_or_si512, _mm512_set1_epi8, _mm512_set1_epi32,
    _mm512_storeu_si512,
};

/// Only `detect` makes one, so holding it proves that the instructions exist.
#[derive(Clone, Copy)]
pub(super) struct Avx512(Avx2);

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        let is_there = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vbmi2");
        Avx2::detect().filter(|_| is_there).map(Self)
    }

    pub(super) fn run<J: Job>(self, job: J) -> J::Output {
        #[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,avx2,pclmulqdq,bmi1,popcnt")]
        fn compiled<J: Job>(kernel: Avx512, job: J) -> J::Output {
            job.run(kernel)
        }
        // SAFETY: `self` proves the first three features, and the `Avx2` in it the others.
        unsafe { compiled(self, job) }
    }
}

impl Kernel for Avx512 {
    type Block = __m512i;
    const HAS_COMPRESS: bool = true;

    #[inline(always)]
    fn load(self, bytes: &[u8; BLOCK]) -> Self::Block {
        // SAFETY: `self` proves AVX-512F; there are 64 bytes, and the load needs no alignment.
        unsafe { _mm512_loadu_si512(bytes.as_ptr().cast()) }
    }

    #[inline(always)]
    fn equal(self, block: Self::Block, byte: u8) -> u64 {
        // SAFETY: `self` proves AVX-512BW.
        unsafe { _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(byte as i8)) }
    }

    #[inline(always)]
    fn fold(self, block: Self::Block) -> Self::Block {
        // SAFETY: `self` proves AVX-512F.
        unsafe { _mm512_or_si512(block, _mm512_set1_epi8(0x20)) }
    }

    #[inline(always)]
    fn prefix_xor(self, bits: u64) -> u64 {
        self.0.prefix_xor(bits)
    }

    #[inline(always)]
    fn positions(self, bits: u64, base: u32, out: &mut [u32; BLOCK / 2]) {
        let indexes = self.load(&std::array::from_fn(|index| index as u8));
        // SAFETY: `self` proves AVX-512F and VBMI2; each half of `out` has 64 bytes, and the stores
        // need no alignment.
        unsafe {
            let (packed, base) =
                (_mm512_maskz_compress_epi8(bits, indexes), _mm512_set1_epi32(base as i32));
            let (low, high) = out.split_at_mut(16);
            let first = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed));
            _mm512_storeu_si512(low.as_mut_ptr().cast(), _mm512_add_epi32(first, base));
            if bits.count_ones() > 16 {
                let rest = _mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32::<1>(packed));
                _mm512_storeu_si512(high.as_mut_ptr().cast(), _mm512_add_epi32(rest, base));
            }
        }
    }
}
