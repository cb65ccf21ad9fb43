//===- Guest.h - What changes when an interpreter hosts the runtime -------===//
//
// weft/embed.h sets these. A CUDA program leaves them alone.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Core/Immortal.h"

#include <atomic>
#include <string>

namespace weft::runtime {

class Context;

struct Guest {
  /// A check's findings fail their launch, and never end the process.
  std::atomic<bool> survivesFindings = false;
  /// The default for `WEFT_PYTHON`.
  std::string python = "python3";
  /// The CUDA API is given the host's own arrays, whose device PyTorch numbers -1.
  std::atomic<bool> usesHostMemory = false;
  /// Replaces `cudaSetDevice`'s choice, since the host has its own notion of the current GPU.
  std::atomic<int (*)()> currentGpu = nullptr;
  /// The device for the host's own arrays, once it has started.
  std::atomic<Context *> hostContext = nullptr;
};

inline Guest &guest() { return immortal<Guest>(); }

} // namespace weft::runtime
