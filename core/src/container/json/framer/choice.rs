//! The kernels that this processor can run.

use super::Job;
use std::sync::LazyLock;

#[derive(Clone, Copy)]
pub(super) enum Choice {
    #[cfg(target_arch = "x86_64")]
    Avx512(super::avx512::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(super::avx2::Avx2),
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    Neon(super::neon::Neon),
    Portable,
}

impl Choice {
    /// The fastest first.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let found = [
            #[cfg(target_arch = "x86_64")]
            super::avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            super::avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            super::neon::Neon::detect().map(Self::Neon),
            Some(Self::Portable),
        ];
        found.into_iter().flatten()
    }

    #[inline]
    pub(super) fn best() -> Self {
        static BEST: LazyLock<Choice> =
            LazyLock::new(|| Choice::all().next().unwrap_or(Choice::Portable));
        *BEST
    }

    #[inline]
    pub(super) fn run<J: Job>(self, job: J) -> J::Output {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(kernel) => kernel.run(job),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(kernel) => kernel.run(job),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Self::Neon(kernel) => job.run(kernel),
            Self::Portable => job.run(super::portable::Portable),
        }
    }
}
