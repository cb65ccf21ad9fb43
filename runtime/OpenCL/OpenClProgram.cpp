//===- OpenClProgram.cpp - One variant of a kernel, on an OpenCL device ---===//
#include "OpenCL/OpenClProgram.h"

#include "Core/Context.h"

namespace weft::runtime::opencl {
namespace {

std::pair<uint32_t, bool> keyOf(const OpenClTarget &target) {
  return {target.windows, target.hasImages};
}

} // namespace

OpenClProgram::OpenClProgram(Session &session, const CompiledKernel &kernel)
    : Program(kernel.manifest), session(session), retarget(kernel.retarget) {
  const OpenClTarget &usual = session.hardware.target;
  executables[keyOf(usual)] = std::make_unique<Executable>(session, kernel, usual);
}

void OpenClProgram::launch(const Launch &launch, void *globals) {
  OpenClTarget target = session.hardware.target;
  std::unique_lock lock(session.mutex);
  for (;;) {
    auto found = executables.find(keyOf(target));
    if (found == executables.end()) {
      std::unique_ptr<Executable> built;
      lock.unlock();
      Context::selected().compileFor(launch.stream, [&] {
        built = std::make_unique<Executable>(session, retarget(target.str()), target);
      });
      lock.lock();
      found = executables.try_emplace(keyOf(target), std::move(built)).first;
    }
    std::optional<OpenClTarget> needed = found->second->prepare(launch, globals);
    if (!needed)
      return found->second->enqueue(launch);
    target = *needed;
  }
}

} // namespace weft::runtime::opencl
