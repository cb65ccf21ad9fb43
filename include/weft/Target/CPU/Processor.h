//===- Processor.h - The processor that the CPU back end compiles for -----===//
#pragma once

#include "weft/Support/Target.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>

namespace weft::cpu {

enum class Architecture : uint8_t { X86, AArch64, RiscV };

Architecture hostArchitecture();
/// `x86_64`, `aarch64` or `riscv64`.
llvm::StringRef nameOf(Architecture architecture);
/// As Debian names its cross compilers: `riscv64-linux-gnu`.
std::string tripleOf(Architecture architecture);

constexpr unsigned mostStripLanes = 256, largestGroup = 8;

/// The default is this machine. What is empty or zero is left for `complete` to find out.
struct Processor {
  Architecture architecture = hostArchitecture();
  /// Whether it is this machine's own, with all of its features.
  bool isHost = true;
  /// LLVM's name for it.
  std::string name;
  /// LLVM's features, on top of those that the name implies: `+zvfh,-zba`.
  std::string features;

  /// The bits in a vector register. On RISC-V, the least VLEN: code is right at any greater one.
  unsigned vectorBits = 0;
  unsigned vectorRegisters = 0;
  /// Whether it has RISC-V's V extension, whose instructions work on groups of registers.
  bool hasRvv = false;
  /// One core's data caches.
  unsigned l1Bytes = 0, l2Bytes = 0;

  /// These two override the choice that is otherwise made for each kernel, and may stay zero.
  unsigned stripLanes = 0;
  /// RISC-V's LMUL: the registers in a group of 32-bit lanes.
  unsigned lmul = 0;

  /// Takes the architecture and the name from `target`, whose kind is `Cpu`.
  void setTarget(const Target &target);

  /// A copy with the blanks filled in, or what is wrong with the description. Idempotent.
  llvm::Expected<Processor> complete() const;
};

/// A flag that describes a board or overrides a choice. `weft compile` and `weftcc` share them.
struct ProcessorFlag {
  llvm::StringLiteral name, valueName, help;
  /// An error says what the flag takes.
  llvm::Error (*parse)(Processor &processor, llvm::StringRef value);

  llvm::Error applyTo(Processor &processor, llvm::StringRef value) const;
};
llvm::ArrayRef<ProcessorFlag> processorFlags();

} // namespace weft::cpu
