//===- ExpandWarpProducts.h - Multiply a warp's matrices with shuffles ----===//
#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace weft {

/// Replaces the calls of `__weft_mma` in a prepared kernel, which stays in that form. A back end
/// that has a matrix product `keepsFloats`.
void expandWarpProducts(llvm::Function &kernel, bool keepsFloats);

} // namespace weft
