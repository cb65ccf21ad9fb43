//===- SideBySide.cpp - Run more blocks at once than there are threads ----===//
//
// Most such blocks only wait for a lock, which is slow if its holder has to share a processor. So
// those that have not started get threads of their own only once none has ended for a while.
//
//===----------------------------------------------------------------------===//
#include "Cpu/SideBySide.h"

#include <chrono>
#include <future>

namespace weft::runtime {

void runSideBySide(ThreadPool &pool, uint64_t count, const std::function<void(uint64_t)> &body) {
  constexpr std::chrono::milliseconds patience(100);
  std::atomic<uint64_t> next = 0;
  auto work = [&] {
    for (uint64_t number = 0; (number = next++) < count;)
      body(number);
  };

  std::promise<void> ended;
  std::jthread watcher([&, end = ended.get_future()] {
    for (uint64_t seen = 0; end.wait_for(patience) == std::future_status::timeout; seen = next)
      if (seen == next) {
        std::vector<std::jthread> helpers;
        for (uint64_t number = seen; number < count; ++number)
          helpers.emplace_back(work);
        return;
      }
  });
  pool.run(pool.size(), [&](uint64_t, uint64_t) { work(); });
  ended.set_value();
}

} // namespace weft::runtime
