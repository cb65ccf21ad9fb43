//===- Optimize.h - The CPU back end's passes over Triton IR --------------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"
#include "weft/Target/CPU/Processor.h"

namespace weft::cpu {

/// Runs all that comes between `lowerTritonOps` and the schedule, `normalize` included.
void optimizeKernel(tt::FuncOp function, const Processor &processor);

} // namespace weft::cpu
