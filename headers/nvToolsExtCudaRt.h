/*===- nvToolsExtCudaRt.h - The older name of this NVTX header ------------===*/
#pragma once

#include "nvtx3/nvToolsExtCudaRt.h"
