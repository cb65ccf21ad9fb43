//===- Cost.h - Rough sizes and running times of `simt` code --------------===//
#pragma once

#include "weft/Dialect/Simt/SimtDialect.h"

namespace weft::simt {

/// About how many machine instructions one lane's copy of the code has.
uint64_t estimateSize(mlir::Region &region);

/// About how many instructions one lane executes, or `limit` if that is less. A loop of unknown
/// length reaches any limit.
uint64_t estimateWork(mlir::Region &region, uint64_t limit);

} // namespace weft::simt
