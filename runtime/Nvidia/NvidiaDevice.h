//===- NvidiaDevice.h - NVIDIA's GPUs, for the Triton and SASS back ends --===//
#pragma once

#include "Core/Device.h"

namespace weft::runtime {

/// One device for each GPU. Fails, saying what is missing, if there is none.
Devices openNvidiaDevices(CompileTarget::Product product = CompileTarget::Product::GpuBinary);

} // namespace weft::runtime
