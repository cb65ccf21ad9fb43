//===- SanitizedProgram.cpp - A kernel that was built with --sanitize -----===//
#include "Sanitize/SanitizedProgram.h"

#include "Compile/Compiler.h"
#include "Core/Error.h"
#include "Core/Guest.h"
#include "Cpu/FloatMode.h"
#include "Cpu/Pages.h"
#include "Sanitize/BlockRunner.h"

namespace weft::runtime {

SanitizedProgram::SanitizedProgram(const Manifest &manifest, const SanitizedKernel &tables,
                                   CpuEngine &engine)
    : Program(manifest), kernel{tables, demangle(manifest.kernel), &FindingLog::ofProcess()},
      engine(engine) {}

void SanitizedProgram::launch(const Launch &launch, void *globals) {
  std::vector<uint64_t> arguments(plan.argumentCount());
  plan.fillArguments(arguments.data(), launch, {globals});
  FindingLog ownLog;
  WatchedKernel watched = kernel;
  if (guest().survivesFindings)
    watched.log = &ownLog;
  engine.pool.run(plan.programs(launch.grid).total(), [&](uint64_t begin, uint64_t end) {
    char *memory = threadBuffer(BlockRunner::memoryBytes(kernel, launch));
    if (!memory) {
      engine.fault = cudaErrorMemoryAllocation;
      return;
    }
    const DefaultFloatMode mode;
    BlockRunner runner(watched, launch, arguments.data(), globals, memory);
    for (uint64_t block = begin; block < end && !watched.log->isStopped; ++block)
      if (!runner.run(block))
        engine.fault = cudaErrorIllegalAddress;
  });
  if (ownLog.errors != 0) {
    writeMessages(ownLog.text);
    engine.fault = cudaErrorAssert;
  }
}

} // namespace weft::runtime
