//===- Jam.h - Run several threads in one work-item -----------------------===//
#pragma once

#include "Tiling.h"

#include "../Variance.h"

namespace weft::opencl {

/// Copies code once for each of a work-item's threads, op by op. What the threads have in common,
/// loads and control flow included, is copied once.
class Jam {
public:
  /// `ids` are the kernel's only global ids, and `threads` the values that they take.
  Jam(Kernel kernel, const Plan &plan, Position ids, ArrayRef<Position> threads);

  void copy(ScalarBuilder &builder, ArrayRef<Operation *> ops);
  IRMapping &getMapping(unsigned thread) { return mappings[thread]; }

private:
  /// The first thread that agrees with `thread` on what varies only along `dims`.
  unsigned getLeader(unsigned thread, Variance::Set dims) const;
  /// The distinct copies of `values`, which stand for `like`.
  SmallVector<Value> expand(ValueRange values, ValueRange like);
  void define(ValueRange originals, ValueRange expanded, ValueRange like);
  SmallVector<Value> copyBlock(ScalarBuilder &builder, Block &block, ValueRange like);
  void copyOp(ScalarBuilder &builder, Operation *op);
  void copyStores(ScalarBuilder &builder, ArrayRef<StoreOp> stores);
  Variance::Set getVariance(Operation *op) const;
  void copyForEachThread(ScalarBuilder &builder, Operation *op);

  Plan plan;
  Position ids;
  IndexAnalysis indices;
  Variance variance;
  Variance::Set merged = 0;
  SmallVector<IRMapping, 0> mappings;
};

} // namespace weft::opencl
