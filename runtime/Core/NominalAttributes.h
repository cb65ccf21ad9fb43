//===- NominalAttributes.h - What a device that is not CUDA's reports -----===//
#pragma once

#include "driver_types.h"

namespace weft::runtime {

/// The value for a processor that shares the host's memory. Fails if there is no such attribute.
int nominalAttribute(cudaDeviceAttr attribute);

} // namespace weft::runtime
