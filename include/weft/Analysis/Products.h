//===- Products.h - What all back ends ask of a matrix product ------------===//
#pragma once

#include "weft/Dialect/Simt/SimtDialect.h"

namespace weft::simt {

/// Whether the loop only reads, and may be long enough to repay staging its factors.
bool mayBeProduct(mlir::scf::ForOp loop);

/// Swaps two factors if need be, so that `getAxes` gives `axes` for them. False if it cannot.
bool orientFactors(llvm::MutableArrayRef<mlir::Value> factors,
                   llvm::function_ref<unsigned(mlir::Value)> getAxes, std::array<unsigned, 2> axes);

/// Two `float` factors as they were before they were widened, if that was from one type.
std::optional<std::array<mlir::Value, 2>> getNarrowFactors(llvm::ArrayRef<mlir::Value> factors);

} // namespace weft::simt
