//===- Textures.cpp - The API for arrays, textures and surfaces -----------===//
//
// No back end has texture hardware. An array is pitched memory, and a texture or surface object is
// the address of a description that device code (weft/texture_fetch.h) interprets.
//
//===----------------------------------------------------------------------===//
#include "Api/Array.h"
#include "Api/Transfers.h"
#include "cuda_runtime_api.h"
#include "weft/texture_state.h"

#include <algorithm>

using namespace weft::runtime;

namespace {

/// Sets the channels of `state`, and returns the size of an element.
size_t describeFormat(__weft_texture_state &state, const cudaChannelFormatDesc &format) {
  std::array bits = {format.x, format.y, format.z, format.w};
  state.channels = static_cast<int>(std::ranges::count(bits, format.x));
  state.channelBytes = format.x / 8;
  state.kind = format.f;
  bool validWidth =
      format.x == 32 || format.x == 16 || (format.x == 8 && format.f != cudaChannelFormatKindFloat);
  bool unusedAreLast =
      std::all_of(bits.begin() + state.channels, bits.end(), [](int width) { return width == 0; });
  require(validWidth && unusedAreLast && state.channels != 3 &&
              format.f < cudaChannelFormatKindNone,
          cudaErrorInvalidChannelDescriptor);
  return size_t{1} * state.channels * state.channelBytes;
}

size_t elementBytesOf(const cudaChannelFormatDesc &format) {
  __weft_texture_state unused{};
  return describeFormat(unused, format);
}

Array viewOf(const cudaResourceDesc &resource) {
  if (resource.resType == cudaResourceTypeArray)
    return Array::of(resource.res.array.array);
  if (resource.resType == cudaResourceTypeLinear) {
    const auto &linear = resource.res.linear;
    return {pitched(linear.devPtr, linear.sizeInBytes),
            {linear.sizeInBytes / elementBytesOf(linear.desc), 1, 1},
            linear.desc};
  }
  require(resource.resType == cudaResourceTypePitch2D);
  const auto &plane = resource.res.pitch2D;
  return {pitched(plane.devPtr, plane.pitchInBytes, plane.height),
          {plane.width, plane.height, 1},
          plane.desc};
}

__weft_texture_state describeResource(const cudaResourceDesc &resource) {
  Array view = viewOf(resource);
  __weft_texture_state state{};
  describeFormat(state, view.format);
  // Device code reads whole words.
  require(reinterpret_cast<uintptr_t>(view.memory.start) % 4 == 0);
  state.data = view.memory.start;
  state.rowPitch = view.memory.rowPitch;
  state.slicePitch = view.memory.rowPitch * view.memory.rowsPerSlice;
  int *size = state.size;
  for (size_t length : {view.extent.width, view.extent.height, view.extent.depth}) {
    require(state.data && length >= 1 && length <= INT_MAX);
    *size++ = static_cast<int>(length);
  }
  return state;
}

void describeSampling(__weft_texture_state &state, const cudaTextureDesc &sampling) {
  bool isFloat = state.kind == cudaChannelFormatKindFloat;
  bool normalizes = sampling.readMode == cudaReadModeNormalizedFloat;
  require(!sampling.sRGB, cudaErrorNotSupported);
  require(isFloat || !normalizes || state.channelBytes < 4, cudaErrorInvalidNormSetting);
  state.linearFilter = sampling.filterMode == cudaFilterModeLinear;
  require(!state.linearFilter || isFloat || normalizes, cudaErrorInvalidFilterSetting);
  state.normalizedCoordinates = sampling.normalizedCoords;
  for (unsigned axis = 0; axis < 3; ++axis) {
    cudaTextureAddressMode mode = sampling.addressMode[axis];
    // CUDA repeats a texture only when its coordinates are normalized.
    bool repeats = mode == cudaAddressModeWrap || mode == cudaAddressModeMirror;
    state.addressMode[axis] = repeats && !sampling.normalizedCoords ? cudaAddressModeClamp : mode;
  }
  std::ranges::copy(sampling.borderColor, state.borderColor);
}

unsigned long long upload(const __weft_texture_state &state) {
  void *object = nullptr;
  check(cudaMalloc(&object, sizeof state));
  Context::current().upload(object, &state, sizeof state);
  return reinterpret_cast<uintptr_t>(object);
}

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
    require(!(flags & cudaArrayCubemap), cudaErrorNotSupported);
    extent = {extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1)};
    cudaPitchedPtr memory{};
    check(cudaMalloc3D(
        &memory, {extent.width * elementBytesOf(checked(format)), extent.height, extent.depth}));
    *array = reinterpret_cast<cudaArray_t>(
        new Array{pitched(memory.ptr, memory.pitch, memory.ysize), extent, *format});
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

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *sampling,
                                    const cudaResourceViewDesc *view) {
  return apiCall([&] {
    require(!view, cudaErrorNotSupported);
    require(texture);
    __weft_texture_state state = describeResource(checked(resource));
    cudaTextureDesc effective = checked(sampling);
    if (resource->resType == cudaResourceTypeLinear)
      effective.filterMode = cudaFilterModePoint;
    describeSampling(state, effective);
    *texture = upload(state);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
                                    const cudaResourceDesc *resource) {
  return apiCall([&] {
    require(surface && checked(resource).resType == cudaResourceTypeArray);
    *surface = upload(describeResource(*resource));
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return cudaFree(reinterpret_cast<void *>(texture));
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return cudaDestroyTextureObject(surface);
}
