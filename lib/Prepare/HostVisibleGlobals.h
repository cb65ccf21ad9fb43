//===- HostVisibleGlobals.h - Globals that the runtime has to know --------===//
#pragma once

#include "weft/Format/ModuleImage.h"

#include "llvm/IR/Module.h"

namespace weft::prepare {

/// Takes Clang's output. Afterwards no function refers to a kernel that it launches.
void lowerHostVisibleGlobals(llvm::Module &module);

/// Tells the runtime if the host uses some of the data segment in place.
void markManagedSegment(const llvm::Module &module, ModuleImage &image);

} // namespace weft::prepare
