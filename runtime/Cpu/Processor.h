//===- Processor.h - This machine's processor, described as a CUDA device -===//
#pragma once

#include "driver_types.h"

#include <string>

namespace weft::runtime {

std::string processorName();

/// Differs between processors that need different code.
std::string processorIdentity();

/// Each of the `threads` counts as a multiprocessor.
int processorAttribute(cudaDeviceAttr attribute, unsigned threads);

} // namespace weft::runtime
