//===- Normalize.h - Triton IR in the form that the back end expects ------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"

namespace weft::cpu {

/// Afterwards scans run forwards, and the operands of a `tt.dot` have the type of its result.
void normalize(tt::FuncOp function);

} // namespace weft::cpu
