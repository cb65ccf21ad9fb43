//===- Processor.h - This machine's processor, described as a CUDA device -===//
#pragma once

#include "driver_types.h"

#include <optional>
#include <string>

namespace weft::runtime {

std::string processorName();

/// Differs between processors that need different code.
std::string processorIdentity();

/// Nothing if there is no such attribute. Each of the `threads` counts as a multiprocessor.
std::optional<int> processorAttribute(cudaDeviceAttr attribute, unsigned threads);

} // namespace weft::runtime
