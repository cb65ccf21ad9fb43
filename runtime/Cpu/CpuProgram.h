//===- CpuProgram.h - A kernel that runs on the thread pool ---------------===//
#pragma once

#include "Core/Device.h"
#include "Cpu/ThreadPool.h"
#include "weft/Format/CpuKernel.h"

namespace weft::runtime {

/// What the kernels of one CPU device share.
struct CpuEngine {
  CpuEngine(unsigned threads, bool checking) : pool(threads), checking(checking) {}

  ThreadPool pool;
  /// Kernels have a GPU's manifest, and there is one thread.
  const bool checking;
  /// As on a GPU, a fault stops later kernels and is reported by the next wait.
  std::atomic<cudaError_t> fault = cudaSuccess;
};

class CpuProgram : public Program {
public:
  CpuProgram(const Manifest &manifest, CpuKernelEntry entry, uint64_t workspaceBytes,
             CpuEngine &engine);

  /// Returns when the kernel has finished.
  void launch(const Launch &launch, void *globals) override;

private:
  struct Run;

  void runPrograms(const Run &run, uint64_t begin, uint64_t end);
  /// Runs programs on this thread for as long as the launch looks tiny. Returns how many.
  uint64_t runWhileTiny(const Run &run, uint64_t count);

  CpuKernelEntry entry;
  uint64_t workspaceBytes;
  bool waitsForBlocks;
  CpuEngine &engine;
  /// As measured in the latest launch.
  std::atomic<float> nanosecondsPerProgram;
};

} // namespace weft::runtime
