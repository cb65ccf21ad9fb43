//===- GpuFunction.h - A cubin's kernel, loaded by NVIDIA's driver --------===//
#pragma once

#include "Core/Device.h"
#include "Nvidia/Driver.h"

#include <span>

namespace weft::runtime {

/// It stays loaded until the process ends.
struct GpuFunction {
  GpuFunction(const CompiledKernel &kernel, const std::string &entry, Device &device);

  /// A kernel has to ask before it uses more than 48 KiB.
  void allowAllSharedMemory() const;
  /// On the stream of `request`, and cooperatively if that is. Each word holds one argument.
  void launch(const Launch &request, dim3 grid, dim3 block, uint32_t sharedBytes,
              std::span<uint64_t> words) const;

  DriverFunction handle;
  uint32_t staticSharedBytes;
  /// The most dynamic shared memory that a launch can have.
  uint32_t maxSharedBytes;
};

} // namespace weft::runtime
