//===- Array.h - What a cudaArray_t points to -----------------------------===//
#pragma once

#include "Core/Device.h"
#include "texture_types.h"

namespace weft::runtime {

/// Ordinary device memory, in rows.
struct Array {
  Pitched memory;
  /// In elements. An axis that the array does not have is 1 long.
  cudaExtent extent;
  cudaChannelFormatDesc format;
  /// As the program gave them.
  cudaExtent requestedExtent = {};
  unsigned flags = 0;

  static const Array &of(cudaArray_const_t handle);

  size_t elementBytes() const { return (format.x + format.y + format.z + format.w) / 8; }
  /// The memory from `position` on. Fails unless a box of `size` fits there. Both count x in bytes.
  Pitched window(cudaPos position, cudaExtent size) const;
};

} // namespace weft::runtime
