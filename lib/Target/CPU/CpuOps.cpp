//===- CpuOps.cpp - Register the back end's own ops -----------------------===//

#include "CpuOps.h"

#include "weft/Target/CPU/CpuDialect.cpp.inc"
#define GET_OP_CLASSES
#include "weft/Target/CPU/CpuOps.cpp.inc"

void weft::cpu::CpuDialect::initialize() {
  addOperations<ArrayOp, CallOp, PrefetchOp, TransposeOp>();
}
