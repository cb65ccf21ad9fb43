//===- CUDAStream.h - PyTorch's streams, on the CPU -----------------------===//
//
// Work has ended when its call returns, so every stream can be the default one.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/Stream.h>
#include <c10/cuda/CUDAFunctions.h>

namespace c10::cuda {
inline namespace from_weft {

struct CUDAStream {
  CUDAStream() = default;
  explicit CUDAStream(Stream) {}

  bool operator==(const CUDAStream &) const { return true; }
  bool operator!=(const CUDAStream &) const { return false; }
  operator cudaStream_t() const { return stream(); }
  operator Stream() const { return unwrap(); }

  cudaStream_t stream() const { return nullptr; }
  Stream unwrap() const { return Stream(Stream::DEFAULT, device()); }
  StreamId id() const { return unwrap().id(); }
  Device device() const { return kCPU; }
  DeviceIndex device_index() const { return device().index(); }
  bool query() const { return true; }
  void synchronize() const { stream_synchronize(stream()); }
};

inline CUDAStream getDefaultCUDAStream(DeviceIndex = -1) { return CUDAStream(); }
inline CUDAStream getCurrentCUDAStream(DeviceIndex = -1) { return CUDAStream(); }
inline CUDAStream getStreamFromPool(int /*priority*/ = 0, DeviceIndex = -1) { return CUDAStream(); }
inline void setCurrentCUDAStream(CUDAStream) {}

} // namespace from_weft
} // namespace c10::cuda
