//===- Stride.h - How an address changes along an axis or a loop ----------===//
#pragma once

#include "mlir/IR/Value.h"

#include <optional>

namespace weft::cpu {

/// How much every element of an integer, or of a pointer in bytes, grows whenever a loop's `index`
/// grows by one. It is exact, unless an integer of 32 bits or more wraps.
std::optional<int64_t> findTripStride(mlir::Value value, mlir::BlockArgument index);

/// The usual growth from one element to the next, as of `i % 36` or `min(i, n)`. It may guide a
/// choice but proves nothing. There is none if it is irregular or known only at run time.
std::optional<int64_t> estimateStride(mlir::Value tensor, unsigned axis);

/// What to expect of neighbours along a tensor's last axis.
struct Trend {
  std::optional<int64_t> stride;
  /// A division breaks the stride now and then.
  bool hasRows = false;
};
Trend estimateTrend(mlir::Value tensor);

} // namespace weft::cpu
