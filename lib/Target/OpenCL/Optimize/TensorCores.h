//===- TensorCores.h - Products of 16-bit factors on NVIDIA's GPUs --------===//
#pragma once

#include "Plan.h"

namespace weft::opencl {

/// Eight warps, two down and four across, each with 64 rows and 32 columns of the result.
constexpr Plan tensorPlan = {.kind = Plan::Kind::Product,
                             .group = {16, 16, 1},
                             .merge = {8, 8, 1},
                             .depth = 32,
                             .usesTensorCores = true};

/// The row (`dim` 1) or the column in the tile of a work-item's thread number `copy`.
Value getTensorOffset(ScalarBuilder &builder, Value rank, unsigned dim, uint32_t copy);

/// Adds one chunk's products to a work-item's sums. `read(dim, offset, trip)` gives the four words
/// that hold a factor's eight values from `trip` on.
SmallVector<Value> multiplyOnTensorCores(ScalarBuilder &builder, Value rank, Type factorType,
                                         SmallVector<Value> sums,
                                         function_ref<ValueRange(unsigned, Value, Value)> read);

} // namespace weft::opencl
