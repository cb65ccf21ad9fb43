//===- SourceFlags.h - The flags that say how to read a CUDA file ---------===//
#pragma once

#include "weft/Frontend/CudaSource.h"

#include "llvm/Support/CommandLine.h"

namespace weft {

class SourceFlags {
public:
  explicit SourceFlags(llvm::cl::SubCommand &command);
  llvm::Expected<FrontendOptions> read() const;

private:
  llvm::cl::list<std::string> includeFolders, macros;
  llvm::cl::opt<std::string> standard, architecture;
  llvm::cl::opt<bool> fastMath;
};

} // namespace weft
