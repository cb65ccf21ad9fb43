//===- CpuDevice.h - The CPU back end -------------------------------------===//
#pragma once

#include "Core/Device.h"

namespace weft::runtime {

/// All of this machine's processors are one device.
Devices openCpuDevices();

} // namespace weft::runtime
