/*===- nvToolsExtCudaRt.h - Names for a profiler to show ------------------===*/
#pragma once

#include "../driver_types.h"
#include "nvToolsExt.h"

static __inline__ void nvtxNameCudaDeviceA(__WEFT_UNUSED int device,
                                           __WEFT_UNUSED const char *name) {}
static __inline__ void nvtxNameCudaStreamA(__WEFT_UNUSED cudaStream_t stream,
                                           __WEFT_UNUSED const char *name) {}
static __inline__ void nvtxNameCudaEventA(__WEFT_UNUSED cudaEvent_t event,
                                          __WEFT_UNUSED const char *name) {}
