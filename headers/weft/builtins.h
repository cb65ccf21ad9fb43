//===- builtins.h - The functions that a back end implements --------------===//
//
// docs/builtins.md gives their meaning. The math builtins are declared where math.h wraps them.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "qualifiers.h"

/// A builtin whose result depends only on its arguments and on the calling thread.
#define __WEFT_PURE_BUILTIN __device__ __attribute__((const, nothrow, noconvergent))

/// Gives the atomics and fences in a function's own body the scope `block`, `device` or `system`.
#define __WEFT_SCOPE(scope) __attribute__((annotate("weft.scope=" #scope)))

extern "C" {
__WEFT_PURE_BUILTIN unsigned __weft_lane_id();
__WEFT_PURE_BUILTIN unsigned __weft_dynamic_shared_bytes();
__device__ __attribute__((nothrow, noconvergent)) long long __weft_clock();
__device__ __attribute__((nothrow)) int __weft_barrier_count(bool);
__device__ __attribute__((nothrow)) unsigned __weft_ballot(bool);
__device__ __attribute__((nothrow)) unsigned __weft_shuffle(unsigned, unsigned);
__device__ __attribute__((nothrow)) unsigned __weft_mma(unsigned, unsigned, unsigned, unsigned,
                                                        unsigned, unsigned, unsigned, unsigned,
                                                        unsigned, unsigned, unsigned, unsigned,
                                                        unsigned);
__device__ __attribute__((nothrow)) void __weft_tile_barrier(unsigned);
__device__ __attribute__((nothrow)) void __weft_warp_barrier_among(unsigned);
__device__ __attribute__((nothrow)) unsigned __weft_shuffle_among(unsigned, unsigned, unsigned);
__device__ __attribute__((nothrow)) unsigned __weft_ballot_among(bool, unsigned);
}
