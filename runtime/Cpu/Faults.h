//===- Faults.h - Surviving a kernel's bad memory access ------------------===//
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <pthread.h>
#include <vector>

namespace weft::runtime {

/// Calls `run(argument)`, and returns false if it was abandoned at a bad access. It must own
/// nothing that needs cleaning up. A fault anywhere else goes to the program's own handler.
bool runCatchingFaults(void (*run)(const void *), const void *argument);

template <typename Body>
bool runCatchingFaults(const Body &body) {
  return runCatchingFaults([](const void *erased) { (*static_cast<const Body *>(erased))(); },
                           &body);
}

/// From inside `run`: abandons it, as a bad access would.
[[noreturn]] void abandonKernel();

/// Threads whose kernels may wait for each other. Once one is abandoned, the rest would wait for
/// ever, so they are abandoned too.
class FaultGroup {
public:
  /// Like `runCatchingFaults`.
  bool run(const std::function<void()> &body);
  bool hasFailed() const { return failed; }

private:
  std::mutex mutex;
  std::vector<pthread_t> members;
  std::atomic<bool> failed = false;
};

} // namespace weft::runtime
