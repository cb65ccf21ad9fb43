/*===- texture_indirect_functions.h - Part of cuda_runtime.h --------------===*/
#include "cuda_runtime.h"
