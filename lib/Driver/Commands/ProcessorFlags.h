//===- ProcessorFlags.h - The flags that describe a CPU -------------------===//
#pragma once

#include "weft/Target/CPU/Processor.h"

#include "llvm/Support/CommandLine.h"

#include <deque>

namespace weft {

/// Declares `cpu::processorFlags` while it lives.
class ProcessorFlags {
public:
  explicit ProcessorFlags(llvm::cl::SubCommand &command);

  /// Applies those that were given, which is an error unless `isForCpu`.
  llvm::Error apply(cpu::Processor &processor, bool isForCpu) const;

private:
  std::deque<llvm::cl::opt<std::string>> values;
};

} // namespace weft
