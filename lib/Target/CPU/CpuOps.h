//===- CpuOps.h - Ops that the CPU back end adds to Triton IR -------------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"

#include "weft/Target/CPU/CpuDialect.h.inc"
#define GET_OP_CLASSES
#include "weft/Target/CPU/CpuOps.h.inc"
