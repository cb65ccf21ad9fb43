//===- texture_references.h - CUDA 11's `texture<>` variables -------------===//
//
// On the host such a variable is a `textureReference`. On the device Clang makes it 64 bits, in
// which the runtime puts a texture object when the reference is bound.
//
//===----------------------------------------------------------------------===//
#pragma once
#pragma clang system_header

#include "texture_fetch.h"
#include "texture_reference_api.h"

#define cudaTextureType1D 0x01
#define cudaTextureType2D 0x02
#define cudaTextureType3D 0x03
#define cudaTextureTypeCubemap 0x0C
#define cudaTextureType1DLayered 0xF1
#define cudaTextureType2DLayered 0xF2
#define cudaTextureTypeCubemapLayered 0xFC

template <class T, int type = cudaTextureType1D, cudaTextureReadMode mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
  // Clang takes the variable for a device variable there, which cannot have a constructor.
#ifndef __CUDA_ARCH__
  texture(int normalized = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
          cudaTextureAddressMode address = cudaAddressModeClamp,
          cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
      : textureReference{normalized, filter, {address, address, address}, format, 0, mode, {}} {}
#endif
};

inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference,
                                   const void *memory, const cudaChannelFormatDesc &format,
                                   size_t bytes = UINT_MAX) {
  return cudaBindTexture(offset, &reference, memory, &format, bytes);
}
inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference,
                                   const void *memory, size_t bytes = UINT_MAX) {
  return cudaBindTexture(offset, reference, memory, reference.channelDesc, bytes);
}
inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                     const void *memory, const cudaChannelFormatDesc &format,
                                     size_t width, size_t height, size_t pitch) {
  return cudaBindTexture2D(offset, &reference, memory, &format, width, height, pitch);
}
inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                     const void *memory, size_t width, size_t height,
                                     size_t pitch) {
  return cudaBindTexture2D(offset, reference, memory, reference.channelDesc, width, height, pitch);
}
inline cudaError_t cudaBindTextureToArray(const textureReference &reference,
                                          cudaArray_const_t array,
                                          const cudaChannelFormatDesc &format) {
  return cudaBindTextureToArray(&reference, array, &format);
}
inline cudaError_t cudaBindTextureToArray(const textureReference &reference,
                                          cudaArray_const_t array) {
  return cudaBindTextureToArray(reference, array, reference.channelDesc);
}
inline cudaError_t cudaUnbindTexture(const textureReference &reference) {
  return cudaUnbindTexture(&reference);
}

namespace __weft_texture {

/// The type of a fetch from a texture that holds `T`.
template <class T, cudaTextureReadMode mode, int channels = __weft_texel<T>::count>
struct Fetched {
  typedef T Type;
};
#define __WEFT_NORMALIZED(channels, Result)                                                        \
  template <class T>                                                                               \
  struct Fetched<T, cudaReadModeNormalizedFloat, channels> {                                       \
    typedef Result Type;                                                                           \
  };
__WEFT_NORMALIZED(1, float)
__WEFT_NORMALIZED(2, float2)
__WEFT_NORMALIZED(4, float4)
#undef __WEFT_NORMALIZED

} // namespace __weft_texture

#define __WEFT_FETCH_BY_REFERENCE(name)                                                            \
  template <class T, int type, cudaTextureReadMode mode, class... Coordinates>                     \
  __WEFT_DEVICE typename __weft_texture::Fetched<T, mode>::Type name(                              \
      const texture<T, type, mode> &reference, Coordinates... coordinates) {                       \
    return name<typename __weft_texture::Fetched<T, mode>::Type>(                                  \
        *(const cudaTextureObject_t *)&reference, coordinates...);                                 \
  }
__WEFT_FETCH_BY_REFERENCE(tex1Dfetch)
__WEFT_FETCH_BY_REFERENCE(tex1D)
__WEFT_FETCH_BY_REFERENCE(tex2D)
__WEFT_FETCH_BY_REFERENCE(tex3D)
__WEFT_FETCH_BY_REFERENCE(tex1DLayered)
__WEFT_FETCH_BY_REFERENCE(tex2DLayered)
__WEFT_FETCH_BY_REFERENCE(texCubemap)
__WEFT_FETCH_BY_REFERENCE(texCubemapLayered)
#undef __WEFT_FETCH_BY_REFERENCE
