//===- Devices.h - `weft devices` -----------------------------------------===//
#pragma once

#include "llvm/Support/Error.h"

namespace weft {

/// Prints the devices of each back end, or why it cannot start.
llvm::Error listDevices();

} // namespace weft
