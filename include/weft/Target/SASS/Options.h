//===- Options.h - What can be asked of the SASS back end -----------------===//
#pragma once

#include <cstdint>

namespace weft::sass {

enum class Output : uint8_t { Listing, Cubin };

enum class Schedule : uint8_t {
  /// Reorder instructions to hide latency, as far as the registers allow.
  Latency,
  /// Keep the order of the LLVM IR.
  Source,
  /// Keep that order, and let each instruction finish before the next starts.
  Safe,
};

struct Options {
  /// 90 for sm_90.
  unsigned sm = 90;
  Output output = Output::Cubin;
  Schedule schedule = Schedule::Latency;
  bool optimize = true;
  /// Print a remark with the kernel's registers, spills and estimated cycles.
  bool explain = false;
  /// Which of the manifest's `Tuning::candidates` to compile. The caller refuses one past those.
  uint32_t candidate = 0;
};

} // namespace weft::sass
