//===- OpenClDevice.h - The OpenCL back end -------------------------------===//
#pragma once

#include "Core/Device.h"

namespace weft::runtime {

/// The one device that `WEFT_DEVICE` picks. Fails, saying what is missing, if there is none.
Devices openOpenClDevices();

} // namespace weft::runtime
