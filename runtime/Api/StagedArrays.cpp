//===- StagedArrays.cpp - An interpreter's arrays, on a device that needs copies //
//
// Arrays that overlap share one allocation, so the kernel sees the overlap. Each keeps its
// alignment.
//
//===----------------------------------------------------------------------===//
#include "Api/StagedArrays.h"

#include <algorithm>

namespace weft::runtime {

StagedArrays::~StagedArrays() {
  // A device that has failed may fail this too, and the first failure is the one to report.
  for (void *start : allocated)
    apiCall([&] { context.releaseOwn(start); });
}

void StagedArrays::upload(std::span<const __weft_extent> arrays) {
  constexpr size_t alignment = 256;
  std::vector<__weft_extent> sorted(arrays.begin(), arrays.end());
  std::ranges::sort(sorted, {}, &__weft_extent::start);
  for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
    const char *start = first->start, *end = start + first->bytes;
    for (++last; last != sorted.end() && last->start < end; ++last)
      end = std::max(end, last->start + last->bytes);
    if (!start)
      continue;

    size_t skew = reinterpret_cast<uintptr_t>(start) % alignment, bytes = end - start;
    allocated.push_back(
        context.allocate(MemoryKind::Device, skew + bytes, Allocation::Owner::Program));
    char *copy = static_cast<char *>(allocated.back()) + skew;
    if (bytes != 0)
      context.upload(copy, start, bytes);
    for (const __weft_extent &array : std::span(first, last)) {
      const char *onDevice = copy + (array.start - start);
      std::memcpy(array.place, static_cast<const void *>(&onDevice), sizeof onDevice);
      if (!array.isConst && array.bytes != 0)
        written.push_back({const_cast<char *>(array.start), onDevice, array.bytes});
    }
  }
}

void StagedArrays::download() {
  for (auto [onHost, onDevice, bytes] : written)
    context.download(onHost, onDevice, bytes);
}

} // namespace weft::runtime
