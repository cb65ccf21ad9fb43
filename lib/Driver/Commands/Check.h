//===- Check.h - `weft check` ---------------------------------------------===//
#pragma once

#include "weft/Frontend/CudaSource.h"

#include "llvm/ADT/ArrayRef.h"

namespace weft {

/// Prints, for each kernel under `paths`, which back ends can run it, and fails if any cannot.
/// `options` apply to files that have no command in a compilation database.
llvm::Error check(llvm::ArrayRef<std::string> paths, const FrontendOptions &options);

} // namespace weft
