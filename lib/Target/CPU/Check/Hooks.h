//===- Hooks.h - How checked code calls the checker -----------------------===//
//
// Shared by the instrumentation and by Checker.cpp, which is linked into each checked kernel.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <cstdint>

namespace weft::cpu {

/// The most shared memory that a block can have on an H100.
constexpr uint32_t checkedSharedBytes = 228 * 1024;

/// A place in the kernel that the checker can report.
struct CheckSite {
  enum class Kind : uint8_t { Fault, Load, Store, Atomic };

  /// `file:line:column`.
  const char *location;
  /// Whole lines that say how the site was reached.
  const char *callers;
  /// What is wrong, for a `Fault`.
  const char *message;
  /// The loads that have ended, in each lane, before this write starts. The list ends with -1.
  const int32_t *earlierLoads;
  /// The size of one element, and the base-two logarithm of the number of elements.
  uint8_t bytes;
  uint8_t indexBits;
  Kind kind;
};

// NOLINTBEGIN(readability-identifier-naming): these are a kernel's symbols.
extern "C" {
/// Defined by the kernel.
extern const CheckSite weft_check_sites[];
/// The runtime may set it; see weft/Format/CpuKernel.h.
[[gnu::visibility("default")]] extern void (*weft_check_handler)(const char *text);

/// Called at each barrier, and as a program starts.
int32_t weft_check_barrier();
/// Called once before the lanes of a store or an atomic.
int32_t weft_check_begin_write();
int32_t weft_check_access(int32_t site, uint32_t lane, const void *pointer);
int32_t weft_check_fault(int32_t site);
/// The calling thread's stand-in for shared memory.
void *weft_check_shared();
}
// NOLINTEND(readability-identifier-naming)

} // namespace weft::cpu
