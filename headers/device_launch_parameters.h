/*===- device_launch_parameters.h - Part of cuda_runtime.h -----------------===*/
#include "cuda_runtime.h"
