/*===- device_heap.h - malloc and free in a kernel ------------------------===*
 *
 * Plain CUDA over memory that the runtime sets up.
 *
 *===----------------------------------------------------------------------===*/
#pragma once
#pragma clang system_header

#include "qualifiers.h"
#include "runtime_state.h"

#include <stddef.h>

extern "C" {
inline __device__ __weft_heap_state *__weft_heap;
}

/* A heap block is this header and a power of two of bytes. Free lists are lock-free stacks, since
 * the lanes of a warp cannot cheaply wait for each other. */
struct __align__(16) __weft_heap_block {
  unsigned sizeLog2, nextFree;
};

/* Replaces the head of a free list, unless the list has changed since `seen` was read. */
__WEFT_DEVICE bool __weft_replace_free_block(unsigned long long *list, unsigned long long &seen,
                                             unsigned first) {
  return __atomic_compare_exchange_n(list, &seen, ((seen >> 32) + 1) << 32 | first, false,
                                     __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

__WEFT_DEVICE void *malloc(size_t bytes) {
  __weft_heap_state *heap = __weft_heap;
  if (!heap || bytes > heap->capacityBytes)
    return 0;
  __weft_heap_block *blocks = (__weft_heap_block *)heap;
  const unsigned sizeLog2 = bytes <= 16 ? 4 : 64 - __builtin_clzll(bytes - 1);
  unsigned long long *list = &heap->freeLists[sizeLog2];
  unsigned long long seen = __atomic_load_n(list, __ATOMIC_ACQUIRE);
  /* In this form every trip tries the swap, so the compiler sees that no thread waits here. */
  while ((unsigned)seen)
    if (__weft_replace_free_block(
            list, seen, __atomic_load_n(&blocks[(unsigned)seen].nextFree, __ATOMIC_RELAXED)))
      break;
  if ((unsigned)seen)
    return &blocks[(unsigned)seen + 1];

  const unsigned long long blockBytes = sizeof *blocks + (1ULL << sizeLog2);
  if (__atomic_load_n(&heap->usedBytes, __ATOMIC_RELAXED) + blockBytes > heap->capacityBytes)
    return 0;
  const unsigned long long start =
      __atomic_fetch_add(&heap->usedBytes, blockBytes, __ATOMIC_RELAXED);
  if (start + blockBytes > heap->capacityBytes)
    return 0;
  __weft_heap_block *block = &blocks[start / sizeof *blocks];
  block->sizeLog2 = sizeLog2;
  return block + 1;
}

__WEFT_DEVICE void free(void *pointer) {
  if (!pointer)
    return;
  __weft_heap_block *block = (__weft_heap_block *)pointer - 1;
  unsigned long long *list = &__weft_heap->freeLists[block->sizeLog2];
  unsigned long long seen = __atomic_load_n(list, __ATOMIC_RELAXED);
  do
    __atomic_store_n(&block->nextFree, (unsigned)seen, __ATOMIC_RELAXED);
  while (
      !__weft_replace_free_block(list, seen, (unsigned)(block - (__weft_heap_block *)__weft_heap)));
}

/* The C++ library may have been included before these overloads were declared. */
namespace std {
using ::free;
using ::malloc;
} // namespace std
