//===- LoopNest.h - Loops, and what lies inside them ----------------------===//
#pragma once

#include "weft/Dialect/Simt/SimtDialect.h"

namespace weft::simt {

inline bool isLoop(mlir::Operation *op) {
  return mlir::isa<mlir::scf::ForOp, mlir::scf::WhileOp>(op);
}

/// Whether the op is a loop with no other inside it.
inline bool isInnermostLoop(mlir::Operation *op) {
  return isLoop(op) && llvm::none_of(op->getRegions(), [](mlir::Region &region) {
           return llvm::any_of(llvm::make_pointer_range(region.getOps()),
                               contains<mlir::scf::ForOp, mlir::scf::WhileOp>);
         });
}

/// The number of trips, if the loop's bounds and step are constants.
inline std::optional<uint64_t> getTripCount(mlir::scf::ForOp loop) {
  std::optional<llvm::APInt> trips = loop.getStaticTripCount();
  return trips ? std::optional(trips->getZExtValue()) : std::nullopt;
}

/// Whether `value` is defined outside `op`.
inline bool isInvariantIn(mlir::Value value, mlir::Operation *op) {
  return !op->isAncestor(value.getParentBlock()->getParentOp());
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
