//===- Precompiled.h - Kernels that were compiled with their program ------===//
//
// `weftcc --target` links each kernel's variants into the host object, with this table. The last
// field of the wrapper around the module's image points to it. Every field takes 64 bits.
//
// Code comes in *levels*. Level zero needs the least of the processor, and each further level needs
// all that those below it do.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Format/CpuKernel.h"

namespace weft {

struct ProcessorRequirement {
  /// LLVM's name for the feature.
  const char *name;
  /// The lowest level that needs it.
  uint64_t level;
  /// On a processor that lacks it, this raises SIGILL or returns less than `least`.
  uint64_t (*probe)();
  uint64_t least;
};

struct PrecompiledVariant {
  /// The mangled name.
  const char *kernel;
  uint64_t level;
  /// As JSON. The variant serves the launches that meet its assumptions.
  const char *manifest;
  /// A limit on the block's threads, for a variant that assumes no shape.
  uint64_t maxThreads;
  CpuKernelEntry entry;
  const uint64_t *workspaceBytes;
};

struct PrecompiledKernels {
  static constexpr uint64_t newestFormatVersion = 1;

  /// It stays first in every version.
  uint64_t formatVersion;
  /// As `--target` spelled it.
  const char *target;
  const ProcessorRequirement *requirements;
  uint64_t requirementCount;
  /// A kernel's best variants come first. Its last is at level zero, and serves any launch.
  const PrecompiledVariant *variants;
  uint64_t variantCount;
};

} // namespace weft
