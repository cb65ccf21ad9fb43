//===- NvccConventions.h - Read values that were written for nvcc ---------===//
#pragma once

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace weft {

/// Reads `sm_86`, `compute_90a`, `native` and the like.
llvm::Expected<unsigned> parseComputeCapability(llvm::StringRef architecture);

/// `flag`, which is `-I` or `-isystem`, and `folder`. Builds often name a CUDA toolkit's folder,
/// whose headers must not take the place of Weft's, so such a folder is searched last instead.
std::vector<std::string> includeArguments(llvm::StringRef flag, llvm::StringRef folder);

} // namespace weft
