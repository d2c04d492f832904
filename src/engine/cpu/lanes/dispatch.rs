//! Chooses the lane type at run time, by precision and instruction set.

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd};

use super::Lanes;
use super::registers::{F32, F64};

/// Whether the kernels are compiled for each set: see build.rs. The unit tests make do with SSE2, as each set
/// lengthens their build. The integration tests run the others.
#[cfg(target_arch = "x86_64")]
const WITH_AVX512: bool = cfg!(all(kernels = "avx512", not(test)));
#[cfg(target_arch = "x86_64")]
const WITH_AVX2: bool = cfg!(all(kernels = "avx2", not(test)));
#[cfg(target_arch = "x86_64")]
const WITH_SSE2: bool = cfg!(any(kernels = "sse2", test));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Single,
    Double,
}

/// Work that is generic over the lane type.
pub trait WithLanes {
    type Output;
    fn run<L: Lanes>(self, zero: L) -> Self::Output;
}

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub enum InstructionSet {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Sse2(fearless_simd::Sse2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    Scalar(fearless_simd::Fallback),
}

impl InstructionSet {
    /// Those that the kernels are built for and this CPU has, widest first. SSE4.2
    /// is left out, as it would lengthen every build for few machines.
    pub fn available() -> Vec<Self> {
        let level = Level::new();
        #[cfg(target_arch = "x86_64")]
        let sets = [
            level.as_avx512().map(Self::Avx512).filter(|_| WITH_AVX512),
            level.as_avx2().map(Self::Avx2).filter(|_| WITH_AVX2),
            level.as_sse2().map(Self::Sse2).filter(|_| WITH_SSE2),
        ];
        #[cfg(target_arch = "aarch64")]
        let sets = [level.as_neon().map(Self::Neon)];
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let sets = [level.is_fallback().then(|| Self::Scalar(fearless_simd::Fallback::new()))];
        sets.into_iter().flatten().collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "AVX2",
            #[cfg(target_arch = "x86_64")]
            Self::Sse2(_) => "SSE2",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "NEON",
            #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
            Self::Scalar(_) => "scalar",
        }
    }

    pub fn dispatch<W: WithLanes>(self, precision: Precision, work: W) -> W::Output {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) if WITH_AVX512 => run(simd, precision, work),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) if WITH_AVX2 => run(simd, precision, work),
            #[cfg(target_arch = "x86_64")]
            Self::Sse2(simd) if WITH_SSE2 => run(simd, precision, work),
            #[cfg(target_arch = "x86_64")]
            _ => unreachable!("it is not among those available"),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => run(simd, precision, work),
            #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
            Self::Scalar(simd) => run(simd, precision, work),
        }
    }
}

pub(super) fn run<S: Simd, W: WithLanes>(simd: S, precision: Precision, work: W) -> W::Output {
    match precision {
        Precision::Single => work.run(F32::<S>(S::f32s::splat(simd, 0.0))),
        Precision::Double => work.run(F64::<S>(S::f64s::splat(simd, 0.0))),
    }
}
