/*===- runtime_support.h - Device printf, assert and malloc ---------------===*
 *
 * Plain CUDA over variables that the runtime sets up and reads back. The compiler rewrites Clang's
 * `vprintf` and `llvm.trap` into calls to `__weft_printf` and `__weft_trap`, and adds calls to
 * `__weft_keep_string`, so those are always emitted; a module keeps only what its kernels reach.
 *
 *===----------------------------------------------------------------------===*/
#pragma once
#pragma clang system_header

#include "qualifiers.h"
#include "runtime_state.h"

#include <stddef.h>

extern "C" {

inline __device__ __weft_output_state __weft_output;
inline __device__ __weft_failure_state __weft_failure;
inline __device__ __weft_heap_state *__weft_heap;

__device__ int printf(const char *format, ...);

/* Returns where the arguments go, or null if they do not fit. */
__WEFT_DEVICE void *__weft_begin_record(const char *format, unsigned argumentBytes) {
  const unsigned long long bytes = sizeof(__weft_output_record) + (argumentBytes + 15) / 16 * 16;
  const unsigned long long start =
      __atomic_fetch_add(&__weft_output.usedBytes, bytes, __ATOMIC_RELAXED);
  if (start >= __weft_output.capacityBytes)
    return 0;
  /* A record that does not fit still gets its header, which tells the reader where to stop. */
  __weft_output_record *record = (__weft_output_record *)(__weft_output.buffer + start);
  record->format = format;
  record->argumentBytes = argumentBytes;
  return start + bytes > __weft_output.capacityBytes ? 0 : record + 1;
}

/* Copies a `%s` into a record that prints nothing. `%.3s` needs no terminator, hence the bound. */
__WEFT_DEVICE __attribute__((used)) const char *__weft_keep_string(const char *text) {
  unsigned length = 0;
  while (text && length < 4096 && text[length])
    ++length;
  char *copy = text ? (char *)__weft_begin_record("", length + 1) : 0;
  for (unsigned index = 0; copy && index <= length; ++index)
    copy[index] = index < length ? text[index] : 0;
  return copy;
}

__WEFT_DEVICE __attribute__((used)) int __weft_printf(const char *format, const void *arguments,
                                                      unsigned argumentBytes) {
  typedef unsigned __attribute__((may_alias)) Word;
  Word *words = (Word *)__weft_begin_record(format, argumentBytes);
  if (!words)
    return -2;
#pragma unroll
  for (unsigned word = 0; word < argumentBytes / sizeof(Word); ++word)
    words[word] = ((const Word *)arguments)[word];
  return 0;
}

__WEFT_DEVICE __attribute__((used)) void __weft_trap() { __weft_failure.trapped = 1; }
}

/* What the C library's `assert` calls. */
__WEFT_DEVICE __attribute__((noreturn)) void __assert_fail(const char *condition, const char *file,
                                                           unsigned line, const char *function) {
  const unsigned index = __atomic_fetch_add(&__weft_failure.assertionCount, 1U, __ATOMIC_RELAXED);
  if (index < sizeof __weft_failure.assertions / sizeof(__weft_failed_assertion)) {
    __weft_failed_assertion &failure = __weft_failure.assertions[index];
    failure.condition = condition;
    failure.file = file;
    failure.function = function;
    failure.line = line;
    failure.block[0] = __nvvm_read_ptx_sreg_ctaid_x();
    failure.block[1] = __nvvm_read_ptx_sreg_ctaid_y();
    failure.block[2] = __nvvm_read_ptx_sreg_ctaid_z();
    failure.thread[0] = __nvvm_read_ptx_sreg_tid_x();
    failure.thread[1] = __nvvm_read_ptx_sreg_tid_y();
    failure.thread[2] = __nvvm_read_ptx_sreg_tid_z();
  }
  __builtin_trap();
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
using ::printf;
} // namespace std
