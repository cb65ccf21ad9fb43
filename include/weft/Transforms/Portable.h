//===- Portable.h - Kernels that are lowered for the portable profile -----===//
#pragma once

#include "weft/Dialect/Simt/Kernel.h"

namespace weft::simt {

/// On a kernel whose Triton IR is to stay within what NPU and linalg back ends accept.
constexpr llvm::StringLiteral portableAttr = "simt.portable";

inline bool isPortable(Kernel kernel) { return kernel.getFunction()->hasAttr(portableAttr); }

/// Chooses and applies the tile of such a kernel, if it has no matrix product.
void tileForPortable(Kernel kernel);

} // namespace weft::simt
