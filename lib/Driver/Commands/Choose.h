//===- Choose.h - `weft choose` -------------------------------------------===//
#pragma once

#include "ProcessorFlags.h"

namespace weft {

/// Declares the flags while it lives. Call `run` once the command line has been parsed.
class ChooseCommand {
public:
  explicit ChooseCommand(llvm::cl::SubCommand &command);
  llvm::Error run() const;

private:
  llvm::Expected<cpu::Processor> readProcessor() const;

  llvm::cl::opt<std::string> input, output, target;
  llvm::cl::opt<unsigned> threads;
  llvm::cl::opt<bool> explain;
  ProcessorFlags board;
};

} // namespace weft
