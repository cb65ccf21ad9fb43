//===- Runtime.h - Commands that the runtime library carries out ----------===//
#pragma once

#include "llvm/Support/Error.h"

namespace weft {

/// `weft devices`: prints the devices of each back end, or why it cannot start.
llvm::Error listDevices();

/// `weft cache`: removes what it is asked to from the kernel cache, and prints what is left.
llvm::Error manageCache(bool clearsCode, bool clearsTuning);

} // namespace weft
