//===- cuda_pipeline_primitives.h - Asynchronous copies to shared memory --===//
//
// A copy is finished when the call returns, so there is nothing to wait for.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "cuda_runtime.h"

#ifdef __CUDA__
/// `bytes` is 4, 8 or 16, and both addresses are aligned to it. The last `zeroBytes` are not read.
__WEFT_DEVICE void __pipeline_memcpy_async(void *target, const void *source, size_t bytes,
                                           size_t zeroBytes = 0) {
  size_t copied = bytes - zeroBytes, words = copied / 4;
  for (size_t word = 0; word < bytes / 4; ++word)
    static_cast<unsigned *>(target)[word] =
        word < words ? static_cast<const unsigned *>(source)[word] : 0;
  for (size_t byte = 4 * words; byte < copied; ++byte)
    static_cast<char *>(target)[byte] = static_cast<const char *>(source)[byte];
}

__WEFT_DEVICE void __pipeline_commit() {}
__WEFT_DEVICE void __pipeline_wait_prior(size_t) {}
#endif
