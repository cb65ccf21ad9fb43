//===- Inlining.h - Which values are written where they are used ----------===//
#pragma once

#include "../Passes.h"

#include "weft/Analysis/SourceNames.h"

namespace weft::opencl {

class Inlining {
public:
  Inlining(Kernel kernel, const SourceNames &names);

  /// Whether the op is no statement, but part of those that use its result.
  bool isInlined(Operation *op) const { return hosts.contains(op); }
  /// Whether nothing reads `value` once `op`, an `if` or a loop, has begun to assign its results.
  bool diesAt(Value value, Operation *op) const;

private:
  void plan(Block &block);
  bool isWorthNaming(Operation *op) const;
  bool isLazy(OpOperand &use) const;
  Operation *getStatement(Operation *op) const { return hosts.lookup_or(op, op); }

  const SourceNames &names;
  /// The statement that each inlined op is part of. Null for one that is repeated at each use.
  DenseMap<Operation *, Operation *> hosts;
  DenseMap<Operation *, unsigned> sizes;
};

} // namespace weft::opencl
