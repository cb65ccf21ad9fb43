//===- Dot.h - The part of a matrix product that stays in registers -------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"
#include "weft/Target/CPU/Processor.h"

namespace weft::cpu {

/// Base-two logarithms of its sides.
struct RegisterBlock {
  unsigned rowBits, columnBits;
};

/// `dot` is normalised.
RegisterBlock chooseRegisterBlock(tt::DotOp dot, const Processor &processor);

} // namespace weft::cpu
