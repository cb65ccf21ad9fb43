//===- StripLoops.h - Loops that run all their trips on one strip ---------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"
#include "weft/Target/CPU/Processor.h"

namespace weft::cpu {

/// On an `scf.for` that may be a member of a nest: the base-two logarithm of the lanes that suit
/// it. It carries tensors of one size, lane for lane, and its body only loads and computes.
constexpr llvm::StringLiteral stripBitsAttr = "cpu.strip_bits";

/// Marks such loops, after splitting those whose sums do not fit in registers.
void markStripLoops(tt::FuncOp function, const Processor &processor);

} // namespace weft::cpu
