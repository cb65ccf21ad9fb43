//===- Clocks.h - How Triton IR reads a clock -----------------------------===//
//
// Triton has no op for this, so it is `tt.elementwise_inline_asm`, with one operand that only gives
// the result its shape. The CPU back end recognises NVIDIA's form.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "llvm/ADT/StringRef.h"

namespace weft {

struct ClockAssembly {
  llvm::StringLiteral cycles, nanoseconds, constraints;
};

constexpr ClockAssembly nvidiaClocks = {"mov.u64 $0, %clock64;", "mov.u64 $0, %globaltimer;",
                                        "=l,r"};
/// AMD's real-time counter does not count nanoseconds.
constexpr ClockAssembly amdClocks = {"s_memtime $0\ns_waitcnt lgkmcnt(0)",
                                     "s_memrealtime $0\ns_waitcnt lgkmcnt(0)", "=s,v"};
constexpr int64_t nanosecondsPerAmdTick = 10;

} // namespace weft
