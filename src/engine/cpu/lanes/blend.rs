//! AVX2's choice between two registers, in a form that the compiler cannot see through.
//!
//! It would make one masked store of a choice that is stored where one of its inputs came from. AMD's
//! processors run that as microcode, many times slower than a choice and a whole store.

use std::arch::asm;
use std::arch::x86_64::__m256i;

fearless_simd::kernel!(
    /// Each takes 32 bytes. Those of a lane come from `new` where the mask's are set.
    #[inline(always)]
    pub fn blend(_avx2: Avx2, old: &[u8], new: &[u8], mask: &[u8]) -> [u8; 32] {
        let chosen: __m256i;
        // SAFETY: the instruction touches only these registers, and the token proves that the CPU has it.
        unsafe {
            asm!(
                "vblendvps {}, {}, {}, {}",
                lateout(ymm_reg) chosen,
                in(ymm_reg) bytemuck::pod_read_unaligned::<__m256i>(old),
                in(ymm_reg) bytemuck::pod_read_unaligned::<__m256i>(new),
                in(ymm_reg) bytemuck::pod_read_unaligned::<__m256i>(mask),
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        bytemuck::cast(chosen)
    }
);
