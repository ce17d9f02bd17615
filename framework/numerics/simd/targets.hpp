// The instruction sets that Highway compiles each kernel for. Include this before Highway.
#pragma once

// On x86 that leaves AVX-512, AVX2 and the baseline: the dialects of AVX-512 (the bits below
// HWY_AVX3) and of SSE add compile time and nothing used here. Tiles are arrays of vectors, which
// scalable vectors cannot form, so Arm uses NEON.
#define HWY_DISABLED_TARGETS                                                               \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | (HWY_AVX3 - 1) | HWY_SSE4 | \
   HWY_SSSE3)
