//===- Ordering.h - Which of a block's accesses happen before which -------===//
//
// Vector clocks over one counter, which advances whenever threads synchronise. It never goes back,
// so nothing has to be cleared between blocks: all that came before is older than the last barrier.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace weft::runtime {

class Ordering {
public:
  /// Signed, since SSE2 compares only those.
  using Time = int32_t;

  void resize(unsigned blockThreads);

  Time now() const { return time; }
  /// Whether what thread `earlier` did at `when` happens before what `later` does now.
  bool precedes(unsigned earlier, Time when, unsigned later) const {
    return earlier == later || when <= lastBarrier || when <= known[later * threads + earlier];
  }

  void blockBarrier() { lastBarrier = time++; }
  /// Among the threads `firstThread + lane`.
  void warpBarrier(unsigned firstThread, uint32_t lanes);
  /// Any volatile or atomic access may be half of a hand-over. Programs leave out the fences that
  /// CUDA asks for and get away with it, so each releases, and may acquire.
  void strongAccess(unsigned thread, const char *address, bool acquires);

private:
  std::span<Time> row(unsigned index) { return {&known[index * threads], threads}; }

  unsigned threads = 0;
  Time time = 1, lastBarrier = 0;
  /// A row says up to when its owner has heard from each thread. The threads' rows come first, then
  /// one for a warp that is meeting, then those that addresses are hashed to.
  std::vector<Time> known;
};

} // namespace weft::runtime
