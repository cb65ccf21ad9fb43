//===- thread.h - Thread indices, block barriers and fences ---------------===//
#pragma once

#include "../vector_types.h"
#include "builtins.h"

// Each variable is an empty object whose members are properties. A macro would not do, because host
// code names its own variables `blockDim` and `gridDim`.
#define __WEFT_AXIS(reg, axis)                                                                     \
  __declspec(property(get = read_##axis)) unsigned axis;                                           \
  static __WEFT_DEVICE unsigned read_##axis() { return __nvvm_read_ptx_sreg_##reg##_##axis(); }

#define __WEFT_INDEX_VARIABLE(name, reg)                                                           \
  struct __weft_##name {                                                                           \
    __WEFT_AXIS(reg, x)                                                                            \
    __WEFT_AXIS(reg, y)                                                                            \
    __WEFT_AXIS(reg, z)                                                                            \
    __WEFT_DEVICE operator uint3() const { return {x, y, z}; }                                     \
    __WEFT_DEVICE operator dim3() const { return {x, y, z}; }                                      \
  };                                                                                               \
  static constexpr __weft_##name name{};

__WEFT_INDEX_VARIABLE(threadIdx, tid)
__WEFT_INDEX_VARIABLE(blockIdx, ctaid)
__WEFT_INDEX_VARIABLE(blockDim, ntid)
__WEFT_INDEX_VARIABLE(gridDim, nctaid)
#undef __WEFT_INDEX_VARIABLE
#undef __WEFT_AXIS

static constexpr int warpSize = 32;

__WEFT_DEVICE int __syncthreads_count(int predicate) { return __weft_barrier_count(predicate); }
__WEFT_DEVICE int __syncthreads_or(int predicate) { return __weft_barrier_count(predicate) != 0; }
__WEFT_DEVICE int __syncthreads_and(int predicate) { return __weft_barrier_count(!predicate) == 0; }

__WEFT_DEVICE __WEFT_SCOPE(block) void __threadfence_block() {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
__WEFT_DEVICE __WEFT_SCOPE(device) void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
__WEFT_DEVICE void __threadfence_system() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

__WEFT_DEVICE __attribute__((noreturn)) void __trap() { __builtin_trap(); }

__WEFT_DEVICE long long clock64() { return __weft_clock(); }
__WEFT_DEVICE long clock() { return __weft_clock(); }

/// CUDA allows any sleep from none to twice the request.
__WEFT_DEVICE void __nanosleep(unsigned) {}
