//===- Precompiled.h - Kernels that were compiled with the program --------===//
#pragma once

#include "Compile/CompiledKernel.h"
#include "weft/Format/Precompiled.h"

namespace weft::runtime {

/// Ends the process with a message unless this processor can run `kernels`.
void requireProcessorFor(const PrecompiledKernels &kernels);

/// Whether `requireProcessorFor` has been called, so that the program needs the CPU back end.
bool hasPrecompiledKernels();

/// The best variant of `kernel` for the launches of which `facts` hold.
CompiledKernel findPrecompiled(const PrecompiledKernels &kernels, const CompileTarget &target,
                               const std::string &kernel, const Assumptions &facts);

} // namespace weft::runtime
