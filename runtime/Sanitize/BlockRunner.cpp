//===- BlockRunner.cpp - Running a block's threads in turn ----------------===//
#include "Sanitize/BlockRunner.h"

#include "Cpu/Faults.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <pthread.h>
#include <utility>

namespace weft::runtime {
namespace {

using Kind = SanitizedSite::Kind;

constexpr size_t pageBytes = 4096;
/// A warp may be waiting for another, and a lane for one that is later in the source.
constexpr unsigned stepsPerTurn = 64, lapsPerTurn = 16;

thread_local BlockRunner *running = nullptr;

/// The set bits of a mask, for a range-based loop.
struct Lanes {
  uint32_t mask;

  Lanes begin() const { return *this; }
  static Lanes end() { return {0}; }
  unsigned operator*() const { return std::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const Lanes &) const = default;

  template <typename Test>
  uint32_t where(Test test) const {
    uint32_t found = 0;
    for (unsigned lane : *this)
      found |= uint32_t{test(lane)} << lane;
    return found;
  }
};

size_t sharedBytes(const WatchedKernel &kernel, const Launch &launch) {
  return kernel.staticSharedBytes ? kernel.staticSharedBytes + launch.sharedBytes + pageBytes : 0;
}

size_t frameStride(const WatchedKernel &kernel) { return roundUp(kernel.frameBytes, 256); }

std::array<uint32_t, 3> indexIn(const std::array<uint32_t, 3> &extent, uint64_t number) {
  return {static_cast<uint32_t>(number % extent[0]),
          static_cast<uint32_t>(number / extent[0] % extent[1]),
          static_cast<uint32_t>(number / extent[0] / extent[1])};
}

uint64_t nanoseconds() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

/// It is never freed in the main thread, whose static destructors may launch kernels.
SharedShadow::Memory &shadowMemory() {
  static const pthread_key_t key = [] {
    pthread_key_t created = 0;
    pthread_key_create(&created,
                       [](void *memory) { delete static_cast<SharedShadow::Memory *>(memory); });
    return created;
  }();
  if (!pthread_getspecific(key))
    pthread_setspecific(key, new SharedShadow::Memory);
  return *static_cast<SharedShadow::Memory *>(pthread_getspecific(key));
}

} // namespace

size_t BlockRunner::memoryBytes(const WatchedKernel &kernel, const Launch &launch) {
  return sharedBytes(kernel, launch) + frameStride(kernel) * launch.blockThreads() + 2 * pageBytes;
}

BlockRunner::BlockRunner(const WatchedKernel &kernel, const Launch &launch,
                         const uint64_t *arguments, void *globals, char *memory)
    : kernel(kernel), shared(memory + -reinterpret_cast<uintptr_t>(memory) % pageBytes,
                             sharedBytes(kernel, launch)),
      frames(shared.data() + roundUp(shared.size(), pageBytes),
             frameStride(kernel) * launch.blockThreads()),
      threads(launch.blockThreads()), warps(divideUp(threads.size(), 32)),
      bounds(kernel, shared, frames, launch.arrays),
      shadow(kernel, threads, shared, bounds, shadowMemory()) {
  for (unsigned number = 0; number < threads.size(); ++number) {
    SanitizedThread &thread = threads[number];
    thread.blockDim = axes(launch.block);
    thread.gridDim = axes(launch.grid);
    thread.threadIdx = indexIn(thread.blockDim, number);
    thread.lane = number % 32;
    thread.dynamicSharedBytes = launch.sharedBytes;
    thread.arguments = arguments;
    thread.globals = static_cast<char *>(globals);
    thread.shared = shared.data();
    thread.frame = frames.data() + number * frameStride(kernel);
    thread.check = check;
    thread.nanoseconds = nanoseconds;
  }
}

void BlockRunner::check(SanitizedThread *thread, uint32_t site, const char *address,
                        uint64_t bytes) {
  BlockRunner &runner = *running;
  runner.shadow.settle();
  if (bytes == 0)
    return;
  runner.bounds.check(*thread, site, address, bytes);
  if (runner.kernel.log->isStopped)
    abandonKernel();
  runner.shadow.access(thread - runner.threads.data(), site, address, bytes);
}

bool BlockRunner::run(uint64_t block) {
  running = this;
  const std::array<uint32_t, 3> blockIdx = indexIn(threads[0].gridDim, block);
  for (SanitizedThread &thread : threads) {
    thread.blockIdx = blockIdx;
    thread.position = SanitizedThread::start;
    thread.hasReturned = 0;
  }
  for (unsigned first = 0; first < threads.size(); first += 32)
    warps[first / 32] = {first, ~0U >> (32 - std::min<size_t>(32, threads.size() - first))};

  shadow.beginBlock();
  const bool hasEnded = runCatchingFaults([&] { runThreads(); });
  shadow.blockBarrier();
  return hasEnded;
}

void BlockRunner::runThreads() {
  for (bool isRunning = true; isRunning;) {
    isRunning = false;
    for (Warp &warp : warps)
      isRunning |= advance(warp);
    isRunning =
        completeTileBarriers() || isRunning ||
        std::ranges::any_of(warps, [&](Warp &warp) { return abandonWarpOperation(warp); }) ||
        completeBarrier();
  }
}

bool BlockRunner::advance(Warp &warp) {
  if (!warp.ready && !warp.paused)
    return false;
  for (unsigned step = 0; step < stepsPerTurn && (warp.ready || warp.paused); ++step) {
    // Lanes that do nothing but warp operations may be waiting for a paused one.
    if (!warp.ready || (warp.paused && step == stepsPerTurn - 1))
      releaseEarliest(warp);
    for (unsigned lane : Lanes{std::exchange(warp.ready, 0)})
      resume(warp, lane);
    completeWarpOperations(warp);
  }
  return true;
}

void BlockRunner::resume(Warp &warp, unsigned lane) {
  SanitizedThread &thread = at(warp, lane);
  const uint32_t before = thread.position, bit = 1U << lane;
  kernel.resume(&thread);
  shadow.settle();
  if (thread.position == SanitizedThread::end) {
    warp.reachedEnd |= thread.hasReturned ? 0 : bit;
    return;
  }
  warp.laps[lane] += before != SanitizedThread::start && thread.position <= before;
  const SanitizedSite &site = kernel.sites[thread.position];
  if (site.kind == Kind::BlockBarrier || site.kind == Kind::TileBarrier)
    warp.atBarrier |= bit;
  else if (site.isStrong || thread.members == 0)
    warp.paused |= bit;
  else
    warp.atWarpOperation |= bit;
}

void BlockRunner::completeWarpOperations(Warp &warp) {
  for (uint32_t rest = warp.atWarpOperation; rest;) {
    const SanitizedThread &first = at(warp, *Lanes{rest});
    uint32_t alike = Lanes{rest}.where([&](unsigned lane) {
      const SanitizedThread &other = at(warp, lane);
      return other.members == first.members &&
             kernel.sites[other.position].kind == kernel.sites[first.position].kind;
    });
    rest &= ~alike;
    if (!(first.members & warp.live() & ~alike))
      exchange(warp, alike);
  }
}

void BlockRunner::releaseEarliest(Warp &warp) {
  auto turnOf = [&](unsigned lane) {
    return std::pair(warp.laps[lane] / lapsPerTurn, at(warp, lane).position);
  };
  auto earliest = turnOf(*Lanes{warp.paused});
  for (unsigned lane : Lanes{warp.paused})
    earliest = std::min(earliest, turnOf(lane));
  uint32_t lanes = Lanes{warp.paused}.where(
      [&](unsigned lane) { return at(warp, lane).position == earliest.second; });
  warp.paused &= ~lanes;
  if (kernel.sites[earliest.second].isStrong)
    warp.ready |= lanes;
  else
    exchange(warp, lanes);
}

void BlockRunner::exchange(Warp &warp, uint32_t lanes) {
  const bool isShuffle = kernel.sites[at(warp, *Lanes{lanes}).position].kind == Kind::Shuffle;
  const uint32_t votes =
      Lanes{lanes}.where([&](unsigned lane) { return at(warp, lane).value != 0; });
  for (unsigned lane : Lanes{lanes}) {
    SanitizedThread &thread = at(warp, lane);
    unsigned source = thread.sourceLane % 32;
    thread.result = !isShuffle ? votes : lanes >> source & 1 ? at(warp, source).value : 0;
  }
  // CUDA promises this only of `__syncwarp`, but lanes that have met have made their accesses.
  shadow.warpBarrier(warp.firstThread, lanes);
  warp.atWarpOperation &= ~lanes;
  warp.ready |= lanes;
}

bool BlockRunner::abandonWarpOperation(Warp &warp) {
  if (!warp.atWarpOperation)
    return false;
  const SanitizedThread &first = at(warp, *Lanes{warp.atWarpOperation});
  uint32_t present = Lanes{warp.atWarpOperation}.where(
      [&](unsigned lane) { return at(warp, lane).position == first.position; });
  uint32_t absent = first.members & warp.live() & ~present;
  // With nobody absent, the lanes disagree about the mask, which a GPU lets pass.
  if (absent &&
      Finding::isNew(Finding::Kind::MissingLane, kernel, first.position, first.position)) {
    const SanitizedThread &other = at(warp, *Lanes{absent});
    Finding(kernel, first.position,
            "divergent warp operation: its mask names a lane that is absent", first)
        .noteAt(other.position, describeThread(other) + " is waiting here instead")
        .report();
  }
  exchange(warp, present);
  return true;
}

void BlockRunner::checkBarrier(const SanitizedThread &first) {
  for (const Warp &warp : warps) {
    uint32_t elsewhere = Lanes{warp.atBarrier}.where(
        [&](unsigned lane) { return at(warp, lane).position != first.position; });
    if (!elsewhere && !warp.reachedEnd)
      continue;
    if (!Finding::isNew(Finding::Kind::DivergentBarrier, kernel, first.position, first.position))
      return;
    Finding finding(kernel, first.position, "divergent barrier: not all of the block reaches it",
                    first);
    const SanitizedThread &other = at(warp, *Lanes{elsewhere ? elsewhere : warp.reachedEnd});
    if (elsewhere)
      finding.noteAt(other.position, describeThread(other) + " is waiting here instead");
    else
      finding.note(describeThread(other) + " has passed it by, and reached the kernel's end");
    return finding.report();
  }
}

bool BlockRunner::completeTileBarriers() {
  bool found = false;
  for (Warp &first : warps) {
    if (!first.atBarrier)
      continue;
    const uint32_t size = at(first, *Lanes{first.atBarrier}).value;
    auto hasArrived = [&](Warp &warp) {
      return warp.live() == Lanes{warp.atBarrier}.where([&](unsigned lane) {
        const SanitizedThread &thread = at(warp, lane);
        return kernel.sites[thread.position].kind == Kind::TileBarrier && thread.value == size;
      });
    };
    if (!hasArrived(first))
      continue;
    std::span<Warp> tile = std::span(warps).subspan((first.firstThread & -size) / 32);
    tile = tile.first(std::min<size_t>(tile.size(), size / 32));
    if (!std::ranges::all_of(tile, hasArrived))
      continue;
    for (Warp &warp : tile)
      warp.ready = std::exchange(warp.atBarrier, 0);
    found = true;
  }
  // This orders more than CUDA does, which can only hide a race.
  if (found)
    shadow.blockBarrier();
  return found;
}

bool BlockRunner::completeBarrier() {
  auto waiting = std::ranges::find_if(warps, &Warp::atBarrier);
  if (waiting == warps.end())
    return false;
  checkBarrier(at(*waiting, *Lanes{waiting->atBarrier}));
  uint32_t count = 0;
  for (const Warp &warp : warps)
    for (unsigned lane : Lanes{warp.atBarrier})
      count += at(warp, lane).value;
  for (Warp &warp : warps) {
    for (unsigned lane : Lanes{warp.atBarrier})
      at(warp, lane).result = count;
    warp = {warp.firstThread, warp.atBarrier};
  }
  shadow.blockBarrier();
  return true;
}

} // namespace weft::runtime
