//===- driver.h - What a generated program uses on the host ---------------===//
//
// A program is a list of cases, each of which allocates some buffers and launches one kernel.
// driver.cpp runs them and prints what the buffers then hold.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

enum BufferFlags {
  Float = 1,
  /// Each number is divided by a random power of two.
  Scaled = 2,
  /// The limits are ignored.
  AnyBits = 4,
  /// It shares an allocation with others, so the runtime cannot tell that they are apart.
  Pooled = 8,
  /// It is aligned to its elements only.
  Skewed = 16,
  /// The order of its elements is not defined.
  Unordered = 32,
};

/// Device memory that holds random whole numbers from `low` to `high`, until the case ends.
void *allocate(size_t count, size_t elementBytes, int flags, int low = 0, int high = 0);

/// As a parameter, it has more fields than Weft's runtime looks at.
struct Padding {
  char fields[120];
};

int addCase(int number, void (*run)());

#define CASE(number)                                                                               \
  static void case##number(); static int added##number = addCase(number, case##number);            \
      static void case##number()

#ifdef __CUDACC__
#define LAUNCH(kernel, grid, block, sharedBytes, ...)                                              \
  kernel<<<grid, block, sharedBytes>>>(__VA_ARGS__)
#else
#define LAUNCH(kernel, grid, block, sharedBytes, ...)                                              \
  oracle::launch(grid, block, [&] { kernel(__VA_ARGS__); })
#endif
