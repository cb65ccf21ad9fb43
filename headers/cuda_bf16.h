/*===- cuda_bf16.h - __nv_bfloat16 and __nv_bfloat162 ----------------------===*/
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#include "cuda_fp16.h"

typedef struct __align__(2) {
  unsigned short x;
} __nv_bfloat16_raw;

typedef struct __align__(4) {
  unsigned short x, y;
} __nv_bfloat162_raw;

#ifdef __cplusplus
extern "C++" {
#include "weft/narrow_format.h"

#define __WEFT_ONE __nv_bfloat16
#define __WEFT_TWO __nv_bfloat162
#define __WEFT_ONE_RAW __nv_bfloat16_raw
#define __WEFT_TWO_RAW __nv_bfloat162_raw
#define __WEFT_FORMAT __weft::Bfloat16Format
#define __WEFT_NATIVE __bf16
#define __WEFT_NAME(before, after) before##bfloat16##after
#ifdef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __WEFT_IMPLICIT 0
#else
#define __WEFT_IMPLICIT 1
#endif
#ifdef __CUDA_NO_BFLOAT16_OPERATORS__
#define __WEFT_ONE_OPERATORS 0
#else
#define __WEFT_ONE_OPERATORS 1
#endif
#ifdef __CUDA_NO_BFLOAT162_OPERATORS__
#define __WEFT_TWO_OPERATORS 0
#else
#define __WEFT_TWO_OPERATORS 1
#endif

#include "weft/narrow_types.inc"

#include "weft/narrow_operations.inc"

__WEFT_HOST_DEVICE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 a) { return {a, a}; }
}

#ifndef CUDA_NO_BFLOAT16
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7F80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7FFF)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7F7F)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3F80)
#endif

#endif
