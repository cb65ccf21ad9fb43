//===- NvccConventions.cpp - Read values that were written for nvcc -------===//
//
// Build files name architectures and folders with NVIDIA's toolkit in mind. These are what the
// names mean to Weft.
//
//===----------------------------------------------------------------------===//

#include "weft/Frontend/NvccConventions.h"

#include "weft/Frontend/CudaSource.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace weft {

Expected<unsigned> parseComputeCapability(StringRef architecture) {
  // Old makefiles name GPUs that nvcc has dropped, for which code takes slow or broken paths.
  constexpr unsigned oldestSupported = 50;
  if (is_contained({"native", "all", "all-major"}, architecture))
    return defaultComputeCapability;
  auto [family, version] = architecture.split('_');
  unsigned capability = 0;
  if (!is_contained({"sm", "compute", "lto"}, family) ||
      version.rtrim("af").getAsInteger(10, capability) || capability > 999)
    return createStringError("unknown GPU architecture '" + architecture + "'");
  return capability < oldestSupported ? defaultComputeCapability : capability;
}

std::vector<std::string> includeArguments(StringRef flag, StringRef folder) {
  bool isToolkit =
      sys::fs::exists(folder + "/cuda_runtime_api.h") && sys::fs::exists(folder + "/host_config.h");
  return {isToolkit ? "-idirafter" : flag.str(), folder.str()};
}

} // namespace weft
