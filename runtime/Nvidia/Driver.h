//===- Driver.h - NVIDIA's driver, opened at run time ---------------------===//
//
// The driver shares its error codes, flags, attribute numbers and stream and event handles with the
// runtime API, and its device addresses are passed like pointers.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Core/Error.h"
#include "cuda_runtime_api.h"

#include <cstdint>

namespace weft::runtime {

using DriverContext = struct CUctx_st *;
using DriverPool = struct CUmemPoolHandle_st *;
using DriverModule = struct CUmod_st *;
using DriverFunction = struct CUfunc_st *;

enum class FunctionAttribute : int { StaticSharedBytes = 1, MaxDynamicSharedBytes = 8 };

/// `CUDA_MEMCPY3D`.
struct DriverCopy {
  enum class Memory : int { Host = 1, Unified = 4 };
  struct Side {
    size_t xBytes = 0, y = 0, z = 0, levelOfDetail = 0;
    Memory memory = Memory::Unified;
    const void *hostAddress = nullptr, *deviceAddress = nullptr, *array = nullptr,
               *reserved = nullptr;
    size_t pitch = 0, height = 0;
  };

  Side from, to;
  size_t widthBytes = 0, height = 0, depth = 0;
};

struct Driver {
  /// Fails, saying what is missing, if there is no driver or no GPU.
  Driver();

#define WEFT_DRIVER_FUNCTION(name, suffix, ...) cudaError_t (*name)(__VA_ARGS__) = nullptr;
#include "Nvidia/DriverFunctions.def"
};

const Driver &driver();

/// Whether another library is recording the stream into one of the driver's own graphs.
bool isCapturedByDriver(cudaStream_t stream);

/// Calls a function that returns its result through its first parameter.
template <typename Result, typename... Parameters, typename... Arguments>
Result query(cudaError_t (*function)(Result *, Parameters...), Arguments... arguments) {
  Result result{};
  check(function(&result, arguments...));
  return result;
}

} // namespace weft::runtime
