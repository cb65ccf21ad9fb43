//===- Hardware.h - An OpenCL device, described as a CUDA device ----------===//
#pragma once

#include "OpenCL/Loader.h"
#include "weft/Format/OpenClTarget.h"

#include <vector>

namespace weft::runtime::opencl {

struct Hardware {
  /// The kind of shared virtual memory that is used.
  enum class Svm : uint8_t { None, Coarse, Fine };

  /// Enough for most programs' arenas. A kernel gets more when it needs them.
  static constexpr uint32_t usualWindows = 8;

  /// Every platform's devices, GPUs first. Fails if there is none.
  static std::vector<Hardware> all();
  /// The one that `WEFT_DEVICE` names, or else the first.
  static Hardware chosen();

  Hardware(cl_platform_id platform, cl_device_id id);

  template <typename Value>
  Value get(cl_device_info question) const {
    return info<Value>(cl().clGetDeviceInfo, id, question);
  }
  std::string text(cl_device_info question) const {
    return textInfo(cl().clGetDeviceInfo, id, question);
  }
  bool hasExtension(const std::string &extension) const;

  int attribute(cudaDeviceAttr attribute) const;
  /// One line for `weft devices`.
  std::string summary() const;
  std::string describeBlockLimits() const;

  cl_platform_id platform;
  cl_device_id id;
  std::string name, platformName;
  /// Differs between devices and drivers that need different binaries.
  std::string identity;
  Svm svm = Svm::None;
  /// The usual target for kernels. Some launches need another.
  OpenClTarget target;
  uint32_t computeUnits;
  uint64_t memoryBytes, maxAllocationBytes;
  /// Whether the driver is known to run one work-group on each compute unit at the same time.
  /// OpenCL does not promise that, and has no way to ask.
  bool runsGroupsTogether;
  /// Whether a thread of the driver's compiles a kernel further once it has been launched.
  bool compilesAtLaunch;
};

} // namespace weft::runtime::opencl
