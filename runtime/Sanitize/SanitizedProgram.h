//===- SanitizedProgram.h - A kernel that was built with --sanitize -------===//
#pragma once

#include "Cpu/CpuProgram.h"
#include "Sanitize/Findings.h"

namespace weft::runtime {

class SanitizedProgram : public Program {
public:
  SanitizedProgram(const Manifest &manifest, const SanitizedKernel &tables, CpuEngine &engine);

  /// Returns when the kernel has finished.
  void launch(const Launch &launch, void *globals) override;

private:
  const WatchedKernel kernel;
  CpuEngine &engine;
};

} // namespace weft::runtime
