//===- DebugLines.h - Tell debuggers and profilers the CUDA lines ---------===//
#pragma once

#include "mlir/IR/Location.h"
#include "llvm/IR/IRBuilder.h"

namespace weft::cpu {

/// Gives the function that `builder` is starting a line table. Relative paths start at
/// `sourceFolder`.
void beginDebugLines(llvm::IRBuilderBase &builder, llvm::StringRef kernel, mlir::Location location,
                     llvm::StringRef sourceFolder);

/// Does nothing in a function with no line table.
class DebugLineScope {
public:
  /// While it lives, what the builder emits belongs to this line.
  DebugLineScope(llvm::IRBuilderBase &builder, mlir::Location location);
  /// While it lives, the builder emits one of several copies of the same lines. gdb puts a
  /// breakpoint on only the first copy, unless each is said to be inlined on its own.
  explicit DebugLineScope(llvm::IRBuilderBase &builder);
  DebugLineScope(const DebugLineScope &) = delete;
  ~DebugLineScope() { builder.SetCurrentDebugLocation(outer); }

private:
  llvm::IRBuilderBase &builder;
  llvm::DebugLoc outer;
};

/// Makes the line table that Clang gave a module reach its object code.
void keepDebugLines(llvm::Module &module, llvm::StringRef sourceFolder);

} // namespace weft::cpu
