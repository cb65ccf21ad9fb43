//===- texture_fetch.h - Reading textures ---------------------------------===//
//
// Plain CUDA over the description that a texture object points to. It follows the programming
// guide's formulas, with filter weights rounded to 8 bits as the hardware rounds them.
//
//===----------------------------------------------------------------------===//
#pragma once
#pragma clang system_header

#include "../channel_descriptor.h"
#include "texture_state.h"

namespace __weft_texture {

typedef const __weft_texture_state &State;

__WEFT_DEVICE State stateOf(unsigned long long object) {
  return *(const __weft_texture_state *)object;
}

/// One channel, extended to 32 bits. It is cut from a whole word, so its width needs no branch.
__WEFT_DEVICE unsigned loadBits(State texture, size_t elementOffset, int channel) {
  const size_t offset = elementOffset + channel * texture.channelBytes;
  const unsigned spareBits = 32 - 8 * texture.channelBytes;
  const unsigned high = ((const unsigned *)texture.data)[offset / 4] >> offset % 4 * 8 << spareBits;
  return texture.kind == cudaChannelFormatKindSigned ? (unsigned)((int)high >> spareBits)
                                                     : high >> spareBits;
}

template <class Integer>
__WEFT_DEVICE Integer convert(State, unsigned bits) {
  return (Integer)bits;
}

template <>
__WEFT_DEVICE float convert<float>(State texture, unsigned bits) {
  if (texture.channelBytes == 4)
    return __builtin_bit_cast(float, bits);
  if (texture.kind == cudaChannelFormatKindFloat)
    return (float)__builtin_bit_cast(_Float16, (unsigned short)bits);
  const int valueBits = 8 * texture.channelBytes - (texture.kind == cudaChannelFormatKindSigned);
  return __builtin_fmaxf((float)(int)bits / (float)((1 << valueBits) - 1), -1.0f);
}

__WEFT_DEVICE int clampIndex(int index, int size) {
  return index < 0 ? 0 : index < size ? index : size - 1;
}

/// An index along one axis, after its address mode.
struct Index {
  int value;
  bool onBorder;
};

/// How often an axis repeats, or zero.
__WEFT_DEVICE int periodOf(State texture, int axis) {
  const cudaTextureAddressMode mode = texture.addressMode[axis];
  return texture.size[axis] * ((mode == cudaAddressModeWrap) + 2 * (mode == cudaAddressModeMirror));
}

/// On an axis that repeats, `index` must be within one period of the first.
__WEFT_DEVICE Index address(State texture, int axis, int index) {
  const int size = texture.size[axis], period = periodOf(texture, axis);
  const bool hasBorder = texture.addressMode[axis] == cudaAddressModeBorder;
  index += index < 0 ? period : index >= period ? -period : 0;
  const int mirrored = (period > size) & (index >= size) ? period - 1 - index : index;
  return {clampIndex(mirrored, size), bool(hasBorder & ((unsigned)index >= (unsigned)size))};
}

template <class T>
struct Texel {
  typedef typename __weft_texel<T>::Channel Channel;
  static constexpr int count = __weft_texel<T>::count;

  __WEFT_DEVICE T result() const { return __builtin_bit_cast(T, channels); }

  Channel channels[count];
};

template <class T>
__WEFT_DEVICE Texel<T> load(State texture, Index x, Index y, Index z) {
  typedef typename Texel<T>::Channel Channel;
  const size_t offset = z.value * texture.slicePitch + y.value * texture.rowPitch +
                        (size_t)x.value * (texture.channels * texture.channelBytes);
  Texel<T> texel;
#pragma unroll
  for (int channel = 0; channel < Texel<T>::count; ++channel) {
    const Channel value = convert<Channel>(
        texture, loadBits(texture, offset, channel < texture.channels ? channel : 0));
    const bool onBorder = x.onBorder | y.onBorder | z.onBorder;
    texel.channels[channel] = onBorder                     ? (Channel)texture.borderColor[channel]
                              : channel < texture.channels ? value
                                                           : Channel();
  }
  return texel;
}

/// The two texels around a coordinate, and the weight of the second. With point sampling, the first
/// is the nearest.
struct Span {
  Index ends[2];
  float weight;
};

__WEFT_DEVICE Span locate(State texture, int axis, float coordinate, bool gathers = false) {
  if (texture.normalizedCoordinates)
    coordinate *= (float)texture.size[axis];
  if (texture.linearFilter || gathers)
    coordinate -= 0.5f;
  // Up to here a float's quotient is off by less than one. Integer division would be far slower.
  const float limit = 1 << 23;
  coordinate = __builtin_fminf(__builtin_fmaxf(coordinate, -limit), limit);
  const float below = __builtin_floorf(coordinate);
  const int period = periodOf(texture, axis);
  const int index = (int)below - period * (int)__builtin_floorf(below / __builtin_fmaxf(period, 1));
  return {{address(texture, axis, index), address(texture, axis, index + 1)},
          __builtin_rintf((coordinate - below) * 256) / 256};
}

__WEFT_DEVICE Span fixedAt(int index) { return {{{index, false}, {index, false}}, 0}; }

/// Filters along the first `axes` axes. Only floating-point results can be filtered.
template <class T, int axes>
__WEFT_DEVICE T sample(State texture, Span x, Span y, Span z) {
  if (!__is_same(typename Texel<T>::Channel, float) || !texture.linearFilter)
    return load<T>(texture, x.ends[0], y.ends[0], z.ends[0]).result();
  Texel<T> sum = {};
#pragma unroll
  for (int corner = 0; corner < 1 << axes; ++corner) {
    const int i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
    const float weight = (i ? x.weight : 1 - x.weight) * (j ? y.weight : 1 - y.weight) *
                         (k ? z.weight : 1 - z.weight);
    const Texel<T> texel = load<T>(texture, x.ends[i], y.ends[j], z.ends[k]);
#pragma unroll
    for (int channel = 0; channel < Texel<T>::count; ++channel)
      sum.channels[channel] += weight * texel.channels[channel];
  }
  return sum.result();
}

/// A direction, as a face of a cube and a place on it from 0 to 1.
struct CubePoint {
  int face;
  float s, t;
};

__WEFT_DEVICE CubePoint projectOnCube(float x, float y, float z) {
  const float alongX = __builtin_fabsf(x), alongY = __builtin_fabsf(y), alongZ = __builtin_fabsf(z);
  const auto onFace = [](int face, float s, float t, float major) {
    return CubePoint{face, (s / major + 1) / 2, (t / major + 1) / 2};
  };
  if (alongZ >= alongX && alongZ >= alongY)
    return onFace(4 + (z < 0), z < 0 ? -x : x, -y, alongZ);
  if (alongY >= alongX)
    return onFace(2 + (y < 0), x, y < 0 ? -z : z, alongY);
  return onFace(x < 0, x < 0 ? z : -z, -y, alongX);
}

} // namespace __weft_texture

