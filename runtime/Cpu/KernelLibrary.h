//===- KernelLibrary.h - Loading a kernel's shared object -----------------===//
#pragma once

#include "Compile/CompiledKernel.h"
#include "weft/Format/CpuKernel.h"

namespace weft::runtime {

/// As `dlopen`. The library is never unloaded.
void *openKernelLibrary(const CompiledKernel &kernel);

struct CpuCode {
  CpuKernelEntry entry;
  uint64_t workspaceBytes;
};

/// Takes the result of `openKernelLibrary`. Fails, with the loader's reason, if that is null or
/// lacks a symbol.
CpuCode findCpuCode(void *library);

} // namespace weft::runtime
