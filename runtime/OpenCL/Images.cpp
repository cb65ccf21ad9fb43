//===- Images.cpp - Images through which kernels read their inputs --------===//
//
// An image is a view of a sub-buffer of an arena, so making one copies nothing.
//
//===----------------------------------------------------------------------===//
#include "OpenCL/Images.h"

#include "Core/Allocations.h"

namespace weft::runtime::opencl {
namespace {

/// A program that slides a pointer along an array would otherwise gather views without end.
constexpr size_t maxViews = 4096;

} // namespace

cl_mem Images::find(const void *pointer, unsigned channels) {
  auto key = std::pair(pointer, channels);
  auto found = views.find(key);
  if (found == views.end()) {
    if (views.size() == maxViews)
      return nullptr;
    found = views.emplace(key, create(pointer, channels)).first;
  }
  return found->second.image;
}

void Images::forget(const char *start, size_t bytes) {
  views.erase(views.lower_bound({start, 0}), views.lower_bound({start + bytes, 0}));
}

Images::View Images::create(const void *pointer, unsigned channels) const {
  std::optional<Allocation> allocation = allocations().containing(pointer);
  const Arena *arena = arenas.containing(pointer);
  // A kernel may index backwards from a pointer into the middle.
  if (!allocation || !arena || allocation->start != pointer)
    return {};
  // Allocations are padded, so a last texel that is only partly used is still inside.
  const size_t texelBytes = channels * sizeof(cl_uint);
  const size_t texels = divideUp(allocation->bytesFrom(pointer), texelBytes);
  if (texels > maxTexels)
    return {};

  View view;
  const cl_buffer_region region = {arena->offsetOf(pointer), texels * texelBytes};
  view.part = Buffer(cl().clCreateSubBuffer(arena->buffer, CL_MEM_READ_ONLY,
                                            CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
  if (!view.part)
    return {};
  const cl_image_format format = {cl_channel_order(channels == 4 ? CL_RGBA : CL_R),
                                  CL_UNSIGNED_INT32};
  cl_image_desc shape = {};
  shape.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
  shape.image_width = texels;
  shape.buffer = view.part;
  view.image =
      Buffer(cl().clCreateImage(context, CL_MEM_READ_ONLY, &format, &shape, nullptr, nullptr));
  return view;
}

} // namespace weft::runtime::opencl
