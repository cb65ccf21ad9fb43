/*===- device_printf.h - printf in a kernel -------------------------------===*
 *
 * Plain CUDA over a buffer that the runtime sets up and reads back. The compiler rewrites Clang's
 * `vprintf` into calls to `__weft_printf` and `__weft_keep_string`, so those are always emitted; a
 * module keeps only what its kernels reach.
 *
 *===----------------------------------------------------------------------===*/
#pragma once
#pragma clang system_header

#include "qualifiers.h"
#include "runtime_state.h"

extern "C" {

inline __device__ __weft_output_state __weft_output;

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
}

/* The C++ library may have been included before this overload was declared. */
namespace std {
using ::printf;
} // namespace std
