//===- PortableAccess.h - Loads and stores in the portable profile --------===//
#pragma once

#include "TileBuilder.h"

#include "weft/Analysis/AxisAnalysis.h"

namespace weft::simt {

/// What the conversion of one access needs from that of its kernel.
struct AccessContext {
  Kernel kernel;
  AxisAnalysis &axes;
  TileBuilder &builder;
  llvm::function_ref<TileValue(mlir::Value)> lookup;
  /// The form as a tensor of this type, in units of this many bytes.
  llvm::function_ref<TileValue(const LinearForm &, mlir::Type, int64_t)> buildSum;
};

/// Converts a load or store of one element at a multiple of its size from the scalar `root`, which
/// points to numbers of that size. Returns what a load gives, in the shape of the access.
mlir::Value convertPortableAccess(const AccessContext &context, Access access, mlir::Value root);

} // namespace weft::simt
