/*===- qualifiers.h - CUDA's function and variable qualifiers -------------===*
 *
 * Outside CUDA mode the execution and memory spaces expand to nothing, so a header shared with
 * plain C or C++ still parses. `__noinline__` is a keyword of Clang's CUDA mode, not a macro.
 *
 *===----------------------------------------------------------------------===*/
#pragma once

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#ifdef __WEFT_DEFER_SHARED /* The file has a shared object with a constructor. */
#define __shared__ __attribute__((shared, weft_defer_shared))
#else
#define __shared__ __attribute__((shared))
#endif
#define __constant__ __attribute__((constant))
/* The compiler finds these variables by their section, which even a declaration carries. */
#define __managed__ __attribute__((device, section("weft.managed")))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#else
/* Code that is shared with plain C++ often defines these for itself. */
#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __global__
#define __global__
#endif
#ifndef __shared__
#define __shared__
#endif
#ifndef __constant__
#define __constant__
#endif
#ifndef __managed__
#define __managed__
#endif
#ifndef __launch_bounds__
#define __launch_bounds__(...)
#endif
#endif

#ifndef __forceinline__
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
#define __builtin_align__(bytes) __align__(bytes)

/* Hints that cannot change a result. */
#define __grid_constant__
#define __inline_hint__
#define __maxnreg__(count)
#define __device_builtin__

/* nvcc wraps the lambdas that are passed to kernels in types of its own. Clang has no need to. */
#define __nv_is_extended_device_lambda_closure_type(type) false
#define __nv_is_extended_host_device_lambda_closure_type(type) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(type) false

/* Weft's own functions. `nodebug` gives their code the source line of the user's call, which is
 * where a diagnostic belongs. */
#ifdef __CUDA__
#define __WEFT_INLINE __inline__ __attribute__((always_inline, nodebug))
#elif defined(__cplusplus)
#define __WEFT_INLINE inline
#else
#define __WEFT_INLINE static __inline__
#endif
#define __WEFT_DEVICE __device__ __WEFT_INLINE
#define __WEFT_HOST_DEVICE __host__ __device__ __WEFT_INLINE
