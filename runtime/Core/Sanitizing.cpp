//===- Sanitizing.cpp - Whether the process checks its kernels ------------===//
#include "Core/Sanitizing.h"

#include "Core/Context.h"
#include "weft/launch_hooks.h"

namespace weft::runtime {

static std::atomic<bool> sanitizing = false;

bool isSanitizing() { return sanitizing; }

} // namespace weft::runtime

void __cudaEnableSanitizer() {
  using namespace weft::runtime;
  if (!sanitizing.exchange(true) && !Context::started().empty())
    report("warning: code built with --sanitize was loaded after the first CUDA call, so it is "
           "checked only if the back end is 'cpu', and less closely");
}
