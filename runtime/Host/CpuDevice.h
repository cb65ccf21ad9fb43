//===- CpuDevice.h - The CPU back end -------------------------------------===//
#pragma once

#include "Core/Device.h"

namespace weft::runtime {

/// All of this machine's processors are one device.
Devices openCpuDevices();
/// One device with all the threads.
std::unique_ptr<Device> openWholeCpu();

} // namespace weft::runtime
