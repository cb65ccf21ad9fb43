//===- SanitizedKernel.h - What a kernel built with --sanitize exports ----===//
//
// Such a kernel is the code of one CUDA thread. The runtime calls it for each thread of a block in
// turn; it runs until it has to wait for others, and goes on from there at the next call. These
// layouts are not stored, since the cache's keys cover the compiler's build.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <array>
#include <cstdint>

namespace weft {

/// An access, or a place where threads meet. Sites are numbered in the order of the source.
struct SanitizedSite {
  enum class Kind : uint32_t {
    Load,
    Store,
    /// An atomic that reads and writes.
    Update,
    BlockBarrier,
    /// Of a cooperative group of several warps.
    TileBarrier,
    WarpBarrier,
    Shuffle,
    Ballot,
  };
  static constexpr uint32_t unknownVariable = UINT32_MAX;

  Kind kind = Kind::Load;
  /// Volatile or atomic. The thread pauses first, since it may be waiting for another's write.
  uint32_t isStrong = 0;
  /// Part of a copy of a struct, whose padding nobody writes.
  uint32_t isCopy = 0;
  uint32_t alignment = 1;
  /// The variable from which the address was computed.
  uint32_t variable = unknownVariable;
  /// Offsets in `SanitizedKernel::text`: of `file:line:column`, of the source line with its caret,
  /// and of the notes about the calls that lead here.
  uint32_t place = 0, snippet = 0, calls = 0;
  /// An atomic whose result is unused, from which the thread learns nothing.
  uint32_t isBlind = 0;
};

struct SanitizedVariable {
  enum class Space : uint32_t { Global, Local, Shared, DynamicShared };

  /// From the thread's `globals`, `frame` or `shared`.
  uint64_t offsetBytes = 0;
  uint64_t sizeBytes = 0;
  Space space = Space::Global;
  /// An offset in `SanitizedKernel::text`.
  uint32_t name = 0;
};

struct SanitizedThread {
  static constexpr uint32_t start = UINT32_MAX, end = UINT32_MAX - 1;

  std::array<uint32_t, 3> threadIdx, blockDim, blockIdx, gridDim;
  uint32_t lane, dynamicSharedBytes;
  /// The site at which it has paused, or `start` or `end`.
  uint32_t position;
  /// Whether it left by a `return` or a trap, rather than by reaching the kernel's closing brace.
  uint32_t hasReturned;
  /// The operands of the warp operation or barrier at which it has paused, and then its result.
  uint32_t value, sourceLane, members, result;

  const uint64_t *arguments;
  char *globals, *shared;
  /// Its local variables, and the values that it keeps while it is paused.
  char *frame;
  /// Called before an access. It does not return if the address is bad.
  void (*check)(SanitizedThread *thread, uint32_t site, const char *address, uint64_t bytes);
  uint64_t (*nanoseconds)();
};

struct SanitizedKernel {
  void (*resume)(SanitizedThread *thread);
  const SanitizedSite *sites;
  const SanitizedVariable *variables;
  const char *text;
  uint64_t variableCount, frameBytes;
  /// With the gaps between the variables. Dynamic shared memory follows.
  uint64_t staticSharedBytes;
};

/// The symbol of the `SanitizedKernel`.
constexpr const char *sanitizedKernelSymbol = "weft_sanitized_kernel";

} // namespace weft
