//===- CompiledKernel.h - What a device asks for, and what it gets --------===//
#pragma once

#include "weft/Format/Manifest.h"
#include "weft/Format/Precompiled.h"

#include <filesystem>
#include <functional>

namespace weft::runtime {

struct CompileTarget {
  enum class Product : uint8_t {
    /// A shared object with the interface of weft/Format/CpuKernel.h.
    CpuLibrary,
    /// The same, made from a GPU's Triton IR, with checks.
    CheckedCpuLibrary,
    /// What Triton makes of Weft's Triton IR.
    GpuBinary,
    /// OpenCL C, for the driver to build.
    OpenClSource,
    /// NVIDIA's machine code, from Weft's own SASS back end.
    Cubin,
  };

  Product product;
  /// As `weft compile --target` spells it.
  std::string name;
  /// What else the code depends on, for cache keys.
  std::string hardware;
};

/// What Triton decides about a launch.
struct TritonMetadata {
  std::string entry;
  uint32_t threads = 0;
  uint32_t sharedBytes = 0;
  /// For each pointer that Triton appends to the arguments, the bytes that one program needs.
  std::vector<uint64_t> hiddenScratchBytes;
};

struct CompiledKernel {
  Manifest manifest;
  std::string code;
  /// The entry in the cache, which starts with `code` if it is there.
  std::filesystem::path file;
  /// If not null, the code is part of the program, and there is no file.
  const PrecompiledVariant *precompiled = nullptr;
  /// Only for a GPU binary.
  TritonMetadata triton;
  /// Gets the same variant for the target with another name.
  std::function<CompiledKernel(const std::string &)> retarget;
};

} // namespace weft::runtime
