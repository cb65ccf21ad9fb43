//===- LaunchShapes.h - The block shapes that a file launches with --------===//
#pragma once

#include "weft/Frontend/BlockShape.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

#include <set>

namespace weft {

/// By mangled name, the shapes of each kernel's `<<<...>>>` launches. Nothing stands for those that
/// are not constant.
using LaunchShapes = llvm::StringMap<std::set<std::optional<BlockShape>>>;

/// `host` comes from `CudaSource::compileHost`, and is optimised in place.
LaunchShapes findAllLaunchShapes(llvm::Module &host);

/// By mangled name, each kernel whose `<<<...>>>` launches all have one constant block shape.
/// Optimises `host` likewise.
llvm::StringMap<BlockShape> findLaunchShapes(llvm::Module &host);

/// The kernels that no live code in `host` launches or takes the address of. Optimises it likewise.
std::vector<std::string> findUnlaunchedKernels(llvm::Module &host);

} // namespace weft
