//===- memory_access.h - Cache hints, address spaces, memcpy and memset ---===//
//
// Back ends choose their own cache policy, so most hinted accesses are plain ones. `__ldcg`,
// `__ldcv`, `__stcg` and `__stwt` are volatile, because programs use them to see other blocks'
// stores.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "qualifiers.h"

#include <string.h>

namespace __weft {

template <class Value>
struct Exactly {
  using Type = Value;
};

/// An integer type that may stand for any object, in pieces that its alignment allows.
template <size_t alignment>
struct AliasingWord {
  typedef unsigned _BitInt(8 * (alignment < 8 ? alignment : 8)) __attribute__((may_alias)) Type;
};

template <class Value>
__WEFT_DEVICE Value loadVolatile(const Value *address) {
  using Word = typename AliasingWord<alignof(Value)>::Type;
  Value value;
#pragma unroll
  for (size_t index = 0; index < sizeof(Value) / sizeof(Word); ++index)
    reinterpret_cast<Word *>(&value)[index] =
        reinterpret_cast<const volatile Word *>(address)[index];
  return value;
}

template <class Value>
__WEFT_DEVICE void storeVolatile(Value *address, Value value) {
  using Word = typename AliasingWord<alignof(Value)>::Type;
#pragma unroll
  for (size_t index = 0; index < sizeof(Value) / sizeof(Word); ++index)
    reinterpret_cast<volatile Word *>(address)[index] = reinterpret_cast<Word *>(&value)[index];
}

} // namespace __weft

// The second template parameter leaves room for a program's own `template <class T> __ldg`.
#define __WEFT_LOAD(name, loaded)                                                                  \
  template <class Value, class... None>                                                            \
  __WEFT_DEVICE Value name(const Value *address, None...) {                                        \
    return loaded;                                                                                 \
  }
__WEFT_LOAD(__ldg, *address)
__WEFT_LOAD(__ldca, *address)
__WEFT_LOAD(__ldcs, *address)
__WEFT_LOAD(__ldlu, *address)
__WEFT_LOAD(__ldcg, __weft::loadVolatile(address))
__WEFT_LOAD(__ldcv, __weft::loadVolatile(address))
#undef __WEFT_LOAD

#define __WEFT_STORE(name, store)                                                                  \
  template <class Value>                                                                           \
  __WEFT_DEVICE void name(Value *address, typename __weft::Exactly<Value>::Type value) {           \
    store;                                                                                         \
  }
__WEFT_STORE(__stwb, *address = value)
__WEFT_STORE(__stcs, *address = value)
__WEFT_STORE(__stcg, __weft::storeVolatile(address, value))
__WEFT_STORE(__stwt, __weft::storeVolatile(address, value))
#undef __WEFT_STORE

__WEFT_DEVICE unsigned __isGlobal(const void *pointer) { return __nvvm_isspacep_global(pointer); }
__WEFT_DEVICE unsigned __isShared(const void *pointer) { return __nvvm_isspacep_shared(pointer); }
/// A cluster is one block.
__WEFT_DEVICE unsigned __isClusterShared(const void *pointer) { return __isShared(pointer); }
__WEFT_DEVICE unsigned __isConstant(const void *pointer) { return __nvvm_isspacep_const(pointer); }
__WEFT_DEVICE unsigned __isLocal(const void *pointer) { return __nvvm_isspacep_local(pointer); }

// Only shared memory has addresses of its own; any other address is the generic one.
__WEFT_DEVICE size_t __cvta_generic_to_shared(const void *pointer) {
  return size_t((const __attribute__((address_space(3))) void *)pointer);
}
__WEFT_DEVICE void *__cvta_shared_to_generic(size_t address) {
  return (void *)(__attribute__((address_space(3))) void *)address;
}
__WEFT_DEVICE size_t __cvta_generic_to_global(const void *pointer) { return size_t(pointer); }
__WEFT_DEVICE void *__cvta_global_to_generic(size_t address) { return (void *)address; }
__WEFT_DEVICE size_t __cvta_generic_to_constant(const void *pointer) { return size_t(pointer); }
__WEFT_DEVICE void *__cvta_constant_to_generic(size_t address) { return (void *)address; }

__WEFT_DEVICE void *memcpy(void *target, const void *source, size_t bytes) {
  return __builtin_memcpy(target, source, bytes);
}
__WEFT_DEVICE void *memset(void *target, int byte, size_t bytes) {
  return __builtin_memset(target, byte, bytes);
}

namespace std {
using ::memcpy;
using ::memset;
} // namespace std
