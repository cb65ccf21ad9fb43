//===- Eviction.h - Keeping the cache within its limit --------------------===//
//
// A file's modification time is that of its last use. Tuning records cost their user a long run and
// are tiny, so they are never evicted, and do not count.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Compile/Cache.h"

namespace weft::runtime {

/// Notes that the cache is about to grow by at most `bytes`. If it may then be over its limit,
/// first removes what has been unused for longest.
void makeRoom(const Cache &cache, uint64_t bytes);

} // namespace weft::runtime
