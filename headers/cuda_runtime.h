/*===- cuda_runtime.h - What every CUDA file starts with ------------------===*
 *
 * The runtime API, for C, C++ and CUDA, and in CUDA the device library as well.
 *
 *===----------------------------------------------------------------------===*/
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "driver_functions.h"
#include "library_types.h"
#include "vector_functions.h"

#ifdef __cplusplus
/* Programs include this header inside `extern "C"`. */
extern "C++" {
/* NVIDIA's header includes this, and programs rely on that. */
#include <utility>

#include "weft/runtime_overloads.h"
}
#endif

/* CUB would otherwise build on parts of NVTX that Weft's header lacks. */
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif

#ifdef __CUDA__
#include "weft/device_assert.h"
#include "weft/device_heap.h"
#include "weft/device_printf.h"
#include "weft/launch_hooks.h"

#include "weft/device.h"
#include "weft/surface_access.h"
#include "weft/texture_fetch.h"

#include "cuda_device_runtime_api.h"
#ifdef __WEFT_TEXTURE_REFERENCES /* The file has failed to compile without them. */
#include "weft/texture_references.h"
#endif

/* nvcc brings these in, and programs rely on that. */
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <time.h>

#if defined(__WEFT_RELAX_SPACES) ||                                                                \
    defined(__WEFT_HOST_TWINS) /* The file has failed to compile without this. */
#pragma clang attribute push(__attribute__((weft_relax_spaces)), apply_to = function)
#endif
#endif

#endif
