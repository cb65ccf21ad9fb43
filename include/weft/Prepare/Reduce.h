//===- Reduce.h - Steps of preparation, for a back end that goes on with LLVM IR -===//
#pragma once

#include "llvm/IR/Instructions.h"

namespace weft {

/// Brings a prepared kernel that LLVM's passes have worked on back to the types and the intrinsics
/// that `PreparedKernel` promises.
void reduceToScalars(llvm::Function &kernel);

/// Replaces `update` by a loop around a compare-and-swap of the word that holds it.
void expandToSwapLoop(llvm::AtomicRMWInst &update);

} // namespace weft
