//===- Trace.h - Run a block's threads on symbols -------------------------===//
//
// With the block's shape known, the indices and conditions of a tree or a ladder are numbers in
// each thread. So all threads are run in lockstep, as the plain lowering runs them, with terms for
// their data. What cannot be followed becomes a new leaf, so a trace is never wrong, only vague.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Term.h"

#include "weft/Dialect/Simt/Kernel.h"

namespace weft::simt {

struct Trace {
  explicit Trace(unsigned threadCount) : algebra(threadCount) {}

  TermAlgebra algebra;
  /// Valid for the threads that may compute the value, unless it is defined in an unrolled loop.
  llvm::DenseMap<mlir::Value, Terms> terms;
  /// The threads that may run each region, with the same exception.
  llvm::DenseMap<mlir::Region *, ThreadSet> activity;
  /// The loops that were followed trip by trip.
  llvm::DenseSet<mlir::Operation *> unrolled;
  /// The stores whose values each load of shared memory reads. A null one stands for any.
  llvm::DenseMap<mlir::Operation *, llvm::SmallPtrSet<mlir::Operation *, 4>> sources;
};

/// Takes an untiled kernel whose block is known. To follow values through shared memory, no generic
/// pointer may lead into it.
std::unique_ptr<Trace> traceThreads(Kernel kernel, bool followsShared);

/// The result's bits, for an integer op on numbers that is defined for them.
std::optional<uint64_t> evaluate(mlir::Operation *op, uint64_t a, uint64_t b);

} // namespace weft::simt
