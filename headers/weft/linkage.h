/*===- linkage.h - How the host API is named in object files --------------===*
 *
 * Every function's symbol has the prefix `weft_`, so NVIDIA's libraries can be in the same process.
 *
 *===----------------------------------------------------------------------===*/
#pragma once

#ifdef __cplusplus
#define __WEFT_EXTERN_C extern "C"
#define __WEFT_DEFAULT(value) = value
#else
#define __WEFT_EXTERN_C extern
#define __WEFT_DEFAULT(value)
#endif

/* Declares `Result name(parameters...)`. */
#define __WEFT_FUNCTION(Result, name, ...)                                                         \
  __WEFT_EXTERN_C __attribute__((visibility("default"))) Result name(__VA_ARGS__) __asm__(         \
      "weft_" #name)
