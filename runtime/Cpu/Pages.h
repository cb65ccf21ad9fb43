//===- Pages.h - Memory for kernels that run on the CPU -------------------===//
#pragma once

#include <cstddef>

namespace weft::runtime {

/// Zeroed memory, aligned to 256 bytes; null if there is not enough.
void *allocatePages(size_t bytes);
/// `bytes` is the size that was asked for.
void freePages(void *start, size_t bytes);
/// Whether an allocation of this size shares no page with anything else.
bool hasOwnPages(size_t bytes);

/// A buffer of at least this size that belongs to the calling thread until its next call, and is
/// aligned to 256 bytes; null if there is not enough memory.
char *threadBuffer(size_t bytes);

size_t physicalMemoryBytes();

} // namespace weft::runtime
