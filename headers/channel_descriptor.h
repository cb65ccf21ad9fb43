/*===- channel_descriptor.h - The channel format of a C++ type ------------===*/
#ifndef __CHANNEL_DESCRIPTOR_H__
#define __CHANNEL_DESCRIPTOR_H__

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C++" {

/* A type that a texture can hold: `count` channels of `Channel`. */
template <class T>
struct __weft_texel {
  typedef T Channel;
  enum { count = 1 };
};

#define __WEFT_TEXEL(Vector, T, channels)                                                          \
  template <>                                                                                      \
  struct __weft_texel<Vector> {                                                                    \
    typedef T Channel;                                                                             \
    enum { count = channels };                                                                     \
  };
#define __WEFT_TEXELS(name, T)                                                                     \
  __WEFT_TEXEL(name##1, T, 1) __WEFT_TEXEL(name##2, T, 2) __WEFT_TEXEL(name##4, T, 4)
__WEFT_VECTOR_FAMILIES(__WEFT_TEXELS)
#undef __WEFT_TEXELS
#undef __WEFT_TEXEL

template <class T>
inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  typedef typename __weft_texel<T>::Channel Channel;
  const int bits = 8 * sizeof(Channel), count = __weft_texel<T>::count;
  const cudaChannelFormatKind kind = Channel(0.5) > Channel(0)  ? cudaChannelFormatKindFloat
                                     : Channel(-1) < Channel(1) ? cudaChannelFormatKindSigned
                                                                : cudaChannelFormatKindUnsigned;
  return cudaCreateChannelDesc(bits, count > 1 ? bits : 0, count > 2 ? bits : 0,
                               count > 2 ? bits : 0, kind);
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
  return cudaCreateChannelDesc(16, 0, 0, 0, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
  return cudaCreateChannelDesc(16, 16, 0, 0, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
  return cudaCreateChannelDesc(16, 16, 16, 16, cudaChannelFormatKindFloat);
}
}
#endif

#endif
