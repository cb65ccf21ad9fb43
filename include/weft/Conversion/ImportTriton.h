//===- ImportTriton.h - Read anybody's Triton IR --------------------------===//
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace weft::tt {

/// Parses what Weft or Triton 3.6 to 3.9 printed. Each public function that remains is one block of
/// the ops in TritonDialect.td, the last three of FrontEndOps.td, and `arith`, `math` and `scf`.
/// Gives null after an error, which goes to the context's diagnostic engine.
mlir::OwningOpRef<mlir::ModuleOp> importTriton(llvm::StringRef text, llvm::StringRef path,
                                               mlir::MLIRContext &context);

} // namespace weft::tt
