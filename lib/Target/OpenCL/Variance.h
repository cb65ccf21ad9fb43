//===- Variance.h - Between which work-items each value may differ --------===//
#pragma once

#include "Passes.h"

namespace weft::opencl {

/// Unlike AxisAnalysis, which gives the shapes of predicated tensors, this describes work-items
/// that branch on their own. An answer compares those that compute the value.
class Variance {
public:
  /// A bit for each of CUDA's dimensions, and `inWarp`.
  using Set = unsigned;
  static constexpr Set along(unsigned dim) { return 1U << dim; }
  static constexpr Set inGroup = 7, inWarp = 8, everywhere = inGroup | inWarp;

  explicit Variance(Kernel kernel);

  /// A value that the analysis has not seen varies everywhere.
  Set get(Value value) const { return sets.lookup_or(value, everywhere); }
  bool varies(Value value, Set between) const { return (get(value) & between) != 0; }
  void forget(Value value) { sets.erase(value); }

private:
  void visit(Operation *op);
  Set getOwnVariance(Operation *op);
  Set getPositionVariance(unsigned dim) const;
  bool isSameInWarp(Value dividend, int64_t divisor);
  Set join(ValueRange values) const;
  void widen(ValueRange values, Set more);

  std::optional<Dim3> group;
  IndexAnalysis indices;
  DenseMap<Value, Set> sets;
  bool changed = false;
};

/// The shape of a work-group, if it is known: the tile if there is one, or else the block.
std::optional<Dim3> getWorkGroup(Kernel kernel);

/// Whether work-groups are not the launch's blocks.
bool isRegrouped(Kernel kernel);

/// The dimension along which the op gives a work-item's position in its group or in the grid.
std::optional<unsigned> getPositionDim(Operation *op);

} // namespace weft::opencl
