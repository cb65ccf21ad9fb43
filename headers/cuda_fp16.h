/*===- cuda_fp16.h - __half and __half2 ------------------------------------===*/
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#include "vector_functions.h"

typedef struct __align__(2) {
  unsigned short x;
} __half_raw;

typedef struct __align__(4) {
  unsigned short x, y;
} __half2_raw;

#ifdef __cplusplus
extern "C++" {
#include "weft/narrow_format.h"

#define __WEFT_ONE __half
#define __WEFT_TWO __half2
#define __WEFT_ONE_RAW __half_raw
#define __WEFT_TWO_RAW __half2_raw
#define __WEFT_FORMAT __weft::HalfFormat
#define __WEFT_NATIVE _Float16
#define __WEFT_NAME(before, after) before##half##after
#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define __WEFT_IMPLICIT 0
#else
#define __WEFT_IMPLICIT 1
#endif
#ifdef __CUDA_NO_HALF_OPERATORS__
#define __WEFT_ONE_OPERATORS 0
#else
#define __WEFT_ONE_OPERATORS 1
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define __WEFT_TWO_OPERATORS 0
#else
#define __WEFT_TWO_OPERATORS 1
#endif

#include "weft/narrow_types.inc"

#include "weft/narrow_operations.inc"

__WEFT_HOST_DEVICE __half2 __half2half2(__half a) { return {a, a}; }
}

typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
typedef __half __nv_half, nv_half;
typedef __half2 __nv_half2, nv_half2;
#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif

#define CUDART_INF_FP16 __ushort_as_half(0x7C00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7FFF)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7BFF)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3C00)
#endif

#endif
