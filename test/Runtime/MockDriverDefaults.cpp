//===- MockDriverDefaults.cpp - The calls that the mock driver lacks ------===//
#include "Nvidia/Driver.h"

namespace weft::runtime::mock {

#define WEFT_DRIVER_FUNCTION(name, suffix, ...)                                                    \
  [[gnu::weak]] cudaError_t name(__VA_ARGS__) __asm__(#name suffix);                               \
  cudaError_t name(__VA_ARGS__) { return cudaErrorNotSupported; }
#include "Nvidia/DriverFunctions.def"

} // namespace weft::runtime::mock
