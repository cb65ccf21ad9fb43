//===- Interprocess.h - Sharing a device's memory and events with other processes ===//
#pragma once

#include "driver_types.h"

#include <span>

namespace weft::runtime {

class Interprocess {
public:
  virtual ~Interprocess() = default;

  /// `memory` is all that `Device::allocate` returned.
  virtual cudaIpcMemHandle_t share(std::span<char> memory) = 0;
  virtual std::span<char> open(const cudaIpcMemHandle_t &handle) = 0;
  virtual void close(std::span<char> memory) = 0;

  virtual cudaIpcEventHandle_t share(cudaEvent_t event) = 0;
  virtual cudaEvent_t open(const cudaIpcEventHandle_t &handle) = 0;
};

} // namespace weft::runtime
