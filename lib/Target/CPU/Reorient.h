//===- Reorient.h - Access memory in the direction in which it is laid out ===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"

namespace weft::cpu {

/// Replaces gathers and scatters by plain accesses and a transposition, where the addresses are
/// consecutive along an earlier axis or from one trip of a loop to the next.
void reorientAccesses(tt::FuncOp function);

} // namespace weft::cpu
