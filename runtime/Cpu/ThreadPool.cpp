//===- ThreadPool.cpp - Running a range of work on all processors ---------===//
#include "Cpu/ThreadPool.h"

#include <algorithm>
#include <chrono>

namespace weft::runtime {
namespace {

/// Long enough to bridge the gap between launches in a loop. Waking a sleeper takes about as long.
constexpr std::chrono::microseconds spinTime(100);

/// A chunk is a part of what is left of a share, so the last ones, which even out uneven work, are
/// short. Long ones keep prefetches and private sums of use.
constexpr uint64_t partsOfRest = 4, shortestChunksPerShare = 32;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Returns the new value.
uint32_t awaitChange(const std::atomic<uint32_t> &word, uint32_t old) {
  auto deadline = std::chrono::steady_clock::time_point::max();
  for (unsigned spins = 1; word.load() == old; ++spins) {
    relax();
    if (spins % 32 != 0)
      continue;
    auto now = std::chrono::steady_clock::now();
    deadline = std::min(deadline, now + spinTime);
    if (now > deadline)
      word.wait(old);
  }
  return word.load();
}

} // namespace

ThreadPool::~ThreadPool() {
  stopping = true;
  ++epoch;
  epoch.notify_all();
  for (std::thread &worker : workers)
    worker.join();
}

void ThreadPool::run(uint64_t count, const void *body, Invoke invoke) {
  if (count == 0)
    return;
  if (count == 1 || size() == 1)
    return invoke(body, 0, count);

  std::lock_guard lock(oneJob);
  for (unsigned index = workers.size() + 1; index < size(); ++index)
    workers.emplace_back([this, index] { serve(index); });

  uint64_t shareSize = count / size(), largerShares = count % size(), begin = 0;
  for (unsigned index = 0; index < size(); ++index) {
    shares[index].next.store(begin, std::memory_order_relaxed);
    shares[index].end = begin += shareSize + (index < largerShares);
  }
  job = {body, invoke, std::max<uint64_t>(1, shareSize / shortestChunksPerShare)};
  gate = open;
  ++epoch;
  epoch.notify_all();

  work(0);
  for (uint32_t inside = gate.fetch_and(~open) & ~open; inside != 0;)
    inside = awaitChange(gate, inside);
}

void ThreadPool::serve(unsigned index) {
  for (uint32_t seen = awaitChange(epoch, 0); !stopping; seen = awaitChange(epoch, seen)) {
    if (!enter())
      continue;
    work(index);
    if (--gate == 0)
      gate.notify_one();
  }
}

bool ThreadPool::enter() {
  uint32_t state = gate.load();
  while (state & open)
    if (gate.compare_exchange_weak(state, state + 1))
      return true;
  return false;
}

void ThreadPool::work(unsigned index) {
  for (unsigned step = 0; step < size(); ++step) {
    Share &share = shares[(index + step) % size()];
    for (uint64_t next = 0; (next = share.next.load(std::memory_order_relaxed)) < share.end;) {
      uint64_t count = std::max(job.shortestChunk, (share.end - next) / partsOfRest);
      uint64_t begin = share.next.fetch_add(count, std::memory_order_relaxed);
      if (begin < share.end)
        job.invoke(job.body, begin, std::min(begin + count, share.end));
    }
  }
}

} // namespace weft::runtime
