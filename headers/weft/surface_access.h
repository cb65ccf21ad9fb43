//===- surface_access.h - Reading and writing surfaces --------------------===//
#pragma once
#pragma clang system_header

#include "texture_fetch.h"

namespace __weft_texture {

/// Null if the access is outside the surface and is to be ignored.
template <class T>
__WEFT_DEVICE T *surfaceElement(State surface, int xBytes, int y, int z,
                                cudaSurfaceBoundaryMode mode) {
  const int width = surface.size[0] * surface.channels * surface.channelBytes / (int)sizeof(T);
  const int x = xBytes < 0 ? -1 : xBytes / (int)sizeof(T);
  const int column = clampIndex(x, width), row = clampIndex(y, surface.size[1]),
            slice = clampIndex(z, surface.size[2]);
  const bool inside = column == x && row == y && slice == z;
  if (!inside && mode == cudaBoundaryModeTrap)
    __builtin_trap();
  T *element = (T *)(surface.data + slice * surface.slicePitch + row * surface.rowPitch) + column;
  return inside || mode == cudaBoundaryModeClamp ? element : nullptr;
}

} // namespace __weft_texture

template <class T>
__WEFT_DEVICE T surf3Dread(cudaSurfaceObject_t object, int xBytes, int y, int z,
                           cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
  const T *element =
      __weft_texture::surfaceElement<T>(__weft_texture::stateOf(object), xBytes, y, z, mode);
  return element ? *element : T();
}

template <class T>
__WEFT_DEVICE T surf2Dread(cudaSurfaceObject_t object, int xBytes, int y,
                           cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
  return surf3Dread<T>(object, xBytes, y, 0, mode);
}

template <class T>
__WEFT_DEVICE T surf1Dread(cudaSurfaceObject_t object, int xBytes,
                           cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
  return surf3Dread<T>(object, xBytes, 0, 0, mode);
}

template <class T>
__WEFT_DEVICE void surf3Dwrite(T value, cudaSurfaceObject_t object, int xBytes, int y, int z,
                               cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
  if (T *element =
          __weft_texture::surfaceElement<T>(__weft_texture::stateOf(object), xBytes, y, z, mode))
    *element = value;
}

template <class T>
__WEFT_DEVICE void surf2Dwrite(T value, cudaSurfaceObject_t object, int xBytes, int y,
                               cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
  surf3Dwrite(value, object, xBytes, y, 0, mode);
}

template <class T>
__WEFT_DEVICE void surf1Dwrite(T value, cudaSurfaceObject_t object, int xBytes,
                               cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
  surf3Dwrite(value, object, xBytes, 0, 0, mode);
}

template <class T>
__WEFT_DEVICE T surf1DLayeredread(cudaSurfaceObject_t object, int xBytes, int layer,
                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
  return surf3Dread<T>(object, xBytes, 0, layer, mode);
}

template <class T>
__WEFT_DEVICE void surf1DLayeredwrite(T value, cudaSurfaceObject_t object, int xBytes, int layer,
                                      cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
  surf3Dwrite(value, object, xBytes, 0, layer, mode);
}

template <class T>
__WEFT_DEVICE T surf2DLayeredread(cudaSurfaceObject_t object, int xBytes, int y, int layer,
                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
  return surf3Dread<T>(object, xBytes, y, layer, mode);
}

template <class T>
__WEFT_DEVICE void surf2DLayeredwrite(T value, cudaSurfaceObject_t object, int xBytes, int y,
                                      int layer,
                                      cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {
  surf3Dwrite(value, object, xBytes, y, layer, mode);
}

__WEFT_READ_THROUGH_POINTER(surf1Dread)
__WEFT_READ_THROUGH_POINTER(surf2Dread)
__WEFT_READ_THROUGH_POINTER(surf3Dread)
__WEFT_READ_THROUGH_POINTER(surf1DLayeredread)
__WEFT_READ_THROUGH_POINTER(surf2DLayeredread)
