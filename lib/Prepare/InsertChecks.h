//===- InsertChecks.h - Mark the accesses that the source makes -----------===//
#pragma once

#include "weft/Prepare/Checks.h"

namespace weft::prepare {

/// Assumes that calls are inlined, and that nothing else has changed Clang's control flow.
void insertChecks(llvm::Function &kernel);
/// Returns whether a check was erased, after which SROA may promote more.
bool eraseNeedlessChecks(llvm::Function &kernel);

} // namespace weft::prepare
