//===- Views.h - Ops that cost nothing, and are printed again at each use -===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"

namespace weft::python {

inline bool isView(mlir::Operation *op) {
  return mlir::isa<tt::SplatOp, tt::BroadcastOp, tt::ExpandDimsOp, mlir::arith::ConstantOp>(op);
}

/// With one entry for each use, through any views.
inline llvm::SmallVector<mlir::Operation *> getUsers(mlir::Value value) {
  llvm::SmallVector<mlir::Operation *> users;
  for (mlir::Operation *user : value.getUsers()) {
    if (isView(user))
      users.append(getUsers(user->getResult(0)));
    else
      users.push_back(user);
  }
  return users;
}

} // namespace weft::python
