/*===- launch_hooks.h - The calls that Clang generates in host code -------===*
 *
 * Clang registers and launches kernels through fixed symbols, which NVIDIA's runtime exports too,
 * and it ignores assembler labels on them. So each CUDA file defines those symbols for itself, as
 * local functions that forward to Weft's. Neither runtime can then receive the other's calls.
 *
 *===----------------------------------------------------------------------===*/
#pragma once

#include "../cuda_runtime_api.h"

__WEFT_FUNCTION(void **, __cudaAddModule, const void *wrapper);
__WEFT_FUNCTION(void, __cudaRemoveModule, void **module);
__WEFT_FUNCTION(void, __cudaAddKernel, void **module, const void *stub, const char *name);
__WEFT_FUNCTION(void, __cudaAddVariable, void **module, const void *shadow, const char *name);
/* Where host code finds a `__managed__` variable. `known` starts as null, and keeps the answer. */
__WEFT_FUNCTION(void *, __cudaManagedAddress, const void *shadow, void **known);
__WEFT_FUNCTION(unsigned, __cudaPushCallConfiguration, dim3 grid, dim3 block,
                size_t sharedBytes = 0, void *stream = 0);
__WEFT_FUNCTION(void, __cudaTakeCallConfiguration, dim3 *grid, dim3 *block, size_t *sharedBytes,
                cudaStream_t *stream);
__WEFT_FUNCTION(void, __cudaEnableSanitizer, void);

#if defined(__CUDA__) && !defined(__CUDA_ARCH__)
#define __WEFT_HOOK(Result, name, ...)                                                             \
  static Result __weft_hook_##name(__VA_ARGS__) __asm__(#name) __attribute__((used));              \
  static Result __weft_hook_##name(__VA_ARGS__)

__WEFT_HOOK(void **, __cudaRegisterFatBinary, void *wrapper) { return __cudaAddModule(wrapper); }
__WEFT_HOOK(void, __cudaRegisterFatBinaryEnd, void **) {}
__WEFT_HOOK(void, __cudaUnregisterFatBinary, void **module) { __cudaRemoveModule(module); }
__WEFT_HOOK(int, __cudaRegisterFunction, void **module, const void *stub, char *, const char *name,
            int, void *, void *, void *, void *, int *) {
  __cudaAddKernel(module, stub, name);
  return 0;
}
__WEFT_HOOK(void, __cudaRegisterVar, void **module, const void *shadow, char *, const char *name,
            int, size_t, int, int) {
  __cudaAddVariable(module, shadow, name);
}
__WEFT_HOOK(void, __cudaRegisterTexture, void **module, const void *reference, char *,
            const char *name, int, int, int) {
  __cudaAddVariable(module, reference, name);
}
__WEFT_HOOK(int, __cudaPopCallConfiguration, dim3 *grid, dim3 *block, size_t *sharedBytes,
            cudaStream_t *stream) {
  __cudaTakeCallConfiguration(grid, block, sharedBytes, stream);
  return 0;
}
__WEFT_HOOK(cudaError_t, cudaLaunchKernel, const void *kernel, dim3 grid, dim3 block,
            void **arguments, size_t sharedBytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
}
#undef __WEFT_HOOK

#ifdef __WEFT_SANITIZE__
/* Before the program's own constructors, which may start the back end. */
__attribute__((constructor(101))) static void __weft_enable_sanitizer() { __cudaEnableSanitizer(); }
#endif
#endif
