//===- FlattenBranches.h - Make deep nests of branches shallow ------------===//
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Dominators.h"

namespace weft::prepare {

class Simplifier;

/// How many branches each reachable block lies within.
llvm::DenseMap<const llvm::BasicBlock *, unsigned>
measureBranchDepths(const llvm::DominatorTree &dominators);

/// Assumes normal control flow, and keeps it.
void flattenBranches(llvm::Function &function, Simplifier &simplifier);

} // namespace weft::prepare
