//===- Slices.h - Compute a value again, for another thread or trip -------===//
#pragma once

#include "../Passes.h"

namespace weft::opencl {

class Slicer {
public:
  /// A slice stops at the values that `isGiven` accepts. With `aliases` it may also divide, branch
  /// and read memory that never changes; without, it is safe to run anywhere.
  Slicer(std::function<bool(Value)> isGiven, const AliasAnalysis *aliases)
      : isGiven(std::move(isGiven)), aliases(aliases) {}

  bool canRecompute(Value value) const;
  /// `mapping` replaces given values, and gains the copies.
  Value recompute(ScalarBuilder &builder, Value value, IRMapping &mapping) const;

private:
  bool collectSlice(Value value, const IRMapping &known, SetVector<Operation *> &slice,
                    unsigned depth) const;

  std::function<bool(Value)> isGiven;
  const AliasAnalysis *aliases;
};

} // namespace weft::opencl
