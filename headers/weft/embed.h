/*===- embed.h - The runtime as the guest of an interpreter ---------------===*
 *
 * The Python package and the PyTorch extensions that it builds call these. They are private, and
 * change with the package. Unlike a CUDA program, an interpreter owns the memory, uses the CPU and
 * GPUs side by side, wants each failure as text, and goes on after one.
 *
 *===----------------------------------------------------------------------===*/
#pragma once

#include "../cuda_runtime_api.h"

/* The text of a failure lasts until the thread's next failure. */
struct __weft_outcome {
  cudaError_t code;
  const char *message;
};

struct __weft_extent {
  const char *start;
  size_t bytes;
  /* Its parameter's name, and the pointer's place among the launch's parameters. */
  const char *name = nullptr;
  void *place = nullptr;
  bool isConst = false;
};

struct __weft_guest_launch {
  /* A GPU's ordinal, or `cudaCpuDeviceId`. */
  int device;
  dim3 grid, block;
  void **parameters;
  size_t sharedBytes;
  cudaStream_t stream;
  bool cooperative;
  /* Whether to return only once the kernel has ended. */
  bool waits;
  /* Whether the kernel has the sanitizer's checks. */
  bool isSanitized;
  /* The arrays behind the pointer arguments. Each pointer reaches only its own. */
  const __weft_extent *arrays;
  size_t arrayCount;
};

/* Names the Python that runs Triton if WEFT_PYTHON does not. Call it before any other. */
__WEFT_FUNCTION(void, __cudaGuestStart, const char *python);
/* The kernel cache, which only this user can write to. */
__WEFT_FUNCTION(__weft_outcome, __cudaGuestCacheFolder, const char **folder);

/* Keeps a copy of the image, with variables of its own, for as long as the process lives. */
__WEFT_FUNCTION(__weft_outcome, __cudaGuestAddModule, const char *image, size_t bytes,
                void **module);
/* Returns what stands for the kernel's host stub. */
__WEFT_FUNCTION(const void *, __cudaGuestAddKernel, void *module, const char *name);
__WEFT_FUNCTION(__weft_outcome, __cudaGuestFindVariable, void *module, const char *name, int device,
                void **address);
/* Also delivers what the kernel prints or asserts, for which it waits if there can be any. */
__WEFT_FUNCTION(__weft_outcome, __cudaGuestLaunch, const void *kernel,
                const __weft_guest_launch *launch);

/* Makes the CUDA API work on the host's own memory, or else on whichever GPU the host has
 * made current in the driver. */
__WEFT_FUNCTION(__weft_outcome, __cudaGuestUseCpu, void);
__WEFT_FUNCTION(__weft_outcome, __cudaGuestUseGpus, void);
/* Calls `launch(state)`, which launches on `stream` through the CUDA API, and delivers reports. The
 * outcome has a message only for a failure after which a CUDA program could not go on. */
__WEFT_FUNCTION(__weft_outcome, __cudaGuestSupervise, cudaError_t (*launch)(void *), void *state,
                cudaStream_t stream);
