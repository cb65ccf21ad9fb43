/*===- surface_types.h - Part of cuda_runtime.h ---------------------------===*/
#include "cuda_runtime.h"
