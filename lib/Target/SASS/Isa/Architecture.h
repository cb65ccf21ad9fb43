//===- Architecture.h - How the GPU generations differ --------------------===//
//
// Differences in encoding are in the table of Opcodes.cpp, and all others are here.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "llvm/ADT/StringRef.h"

namespace weft::sass {

/// Cycles from the issue of a fixed-latency instruction to the issue of one that reads its result.
struct Latencies {
  /// Between two instructions of the ALU or two of the FMA unit, and between those units.
  uint8_t sameUnit, otherUnit;
  /// Where a 64-bit product or half precision is one side, and from any of those four to a unit
  /// with a scoreboard.
  uint8_t nearby;
  /// Between any others.
  uint8_t slow;
  uint8_t doubleToDouble, doubleToOther;
  /// From a comparison to an instruction that it guards.
  uint8_t guard;
  uint8_t tensor;
  /// From a uniform register to any unit, and to the ALU, the FMA unit or a 64-bit product.
  uint8_t uniform, uniformToSimple;
};

struct Architecture {
  /// 90 for sm_90.
  unsigned sm;
  /// Offsets in constant bank 0. With no descriptor for global memory, that offset is 0.
  uint32_t parametersOffset, descriptorOffset;
  /// What one multiprocessor holds at most.
  uint32_t residentThreads, sharedBytes;
  /// The driver keeps this much at the start of shared memory.
  uint32_t reservedSharedBytes;
  /// Whether arithmetic reads constant bank 0 itself, rather than through uniform registers.
  bool hasConstantOperands;
  /// Whether double-precision results need a scoreboard, as some chips share that unit.
  bool doublesNeedScoreboard;
  /// Whether a convergence barrier has to be cleared before it is set.
  bool clearsConvergenceBarriers;
  /// The suffixes of a plain access, a read-only load, and an atomic within a thread block.
  llvm::StringLiteral weakSuffix, readOnlySuffix, blockScopeSuffix;
  Latencies latencies;

  /// Instructions reach the first 32 KiB of the bank, and older targets keep large parameters
  /// apart.
  uint32_t maxParameterBytes() const {
    return sm < 90 ? maxSmallParameterBytes : (32 << 10) - parametersOffset;
  }
  static constexpr uint32_t maxSmallParameterBytes = 4096;
};

/// Null if there is no table for it.
const Architecture *findArchitecture(unsigned sm);
/// For error messages.
constexpr llvm::StringLiteral architectureNames = "sm_70, sm_75, sm_80, sm_86, sm_89 and sm_90";

/// What the driver puts in constant bank 0, on every architecture.
constexpr uint32_t blockDimOffset = 0x0, gridDimOffset = 0xc, stackTopOffset = 0x28,
                   dynamicSharedBytesOffset = 0x2c;

/// The hardware takes two of a thread's registers, and hands them out in eights.
constexpr unsigned reservedRegisters = 2, registerGranule = 8, maxRegisters = 255;
constexpr unsigned registersPerMultiprocessor = 65536;
constexpr unsigned predicateCount = 7, scoreboardCount = 6, convergenceBarrierCount = 16;
constexpr unsigned warpSize = 32;
constexpr uint32_t maxFrameBytes = 512 << 10;

} // namespace weft::sass
