//===- CpuInterprocess.h - Sharing the CPU's memory with other processes --===//
#pragma once

#include "Core/Device.h"

#include <map>
#include <mutex>

namespace weft::runtime {

class CpuInterprocess : public Interprocess {
public:
  explicit CpuInterprocess(Device &device) : device(device) {}

  cudaIpcMemHandle_t share(std::span<char> memory) override;
  std::span<char> open(const cudaIpcMemHandle_t &handle) override;
  void close(std::span<char> memory) override;
  cudaIpcEventHandle_t share(cudaEvent_t event) override;
  cudaEvent_t open(const cudaIpcEventHandle_t &handle) override;

  /// For memory that is about to be freed, shared or not.
  void withdraw(const void *start);

private:
  Device &device;
  std::mutex mutex;
  /// The file behind each shared allocation.
  std::map<const void *, int> descriptors;
};

} // namespace weft::runtime
