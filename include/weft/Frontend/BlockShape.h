//===- BlockShape.h - Read and check the shape of a block -----------------===//
#pragma once

#include "llvm/Support/Error.h"

#include <array>

namespace weft {

using BlockShape = std::array<uint32_t, 3>;

/// Why CUDA would refuse to launch `shape`, or nothing if it would not.
std::optional<std::string> findBlockShapeProblem(const BlockShape &shape, uint32_t maxThreads);

/// Reads the value of `--block`.
llvm::Expected<BlockShape> parseBlockShape(llvm::StringRef text);

} // namespace weft
