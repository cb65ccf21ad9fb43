/*===- vector_functions.h - make_char1 to make_double4 --------------------===*/
#ifndef __VECTOR_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__

#include "vector_types.h"

#define __WEFT_MAKE(Vector, parameters, ...)                                                       \
  __WEFT_HOST_DEVICE Vector make_##Vector parameters {                                             \
    Vector made = {__VA_ARGS__};                                                                   \
    return made;                                                                                   \
  }

#define __WEFT_MAKE_VECTORS(name, T)                                                               \
  __WEFT_MAKE(name##1, (T x), x)                                                                   \
  __WEFT_MAKE(name##2, (T x, T y), x, y)                                                           \
  __WEFT_MAKE(name##3, (T x, T y, T z), x, y, z)                                                   \
  __WEFT_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)
__WEFT_VECTOR_FAMILIES(__WEFT_MAKE_VECTORS)
#undef __WEFT_MAKE_VECTORS

#define __WEFT_MAKE_ALIGNED_VECTORS(name, T)                                                       \
  __WEFT_MAKE(name##4_16a, (T x, T y, T z, T w), x, y, z, w)                                       \
  __WEFT_MAKE(name##4_32a, (T x, T y, T z, T w), x, y, z, w)
__WEFT_WIDE_VECTOR_FAMILIES(__WEFT_MAKE_ALIGNED_VECTORS)
#undef __WEFT_MAKE_ALIGNED_VECTORS

#undef __WEFT_MAKE

#endif
