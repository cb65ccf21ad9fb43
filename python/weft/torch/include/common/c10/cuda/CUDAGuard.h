//===- CUDAGuard.h - Guards for the current device and stream -------------===//
//
// These are PyTorch's guards for any device, which also take a CPU tensor's.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/StreamGuard.h>
#include <c10/cuda/CUDAStream.h>
// PyTorch's own header brings this in, and others rely on that.
#include <c10/cuda/CUDACachingAllocator.h>

namespace c10::cuda {
inline namespace from_weft {

inline Device deviceAt(DeviceIndex index) { return getDefaultCUDAStream(index).device(); }

struct CUDAGuard : DeviceGuard {
  explicit CUDAGuard(Device device) : DeviceGuard(device) {}
  explicit CUDAGuard(DeviceIndex index) : DeviceGuard(deviceAt(index)) {}

  void set_device(Device device) { reset_device(device); }
  void set_index(DeviceIndex index) { reset_device(deviceAt(index)); }
};

struct OptionalCUDAGuard : OptionalDeviceGuard {
  OptionalCUDAGuard() = default;
  explicit OptionalCUDAGuard(std::optional<Device> device) : OptionalDeviceGuard(device) {}
  explicit OptionalCUDAGuard(std::optional<DeviceIndex> index)
      : OptionalDeviceGuard(index ? std::optional(deviceAt(*index)) : std::nullopt) {}

  void set_device(Device device) { reset_device(device); }
  void set_index(DeviceIndex index) { reset_device(deviceAt(index)); }
};

struct CUDAStreamGuard : StreamGuard {
  explicit CUDAStreamGuard(Stream stream) : StreamGuard(stream) {}

  CUDAStream original_stream() const { return CUDAStream(StreamGuard::original_stream()); }
  CUDAStream current_stream() const { return CUDAStream(StreamGuard::current_stream()); }
};

using OptionalCUDAStreamGuard = OptionalStreamGuard;

} // namespace from_weft
} // namespace c10::cuda
