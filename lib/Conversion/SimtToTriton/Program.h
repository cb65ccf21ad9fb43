//===- Program.h - The `tt.func` and what its launch must supply ----------===//
#pragma once

#include "TileBuilder.h"

namespace weft::simt {

/// Adds arguments as the code asks for them, and records each in the manifest.
class Program {
public:
  Program(Kernel kernel, mlir::ModuleOp module);

  /// The block that receives the kernel's code, before its terminator.
  mlir::Block *getBody() const { return body; }
  const Manifest &getManifest() const { return manifest; }
  /// Closes the function once its body is complete.
  void finish();

  mlir::Value getParameter(unsigned index) { return function.getArgument(index); }
  mlir::Value getArgument(Argument::Kind kind, unsigned index = 0);
  mlir::Value getProgramId(unsigned dim);
  /// A scalar pointer to the start of a space, which must not be native shared memory.
  mlir::Value getBase(Space space);
  /// The i32 address of native shared memory.
  mlir::Value getNativeSharedBase();

private:
  void addParameter(mlir::BlockArgument source);
  mlir::Value addArgument(Argument argument, mlir::Type type, uint32_t divisibility);
  void loopOverPrograms();

  Kernel kernel;
  tt::FuncOp function;
  /// Builds before any loop over programs.
  ScalarBuilder prologue;
  mlir::Block *body = nullptr;
  Manifest manifest;
  uint64_t framesBytes = 0;
  std::array<mlir::Value, 3> programIds;
  mlir::Value nativeSharedBase;
};

} // namespace weft::simt
