//===- OpenClTarget.h - What OpenCL C may count on in a device ------------===//
//
// A launcher describes its device in `weft compile --emit opencl --target NAME`, and launches the
// result as its manifest says. A pointer is a 64-bit address on the host, in arguments and in
// memory alike. Its top byte is zero; inside a kernel, that byte tags local and private memory.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft {

/// The default is `opencl`. Each departure from it is a word in a list, as in
/// `opencl:cpu,no-double,windows=8`.
struct OpenClTarget {
  static constexpr uint32_t maxWindows = 48;

  /// `cpu`: work-items are loop trips or vector lanes, and local memory is no faster than the rest.
  bool isCpu = false;
  /// `no-double`: the device lacks `cl_khr_fp64`.
  bool hasDouble = true;
  /// `no-atomics64`: it lacks `cl_khr_int64_base_atomics`.
  bool hasAtomics64 = true;
  /// `images`: inputs may be read through images.
  bool hasImages = false;
  /// `ptx=90`: NVIDIA's compiler, for this compute capability. Warps are the hardware's.
  uint32_t ptx = 0;
  /// `group=256`: the most work-items in a group.
  uint32_t maxWorkGroup = 1024;
  /// `local=65536`: the bytes of local memory for a group.
  uint32_t localBytes = 49152;
  /// `windows=8`: addresses are the launcher's invention, and memory is plain buffers. A kernel
  /// that follows a pointer of unknown origin takes this many, each with the address that it starts
  /// at. With none, addresses are the device's own, as with shared virtual memory.
  uint32_t windows = 0;

  static std::optional<OpenClTarget> parse(std::string_view name);
  std::string str() const;
};

} // namespace weft
