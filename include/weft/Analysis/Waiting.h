//===- Waiting.h - Whether threads may wait for a change in memory --------===//
#pragma once

#include "weft/Dialect/Simt/Kernel.h"

namespace weft::simt {

/// Whether a loop may repeat the access until another thread changes what it reads.
bool mayPoll(Access access);

/// Whether the kernel may wait for the host or for another kernel, and then see what that wrote.
bool mayWaitForOthers(Kernel kernel);

/// Whether it may end only if its blocks run side by side.
bool mayWaitForBlocks(Kernel kernel);

} // namespace weft::simt
