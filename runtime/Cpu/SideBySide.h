//===- SideBySide.h - Run more blocks at once than there are threads ------===//
#pragma once

#include "Cpu/ThreadPool.h"

#include <functional>

namespace weft::runtime {

/// Calls `body` on each number below `count`. Any of the calls may wait for any other.
void runSideBySide(ThreadPool &pool, uint64_t count, const std::function<void(uint64_t)> &body);

} // namespace weft::runtime
