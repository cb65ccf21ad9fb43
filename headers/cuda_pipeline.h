//===- cuda_pipeline.h - Asynchronous copies to shared memory -------------===//
#include "cuda_pipeline_primitives.h"
