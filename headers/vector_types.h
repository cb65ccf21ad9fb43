/*===- vector_types.h - char1 to double4, and dim3 ------------------------===*
 *
 * Plain structs with CUDA's sizes and alignments, for C and C++. They have no operators, because
 * programs define their own.
 *
 *===----------------------------------------------------------------------===*/
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#include "weft/qualifiers.h"

/* Calls ROW(name, element type) for each family of vectors. */
#define __WEFT_VECTOR_FAMILIES(ROW)                                                                \
  ROW(char, signed char)                                                                           \
  ROW(uchar, unsigned char)                                                                        \
  ROW(short, short)                                                                                \
  ROW(ushort, unsigned short)                                                                      \
  ROW(int, int)                                                                                    \
  ROW(uint, unsigned int)                                                                          \
  ROW(float, float)                                                                                \
  __WEFT_WIDE_VECTOR_FAMILIES(ROW)

/* The families of 8-byte elements, whose four-element vector comes in two alignments. */
#define __WEFT_WIDE_VECTOR_FAMILIES(ROW)                                                           \
  ROW(long, long)                                                                                  \
  ROW(ulong, unsigned long)                                                                        \
  ROW(longlong, long long)                                                                         \
  ROW(ulonglong, unsigned long long)                                                               \
  ROW(double, double)

/* clang-format off */
#define __WEFT_VECTORS(name, T)                                                                    \
  typedef struct name##1 { T x; } name##1;                                                         \
  typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; } name##2;                             \
  typedef struct name##3 { T x, y, z; } name##3;                                                   \
  typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; } name##4;
__WEFT_VECTOR_FAMILIES(__WEFT_VECTORS)
#undef __WEFT_VECTORS

#define __WEFT_ALIGNED_VECTORS(name, T)                                                            \
  typedef struct __align__(16) name##4_16a { T x, y, z, w; } name##4_16a;                          \
  typedef struct __align__(32) name##4_32a { T x, y, z, w; } name##4_32a;
__WEFT_WIDE_VECTOR_FAMILIES(__WEFT_ALIGNED_VECTORS)
#undef __WEFT_ALIGNED_VECTORS
/* clang-format on */

typedef struct dim3 {
  unsigned int x, y, z;
#ifdef __cplusplus
  __host__ __device__ constexpr dim3(unsigned int width = 1, unsigned int height = 1,
                                     unsigned int depth = 1)
      : x(width), y(height), z(depth) {}
  __host__ __device__ constexpr dim3(uint3 extent) : x(extent.x), y(extent.y), z(extent.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;

#endif
