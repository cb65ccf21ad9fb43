/*===- nvToolsExt.h - The older name of the NVTX header -------------------===*/
#pragma once

#include "nvtx3/nvToolsExt.h"
