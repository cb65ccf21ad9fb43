/*===- sm_20_atomic_functions.h - Part of cuda_runtime.h -------------------===*/
#include "cuda_runtime.h"
