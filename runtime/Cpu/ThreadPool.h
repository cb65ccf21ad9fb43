//===- ThreadPool.h - Running a range of work on all processors -----------===//
//
// Built for jobs of a few microseconds. The calling thread starts work at once, and waits only for
// the workers that arrived in time to help. Each thread begins with its own share of the range, so
// repeated launches find their data in the same cache, and then takes chunks from the others'.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

namespace weft::runtime {

class ThreadPool {
public:
  /// `threads` counts the calling thread. The others start with the first job.
  explicit ThreadPool(unsigned threads) : shares(threads) {}
  ~ThreadPool();

  unsigned size() const { return shares.size(); }

  /// Calls `body(begin, end)`, which must not throw, on chunks that cover [0, count). A chunk may
  /// wait for an earlier one, and if `count` is at most `size()`, for any other.
  template <typename Body>
  void run(uint64_t count, const Body &body) {
    run(count, &body, [](const void *erased, uint64_t begin, uint64_t end) {
      (*static_cast<const Body *>(erased))(begin, end);
    });
  }

private:
  using Invoke = void (*)(const void *body, uint64_t begin, uint64_t end);
  /// Processors fetch cache lines in pairs.
  static constexpr size_t lineBytes = 128;
  static constexpr uint32_t open = 1U << 31;

  struct alignas(lineBytes) Share {
    std::atomic<uint64_t> next = 0;
    uint64_t end = 0;
  };
  struct Job {
    const void *body = nullptr;
    Invoke invoke = nullptr;
    uint64_t shortestChunk = 1;
  };

  void run(uint64_t count, const void *body, Invoke invoke);
  void serve(unsigned index);
  bool enter();
  void work(unsigned index);

  std::vector<Share> shares;
  std::vector<std::thread> workers;
  std::mutex oneJob;
  std::atomic<bool> stopping = false;
  /// Changes when there is a new job.
  alignas(lineBytes) std::atomic<uint32_t> epoch = 0;
  Job job;
  /// `open` while workers may join the job, plus the number that are inside.
  alignas(lineBytes) std::atomic<uint32_t> gate = 0;
};

} // namespace weft::runtime
