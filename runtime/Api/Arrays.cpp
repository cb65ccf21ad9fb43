//===- Arrays.cpp - The API for arrays ------------------------------------===//
//
// No back end has texture hardware, so an array is pitched memory.
//
//===----------------------------------------------------------------------===//
#include "Api/Array.h"
#include "Api/Textures.h"
#include "Api/Transfers.h"
#include "cuda_runtime_api.h"

#include <algorithm>

using namespace weft::runtime;

namespace {

/// Splits `bytes` that run on from row to row into boxes, and calls `copyRow(rows, offset, size)`.
template <typename CopyRow>
void forEachRow(const Array &array, size_t xBytes, size_t y, size_t bytes, CopyRow copyRow) {
  size_t rowBytes = array.extent.width * array.elementBytes();
  require(xBytes < rowBytes);
  for (size_t offset = 0; offset < bytes; xBytes = 0) {
    size_t width = std::min(bytes - offset, rowBytes - xBytes);
    size_t rows = width == rowBytes ? (bytes - offset) / rowBytes : 1;
    cudaExtent size = {width, rows, 1};
    copyRow(array.window({xBytes, y, 0}, size), offset, size);
    offset += width * rows;
    y += rows;
  }
}

} // namespace

const Array &Array::of(cudaArray_const_t handle) {
  require(handle != nullptr, cudaErrorInvalidResourceHandle);
  return *reinterpret_cast<const Array *>(handle);
}

Pitched Array::window(cudaPos position, cudaExtent size) const {
  auto fits = [](size_t start, size_t length, size_t limit) {
    return start <= limit && length <= limit - start;
  };
  require(fits(position.x, size.width, extent.width * elementBytes()) &&
          fits(position.y, size.height, extent.height) &&
          fits(position.z, size.depth, extent.depth));
  return {memory.row(position.y, position.z) + position.x, memory.rowPitch, memory.rowsPerSlice};
}

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *format,
                              cudaExtent extent, unsigned flags) {
  return apiCall([&] {
    require(array && extent.width >= 1 && extent.width <= INT_MAX);
    // A cubemap's faces are layers.
    if (flags & cudaArrayCubemap)
      require(extent.width == extent.height && extent.depth % 6 == 0 &&
              (flags & cudaArrayLayered ? extent.depth > 0 : extent.depth == 6));
    const cudaExtent requested = extent;
    extent = {extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1)};
    cudaPitchedPtr memory{};
    check(cudaMalloc3D(
        &memory, {extent.width * elementBytesOf(checked(format)), extent.height, extent.depth}));
    *array = reinterpret_cast<cudaArray_t>(new Array{
        pitched(memory.ptr, memory.pitch, memory.ysize), extent, *format, requested, flags});
  });
}

cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t handle) {
  if (!handle)
    return cudaSuccess;
  std::unique_ptr<const Array> array(&Array::of(handle));
  return cudaFree(array->memory.start);
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array) {
  return apiCall([&] { checked(format) = Array::of(array).format; });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *format, cudaExtent *extent, unsigned *flags,
                             cudaArray_t handle) {
  return apiCall([&] {
    const Array &array = Array::of(handle);
    if (format)
      *format = array.format;
    if (extent)
      *extent = array.requestedExtent;
    if (flags)
      *flags = array.flags;
  });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t xBytes, size_t y, const void *from,
                                size_t fromPitch, size_t widthBytes, size_t height,
                                cudaMemcpyKind kind) {
  return apiCall([&] {
    cudaExtent size = {widthBytes, height, 1};
    copyNow({Array::of(to).window({xBytes, y, 0}, size), pitched(from, fromPitch), size, kind});
  });
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t toPitch, cudaArray_const_t from, size_t xBytes,
                                  size_t y, size_t widthBytes, size_t height, cudaMemcpyKind kind) {
  return apiCall([&] {
    cudaExtent size = {widthBytes, height, 1};
    copyNow({pitched(to, toPitch), Array::of(from).window({xBytes, y, 0}, size), size, kind});
  });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t xBytes, size_t y, const void *from,
                                     size_t fromPitch, size_t widthBytes, size_t height,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  return apiCall([&] {
    cudaExtent size = {widthBytes, height, 1};
    enqueueCopy({Array::of(to).window({xBytes, y, 0}, size), pitched(from, fromPitch), size, kind},
                stream);
  });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t toPitch, cudaArray_const_t from,
                                       size_t xBytes, size_t y, size_t widthBytes, size_t height,
                                       cudaMemcpyKind kind, cudaStream_t stream) {
  return apiCall([&] {
    cudaExtent size = {widthBytes, height, 1};
    enqueueCopy({pitched(to, toPitch), Array::of(from).window({xBytes, y, 0}, size), size, kind},
                stream);
  });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toXBytes, size_t toY,
                                     cudaArray_const_t from, size_t fromXBytes, size_t fromY,
                                     size_t widthBytes, size_t height, cudaMemcpyKind kind) {
  return apiCall([&] {
    cudaExtent size = {widthBytes, height, 1};
    copyNow({Array::of(to).window({toXBytes, toY, 0}, size),
             Array::of(from).window({fromXBytes, fromY, 0}, size), size, kind});
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t xBytes, size_t y, const void *from,
                              size_t bytes, cudaMemcpyKind kind) {
  return apiCall([&] {
    forEachRow(Array::of(to), xBytes, y, bytes, [&](Pitched rows, size_t offset, cudaExtent size) {
      copyNow({rows, pitched(static_cast<const char *>(from) + offset, size.width), size, kind});
    });
  });
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t xBytes, size_t y,
                                size_t bytes, cudaMemcpyKind kind) {
  return apiCall([&] {
    forEachRow(Array::of(from), xBytes, y, bytes,
               [&](Pitched rows, size_t offset, cudaExtent size) {
                 copyNow({pitched(static_cast<char *>(to) + offset, size.width), rows, size, kind});
               });
  });
}
