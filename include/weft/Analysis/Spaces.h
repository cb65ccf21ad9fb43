//===- Spaces.h - Where the memory behind a root lives --------------------===//
#pragma once

#include "weft/Dialect/Simt/Kernel.h"

namespace weft::simt {

/// Whether the root is memory that the launch's other blocks see too.
inline bool isGlobalMemory(mlir::Value root) {
  return !isIn(root, Space::Shared) && !isIn(root, Space::Local);
}

/// Whether the root is shared memory that stays on the chip, and not in scratch.
inline bool isNativeShared(Kernel kernel, mlir::Value root) {
  return isIn(root, Space::Shared) && kernel.get(Kernel::Property::NativeShared);
}

} // namespace weft::simt