template <class T>
__WEFT_DEVICE T tex1Dfetch(cudaTextureObject_t object, int index) {
  using namespace __weft_texture;
  State texture = stateOf(object);
  if ((unsigned)index >= (unsigned)texture.size[0])
    return T();
  return load<T>(texture, {index, false}, {}, {}).result();
}

template <class T>
__WEFT_DEVICE T tex1DLayered(cudaTextureObject_t object, float x, int layer) {
  using namespace __weft_texture;
  State texture = stateOf(object);
  return sample<T, 1>(texture, locate(texture, 0, x), fixedAt(0),
                      fixedAt(clampIndex(layer, texture.size[2])));
}

template <class T>
__WEFT_DEVICE T tex2DLayered(cudaTextureObject_t object, float x, float y, int layer) {
  using namespace __weft_texture;
  State texture = stateOf(object);
  return sample<T, 2>(texture, locate(texture, 0, x), locate(texture, 1, y),
                      fixedAt(clampIndex(layer, texture.size[2])));
}

template <class T>
__WEFT_DEVICE T tex3D(cudaTextureObject_t object, float x, float y, float z) {
  using namespace __weft_texture;
  State texture = stateOf(object);
  return sample<T, 3>(texture, locate(texture, 0, x), locate(texture, 1, y), locate(texture, 2, z));
}

template <class T>
__WEFT_DEVICE T tex1D(cudaTextureObject_t object, float x) {
  return tex1DLayered<T>(object, x, 0);
}

template <class T>
__WEFT_DEVICE T tex2D(cudaTextureObject_t object, float x, float y) {
  return tex2DLayered<T>(object, x, y, 0);
}

template <class T>
__WEFT_DEVICE T texCubemapLayered(cudaTextureObject_t object, float x, float y, float z,
                                  int layer) {
  using namespace __weft_texture;
  State texture = stateOf(object);
  const CubePoint point = projectOnCube(x, y, z);
  const float scale = texture.normalizedCoordinates ? 1 : texture.size[0];
  return tex2DLayered<T>(object, point.s * scale, point.t * scale,
                         6 * clampIndex(layer, texture.size[2] / 6) + point.face);
}

template <class T>
__WEFT_DEVICE T texCubemap(cudaTextureObject_t object, float x, float y, float z) {
  return texCubemapLayered<T>(object, x, y, z, 0);
}

/// One channel of each of the four texels that linear filtering would blend.
template <class T>
__WEFT_DEVICE T tex2Dgather(cudaTextureObject_t object, float x, float y, int channel = 0) {
  using namespace __weft_texture;
  State texture = stateOf(object);
  const Span across = locate(texture, 0, x, true), down = locate(texture, 1, y, true);
  const auto at = [&](int i, int j) {
    return load<T>(texture, across.ends[i], down.ends[j], {}).channels[channel];
  };
  return {at(0, 1), at(1, 1), at(1, 0), at(0, 0)};
}

// Each read has a second form, which takes its type from a pointer to the result.
#define __WEFT_READ_THROUGH_POINTER(name)                                                          \
  template <class T, class... Arguments>                                                           \
  __WEFT_DEVICE void name(T *result, unsigned long long object, Arguments... arguments) {          \
    *result = name<T>(object, arguments...);                                                       \
  }
__WEFT_READ_THROUGH_POINTER(tex1Dfetch)
__WEFT_READ_THROUGH_POINTER(tex1D)
__WEFT_READ_THROUGH_POINTER(tex2D)
__WEFT_READ_THROUGH_POINTER(tex3D)
__WEFT_READ_THROUGH_POINTER(tex1DLayered)
__WEFT_READ_THROUGH_POINTER(tex2DLayered)
__WEFT_READ_THROUGH_POINTER(texCubemap)
__WEFT_READ_THROUGH_POINTER(texCubemapLayered)
__WEFT_READ_THROUGH_POINTER(tex2Dgather)
