//===- FrontEndOps.h - Ops that only Triton's own front end makes ---------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"

#include "mlir/IR/SymbolTable.h"

#include "weft/Dialect/Triton/AssumeDialect.h.inc"
#include "weft/Dialect/Triton/GpuIrDialect.h.inc"
#define GET_OP_CLASSES
#include "weft/Dialect/Triton/FrontEndOps.h.inc"
