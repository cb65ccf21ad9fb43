//===- UnobservedUpdates.h - Atomics that matter only once a kernel ends --===//
#pragma once

#include "weft/Analysis/IndexAnalysis.h"

namespace weft::simt {

/// The roots of global memory that the kernel only updates, atomically and in one way, as it does a
/// histogram. There are none if threads may signal to each other or to the host.
llvm::DenseSet<mlir::Value> findUnobservedRoots(Kernel kernel, IndexAnalysis &indices);

} // namespace weft::simt
