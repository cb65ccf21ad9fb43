//===- SassProgram.h - A kernel that Weft has compiled to a cubin itself --===//
#pragma once

#include "Nvidia/GpuFunction.h"

namespace weft::runtime {

/// It keeps CUDA's grid and blocks, and needs no scratch.
class SassProgram : public Program {
public:
  SassProgram(const CompiledKernel &kernel, Device &device);

  void launch(const Launch &launch, void *globals) override;

private:
  const GpuFunction function;
};

} // namespace weft::runtime
