//===- Stride.h - How a value grows from lane to lane ---------------------===//
#pragma once

#include "weft/Analysis/AxisAnalysis.h"

namespace weft::simt {

/// How much the value usually grows from one lane to the next along `axis`.
std::optional<int64_t> estimateStride(AxisAnalysis &axes, mlir::Value value, Axis axis);

} // namespace weft::simt
