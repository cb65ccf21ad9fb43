//===- integer.h - Integer intrinsics, min and max ------------------------===//
#pragma once

#include "../vector_types.h"

#include <stdlib.h>

// Bit counting and rearranging.

__WEFT_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__WEFT_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__WEFT_DEVICE int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
__WEFT_DEVICE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__WEFT_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__WEFT_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__WEFT_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__WEFT_DEVICE unsigned long long __brevll(unsigned long long x) {
  return __builtin_bitreverse64(x);
}
__WEFT_HOST_DEVICE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
__WEFT_HOST_DEVICE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__WEFT_HOST_DEVICE unsigned long long __nv_bswap64(unsigned long long x) {
  return __builtin_bswap64(x);
}

/// The position of the `offset`th set bit from `base` on, downwards if negative, or all ones.
__WEFT_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0)
    return mask >> base & 1 ? base : ~0u;
  unsigned candidates = offset > 0 ? mask >> base : __brev(mask) >> (31 - base);
  int skipped = offset > 0 ? offset - 1 : ~offset;
  if (skipped >= __popc(candidates))
    return ~0u;
  unsigned distance = 0;
#pragma unroll
  for (unsigned step = 16; step != 0; step /= 2)
    if (__popc(candidates & ((1u << (distance + step)) - 1)) <= skipped)
      distance += step;
  return offset > 0 ? base + distance : base - distance;
}

__WEFT_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  auto pick = [=](unsigned position) {
    unsigned index = selector >> 4 * position;
    return ((index & 4 ? high : low) >> 8 * (index & 3) & 0xFF) << 8 * position;
  };
  return pick(0) | pick(1) | pick(2) | pick(3);
}

__WEFT_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}
__WEFT_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}
__WEFT_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
__WEFT_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

// Parts of products.

__WEFT_DEVICE int __mulhi(int x, int y) { return (long long)x * y >> 32; }
__WEFT_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
__WEFT_DEVICE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xFFFFFF) * (y & 0xFFFFFF); }
__WEFT_DEVICE int __mul24(int x, int y) {
  return unsigned(int(unsigned(x) << 8) >> 8) * (int(unsigned(y) << 8) >> 8);
}
__WEFT_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  unsigned long long xLow = unsigned(x), xHigh = x >> 32, yLow = unsigned(y), yHigh = y >> 32;
  unsigned long long middle = xHigh * yLow + (xLow * yLow >> 32);
  return xHigh * yHigh + (middle >> 32) + ((xLow * yHigh + unsigned(middle)) >> 32);
}
__WEFT_DEVICE long long __mul64hi(long long x, long long y) {
  return __umul64hi(x, y) - (x < 0 ? y : 0) - (y < 0 ? x : 0);
}

// Averages that cannot overflow, and differences.

__WEFT_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__WEFT_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__WEFT_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__WEFT_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
__WEFT_DEVICE unsigned __sad(int x, int y, unsigned sum) {
  return x < y ? sum + y - x : sum + x - y;
}
__WEFT_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned sum) {
  return x < y ? sum + y - x : sum + x - y;
}

// The lowest value is its own absolute value.
__WEFT_DEVICE int abs(int x) { return __builtin_elementwise_abs(x); }
__WEFT_DEVICE long labs(long x) { return __builtin_elementwise_abs(x); }
__WEFT_DEVICE long long llabs(long long x) { return __builtin_elementwise_abs(x); }

// Minima and maxima, on the host too. Mixed operands convert as they would for `+`.

#define __WEFT_MIN_MAX(prefix, Result, Left, Right)                                                \
  __WEFT_HOST_DEVICE Result prefix##min(Left x, Right y) {                                         \
    return __builtin_elementwise_min((Result)x, (Result)y);                                        \
  }                                                                                                \
  __WEFT_HOST_DEVICE Result prefix##max(Left x, Right y) {                                         \
    return __builtin_elementwise_max((Result)x, (Result)y);                                        \
  }
#define __WEFT_MIXED_MIN_MAX(Weaker, Stronger)                                                     \
  __WEFT_MIN_MAX(, Weaker, Weaker, Weaker)                                                         \
  __WEFT_MIN_MAX(, Stronger, Weaker, Stronger)                                                     \
  __WEFT_MIN_MAX(, Stronger, Stronger, Weaker)                                                     \
  __WEFT_MIN_MAX(, Stronger, Stronger, Stronger)
__WEFT_MIXED_MIN_MAX(int, unsigned)
__WEFT_MIXED_MIN_MAX(long, unsigned long)
__WEFT_MIXED_MIN_MAX(long long, unsigned long long)
__WEFT_MIXED_MIN_MAX(float, double)
__WEFT_MIN_MAX(u, unsigned, unsigned, unsigned)
__WEFT_MIN_MAX(ll, long long, long long, long long)
__WEFT_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)
#undef __WEFT_MIXED_MIN_MAX
#undef __WEFT_MIN_MAX
