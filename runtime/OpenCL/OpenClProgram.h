//===- OpenClProgram.h - One variant of a kernel, on an OpenCL device -----===//
//
// A variant is first built for the device's usual target. A launch may need another: one without
// images, if an input cannot be viewed as one, or one that takes buffers, or more of them. Those
// are compiled when they are first needed.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "OpenCL/Executable.h"

namespace weft::runtime::opencl {

class OpenClProgram : public Program {
public:
  OpenClProgram(Session &session, const CompiledKernel &kernel);

  void launch(const Launch &launch, void *globals) override;

private:
  Session &session;
  const std::function<CompiledKernel(const std::string &)> retarget;
  /// By their windows, and whether they may use images. The session's lock guards them.
  std::map<std::pair<uint32_t, bool>, std::unique_ptr<Executable>> executables;
};

} // namespace weft::runtime::opencl
