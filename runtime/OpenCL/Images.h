//===- Images.h - Images through which kernels read their inputs ----------===//
#pragma once

#include "OpenCL/Arenas.h"

namespace weft::runtime::opencl {

/// The caller holds the session's lock.
class Images {
public:
  Images(cl_context context, const Arenas &arenas, const Hardware &hardware)
      : context(context), arenas(arenas),
        maxTexels(hardware.get<size_t>(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)) {}

  /// An image from `pointer` to the end of its allocation, with 1 or 4 words in a texel. Null if
  /// the device cannot make one there.
  cl_mem find(const void *pointer, unsigned channels);
  /// For memory that is being freed.
  void forget(const char *start, size_t bytes);

private:
  struct View {
    Buffer part, image;
  };

  View create(const void *pointer, unsigned channels) const;

  cl_context context;
  const Arenas &arenas;
  const size_t maxTexels;
  std::map<std::pair<const void *, unsigned>, View> views;
};

} // namespace weft::runtime::opencl
