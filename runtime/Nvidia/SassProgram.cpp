//===- SassProgram.cpp - A kernel that Weft has compiled to a cubin itself -===//
#include "Nvidia/SassProgram.h"

#include <alloca.h>

namespace weft::runtime {

SassProgram::SassProgram(const CompiledKernel &kernel, Device &device)
    : Program(kernel.manifest), function(kernel, kernel.manifest.entry, device) {
  // The runtime has checked each launch against what the program asked for.
  function.allowAllSharedMemory();
}

void SassProgram::launch(const Launch &launch, void *globals) {
  require(launch.sharedBytes <= function.maxSharedBytes, cudaErrorLaunchOutOfResources);
  const size_t count = plan.argumentCount();
  auto *words = static_cast<uint64_t *>(alloca(count * sizeof(uint64_t)));
  plan.fillArguments(words, launch, {.globals = globals});
  function.launch(launch, launch.grid, launch.block, launch.sharedBytes, {words, count});
}

} // namespace weft::runtime
