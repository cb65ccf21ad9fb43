//===- Programs.h - The entry points of `weft` and `weftcc` ---------------===//
#pragma once

#include "llvm/ADT/ArrayRef.h"

namespace weft {

/// Each takes `argv`, prints its own errors and returns the exit status.
int runWeft(llvm::ArrayRef<const char *> arguments);
int runWeftcc(llvm::ArrayRef<const char *> arguments);

} // namespace weft
