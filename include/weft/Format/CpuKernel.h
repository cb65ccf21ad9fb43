//===- CpuKernel.h - What a kernel compiled for a CPU exports -------------===//
#pragma once

#include <cstdint>

namespace weft {

/// Runs programs [begin, end) of `grid`, numbered with x fastest. Each argument is in the low bytes
/// of one word. `workspace` belongs to the calling thread and is aligned to 256 bytes.
using CpuKernelEntry = void (*)(const uint64_t *arguments, const uint32_t *grid, uint64_t begin,
                                uint64_t end, void *workspace);

/// The symbol of the `CpuKernelEntry`.
constexpr const char *cpuEntrySymbol = "weft_kernel_run";
/// The symbol of a `const uint64_t`: the size of `workspace`.
constexpr const char *cpuWorkspaceSymbol = "weft_kernel_workspace_bytes";

/// Takes the text of a finding of the checking mode, and does not return.
using CpuFindingHandler = void (*)(const char *text);
/// The symbol of a checked kernel's `CpuFindingHandler`. Unless it is set, a finding ends the
/// process.
constexpr const char *cpuFindingHandlerSymbol = "weft_check_handler";

} // namespace weft
