//===- Dlpack.h - The parts of DLPack 1.x that nanobind does not declare --===//
#pragma once

#include <nanobind/ndarray.h>

namespace weft::python::dlpack {

using Dtype = nanobind::dlpack::dtype;
using Tensor = nanobind::dlpack::dltensor;

enum Code : uint8_t {
  Int = 0,
  UInt = 1,
  Float = 2,
  Bfloat = 4,
  Complex = 5,
  Bool = 6,
  E4M3 = 10,
  E5M2 = 12,
  /// Not DLPack's: the elements of a buffer that are structs, and those that are anything else.
  Record = 254,
  Unknown = 255,
};

enum DeviceType : int32_t { Cpu = 1, Cuda = 2, CudaHost = 3, CudaManaged = 13 };

struct Version {
  uint32_t major, minor;
};

/// What a capsule named `dltensor_versioned` holds. One named `dltensor` starts with a `Tensor`.
struct VersionedTensor {
  static constexpr uint64_t readOnly = 1, isCopy = 2;

  Version version;
  void *manager, *deleter;
  uint64_t flags;
  Tensor tensor;
};

/// What an array type's `__dlpack_c_exchange_api__` holds. The functions return 0 on success, and
/// otherwise set a Python exception.
struct ExchangeApi {
  Version version;
  void *olderApi, *allocate, *exportOwned, *importOwned;
  int (*view)(void *array, Tensor *tensor);
  int (*currentStream)(int32_t deviceType, int32_t device, void **stream);
};

} // namespace weft::python::dlpack
