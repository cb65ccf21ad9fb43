//===- LoopNest.h - The loops around an op --------------------------------===//
#pragma once

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace weft::simt {

inline bool isLoop(mlir::Operation *op) {
  return mlir::isa<mlir::scf::ForOp, mlir::scf::WhileOp>(op);
}

/// These two give null for an op that is in no loop.
inline mlir::Operation *getEnclosingLoop(mlir::Operation *op) {
  do
    op = op->getParentOp();
  while (op && !isLoop(op));
  return op;
}

inline mlir::Operation *getOutermostLoop(mlir::Operation *op) {
  mlir::Operation *outermost = nullptr;
  while ((op = getEnclosingLoop(op)))
    outermost = op;
  return outermost;
}

} // namespace weft::simt
