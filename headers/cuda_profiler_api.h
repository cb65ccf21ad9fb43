/*===- cuda_profiler_api.h - Marking the part of a run to profile ---------===*/
#ifndef __CUDA_PROFILER_API_H__
#define __CUDA_PROFILER_API_H__

#include "cuda_runtime_api.h"

__WEFT_API(cudaProfilerStart, void);
__WEFT_API(cudaProfilerStop, void);

#endif
