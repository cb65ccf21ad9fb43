//===- Textures.cpp - The API for texture and surface objects -------------===//
//
// No back end has texture hardware. An object is the address of a description that device code
// (weft/texture_fetch.h) interprets.
//
//===----------------------------------------------------------------------===//
#include "Api/Textures.h"

#include "Api/Array.h"
#include "Api/Transfers.h"
#include "cuda_runtime_api.h"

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
  require(!state.linearFilter || !sampling.seamlessCubemap, cudaErrorNotSupported);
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

} // namespace

size_t weft::runtime::elementBytesOf(const cudaChannelFormatDesc &format) {
  __weft_texture_state unused{};
  return describeFormat(unused, format);
}

__weft_texture_state weft::runtime::describeTexture(const cudaResourceDesc &resource,
                                                    cudaTextureDesc sampling) {
  __weft_texture_state state = describeResource(resource);
  if (resource.resType == cudaResourceTypeLinear)
    sampling.filterMode = cudaFilterModePoint;
  describeSampling(state, sampling);
  return state;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *sampling,
                                    const cudaResourceViewDesc *view) {
  return apiCall([&] {
    require(!view, cudaErrorNotSupported);
    require(texture);
    *texture = upload(describeTexture(checked(resource), checked(sampling)));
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
