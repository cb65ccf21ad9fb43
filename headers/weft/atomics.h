//===- atomics.h - atomicAdd and its family -------------------------------===//
//
// All are relaxed, as in CUDA. Each comes in three scopes: `atomicAdd_block`, `atomicAdd` for the
// device, and `atomicAdd_system`.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "../vector_types.h"
#include "builtins.h"

#define __WEFT_ATOMIC(suffix, scope, name, Value, builtin)                                         \
  __WEFT_DEVICE __WEFT_SCOPE(scope)                                                                \
  Value name##suffix(Value *address, Value operand) {                                              \
    return builtin(address, operand, __ATOMIC_RELAXED);                                            \
  }

#define __WEFT_ATOMIC_EXCHANGE(suffix, scope, Value)                                               \
  __WEFT_DEVICE __WEFT_SCOPE(scope)                                                                \
  Value atomicExch##suffix(Value *address, Value value) {                                          \
    __atomic_exchange(address, &value, &value, __ATOMIC_RELAXED);                                  \
    return value;                                                                                  \
  }

#define __WEFT_ATOMIC_CAS(suffix, scope, Value)                                                    \
  __WEFT_DEVICE __WEFT_SCOPE(scope)                                                                \
  Value atomicCAS##suffix(Value *address, Value expected, Value value) {                           \
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED,                \
                                __ATOMIC_RELAXED);                                                 \
    return expected;                                                                               \
  }

#define __WEFT_ORDERED_ATOMICS(suffix, scope, Value)                                               \
  __WEFT_ATOMIC(suffix, scope, atomicMin, Value, __atomic_fetch_min)                               \
  __WEFT_ATOMIC(suffix, scope, atomicMax, Value, __atomic_fetch_max)                               \
  __WEFT_ATOMIC(suffix, scope, atomicAnd, Value, __atomic_fetch_and)                               \
  __WEFT_ATOMIC(suffix, scope, atomicOr, Value, __atomic_fetch_or)                                 \
  __WEFT_ATOMIC(suffix, scope, atomicXor, Value, __atomic_fetch_xor)

#define __WEFT_INTEGER_ATOMICS(suffix, scope, Value)                                               \
  __WEFT_ATOMIC(suffix, scope, atomicAdd, Value, __atomic_fetch_add)                               \
  __WEFT_ORDERED_ATOMICS(suffix, scope, Value)                                                     \
  __WEFT_ATOMIC_EXCHANGE(suffix, scope, Value)                                                     \
  __WEFT_ATOMIC_CAS(suffix, scope, Value)

// Only the set of overloads that CUDA has: programs define the others themselves. Code for older
// GPUs also defines `atomicAdd` for double, and its definition wins over a template. A vector is
// atomic element by element.
#define __WEFT_ATOMICS(suffix, scope)                                                              \
  __WEFT_INTEGER_ATOMICS(suffix, scope, int)                                                       \
  __WEFT_INTEGER_ATOMICS(suffix, scope, unsigned)                                                  \
  __WEFT_INTEGER_ATOMICS(suffix, scope, unsigned long long)                                        \
  __WEFT_ORDERED_ATOMICS(suffix, scope, long long)                                                 \
  __WEFT_ATOMIC_CAS(suffix, scope, unsigned short)                                                 \
  __WEFT_ATOMIC_EXCHANGE(suffix, scope, float)                                                     \
  __WEFT_ATOMIC(suffix, scope, atomicSub, int, __atomic_fetch_sub)                                 \
  __WEFT_ATOMIC(suffix, scope, atomicSub, unsigned, __atomic_fetch_sub)                            \
  __WEFT_ATOMIC(suffix, scope, atomicInc, unsigned, __atomic_fetch_uinc)                           \
  __WEFT_ATOMIC(suffix, scope, atomicDec, unsigned, __atomic_fetch_udec)                           \
  __WEFT_ATOMIC(suffix, scope, atomicAdd, float, __atomic_fetch_add)                               \
  template <class = void>                                                                          \
  __WEFT_ATOMIC(suffix, scope, atomicAdd, double, __atomic_fetch_add)                              \
  template <class = void>                                                                          \
  __WEFT_DEVICE float2 atomicAdd##suffix(float2 *address, float2 operand) {                        \
    return {atomicAdd##suffix(&address->x, operand.x), atomicAdd##suffix(&address->y, operand.y)}; \
  }                                                                                                \
  template <class = void>                                                                          \
  __WEFT_DEVICE float4 atomicAdd##suffix(float4 *address, float4 operand) {                        \
    return {atomicAdd##suffix(&address->x, operand.x), atomicAdd##suffix(&address->y, operand.y),  \
            atomicAdd##suffix(&address->z, operand.z), atomicAdd##suffix(&address->w, operand.w)}; \
  }

__WEFT_ATOMICS(_block, block)
__WEFT_ATOMICS(, device)
__WEFT_ATOMICS(_system, system)

#undef __WEFT_ATOMICS
#undef __WEFT_INTEGER_ATOMICS
#undef __WEFT_ORDERED_ATOMICS
#undef __WEFT_ATOMIC_CAS
#undef __WEFT_ATOMIC_EXCHANGE
#undef __WEFT_ATOMIC
