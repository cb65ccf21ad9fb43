//===- KernelLibrary.h - Loading a kernel's shared object -----------------===//
#pragma once

#include "Compile/CompiledKernel.h"

namespace weft::runtime {

/// As `dlopen`. The library is never unloaded.
void *openKernelLibrary(const CompiledKernel &kernel);

} // namespace weft::runtime
