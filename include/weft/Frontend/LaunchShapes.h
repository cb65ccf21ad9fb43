//===- LaunchShapes.h - The block shapes that a file launches with --------===//
#pragma once

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

#include <array>

namespace weft {

using BlockShape = std::array<uint32_t, 3>;

/// By mangled name, each kernel whose `<<<...>>>` launches all have one constant block shape.
/// `host` comes from `CudaSource::compileHost`, and is optimised in place.
llvm::StringMap<BlockShape> findLaunchShapes(llvm::Module &host);

/// The kernels that no live code in `host` launches or takes the address of. Optimises it likewise.
std::vector<std::string> findUnlaunchedKernels(llvm::Module &host);

} // namespace weft
