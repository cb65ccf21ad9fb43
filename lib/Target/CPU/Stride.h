//===- Stride.h - How an address changes along an axis or a loop ----------===//
#pragma once

#include "mlir/IR/Value.h"

#include <optional>

namespace weft::cpu {

/// Estimates of how much an integer, or a pointer in bytes, grows from one element to the next, or
/// when `index` grows by one. They ignore wrapping, so they may guide a choice but prove nothing.
/// There is none if the growth is irregular or known only at run time. Along an axis it is the
/// usual growth, as of `i % 36` or `min(i, n)`. With an index it is the same in every trip.
std::optional<int64_t> estimateStride(mlir::Value tensor, unsigned axis);
std::optional<int64_t> estimateStride(mlir::Value value, mlir::BlockArgument index);

/// What to expect of neighbours along a tensor's last axis.
struct Trend {
  std::optional<int64_t> stride;
  /// A division breaks the stride now and then.
  bool hasRows = false;
  /// They depend on data that differs between lanes.
  bool isLoaded = false;
};
Trend estimateTrend(mlir::Value tensor);

/// The kernel's argument from which `pointers` are computed, or null.
mlir::Value findRoot(mlir::Value pointers);

} // namespace weft::cpu
