//===- ChildLaunches.h - Kernels that kernels launch ----------------------===//
#pragma once

#include "Core/Kernel.h"

namespace weft::runtime {

/// Runs a valid launch. If the kernel's module can launch from the device, also runs all that it
/// queues, and returns when that has ended.
void launchWithChildren(Kernel &kernel, const Launch &launch);

} // namespace weft::runtime
