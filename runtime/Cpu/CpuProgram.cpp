//===- CpuProgram.cpp - A kernel that runs on the thread pool -------------===//
//
// Each thread has one buffer, which holds its workspace, its scratch, its sink and its own copy of
// the arguments that point at those.
//
//===----------------------------------------------------------------------===//
#include "Cpu/CpuProgram.h"
#include "Cpu/SideBySide.h"

#include "Cpu/Faults.h"
#include "Cpu/FloatMode.h"
#include "Cpu/Pages.h"

#include <algorithm>
#include <chrono>

namespace weft::runtime {
namespace {

using Clock = std::chrono::steady_clock;

/// A launch shorter than this is over before other threads could help.
constexpr float tinyNanoseconds = 4000;

/// More than one, so that checking covers a persistent kernel's stride and its use of scratch.
constexpr uint64_t checkedPersistentPrograms = 3;

/// On one multiprocessor. Programs work this out from the device's properties, and count on it.
uint64_t residentBlocksOnGpu(const Launch &launch) {
  return std::min<uint64_t>(2048 / launch.blockThreads(), 32);
}

float nanosecondsSince(Clock::time_point start) {
  return std::chrono::duration<float, std::nano>(Clock::now() - start).count();
}

} // namespace

struct CpuProgram::Run {
  const Launch &launch;
  void *globals;
  std::array<uint32_t, 3> grid;
  uint64_t scratchBytes;
  FaultGroup &cooperating;
};

CpuProgram::CpuProgram(const Manifest &manifest, CpuKernelEntry entry, uint64_t workspaceBytes,
                       CpuEngine &engine)
    : Program(manifest), entry(entry), workspaceBytes(roundUp(workspaceBytes, 256)),
      waitsForBlocks(manifest.waitsForBlocks), engine(engine),
      nanosecondsPerProgram(tinyNanoseconds) {}

void CpuProgram::launch(const Launch &launch, void *globals) {
  ProgramGrid programs = plan.programs(launch.grid);
  const bool mayStall = waitsForBlocks && !engine.checking &&
                        programs.total() > engine.pool.size() &&
                        programs.total() <= engine.pool.size() * residentBlocksOnGpu(launch);
  if (plan.persistent() && mayStall) {
    programs = {{programs.total(), 1, 1}};
  } else if (plan.persistent()) {
    uint64_t resident = engine.checking ? checkedPersistentPrograms : engine.pool.size();
    programs = {{std::min(programs.total(), resident), 1, 1}};
  }
  const uint64_t count = programs.total();
  FaultGroup cooperating;
  Run run = {launch, globals, {}, 0, cooperating};
  std::ranges::copy(programs.counts, run.grid.begin());
  if (plan.uses(Argument::Kind::Scratch))
    run.scratchBytes = plan.scratchStride(launch) * (plan.persistent() ? count : 1);

  if (mayStall)
    return runSideBySide(engine.pool, count,
                         [&](uint64_t program) { runPrograms(run, program, program + 1); });
  if (count == 1 || engine.pool.size() == 1)
    return runPrograms(run, 0, count);
  // Blocks that wait for each other must all run at once.
  const uint64_t done = launch.cooperative || waitsForBlocks ? 0 : runWhileTiny(run, count);
  engine.pool.run(count - done, [&](uint64_t begin, uint64_t end) {
    if (begin != 0)
      return runPrograms(run, done + begin, done + end);
    Clock::time_point start = Clock::now();
    runPrograms(run, done, done + end);
    nanosecondsPerProgram.store(nanosecondsSince(start) / end, std::memory_order_relaxed);
  });
}

uint64_t CpuProgram::runWhileTiny(const Run &run, uint64_t count) {
  if (nanosecondsPerProgram.load(std::memory_order_relaxed) * count > tinyNanoseconds)
    return 0;
  // This launch's arguments may call for far more work than the last one's, so a small part is
  // timed before the rest is committed to one thread.
  uint64_t sample = divideUp(count, 4 * engine.pool.size());
  Clock::time_point start = Clock::now();
  runPrograms(run, 0, sample);
  if (nanosecondsSince(start) > tinyNanoseconds)
    return sample;
  runPrograms(run, sample, count);
  nanosecondsPerProgram.store(nanosecondsSince(start) / count, std::memory_order_relaxed);
  return count;
}

void CpuProgram::runPrograms(const Run &run, uint64_t begin, uint64_t end) {
  if (engine.fault.load() != cudaSuccess)
    return;
  size_t sinkOffset = workspaceBytes + run.scratchBytes;
  size_t argumentsOffset = sinkOffset + (plan.uses(Argument::Kind::Sink) ? sinkBytes : 0);
  char *buffer = threadBuffer(argumentsOffset + plan.argumentCount() * sizeof(uint64_t));
  if (!buffer) {
    engine.fault = cudaErrorMemoryAllocation;
    return;
  }
  auto *arguments = reinterpret_cast<uint64_t *>(buffer + argumentsOffset);
  plan.fillArguments(arguments, run.launch,
                     {run.globals, buffer + workspaceBytes, buffer + sinkOffset});

  const DefaultFloatMode mode;
  auto runKernel = [&] { entry(arguments, run.grid.data(), begin, end, buffer); };
  if (!(run.launch.cooperative ? run.cooperating.run(runKernel) : runCatchingFaults(runKernel)))
    engine.fault = cudaErrorIllegalAddress;
}

} // namespace weft::runtime
