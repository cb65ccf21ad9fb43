//===- InstructionImporter.h - Translate LLVM's straight-line code --------===//
#pragma once

#include "PointerRoots.h"

#include "weft/Dialect/Simt/Kernel.h"
#include "weft/Dialect/Simt/ScalarBuilder.h"

#include "llvm/IR/IntrinsicInst.h"

namespace weft::simt {

/// Keeps the `simt` value of each LLVM value. That of a pointer is its byte offset from its root.
class InstructionImporter {
public:
  InstructionImporter(ScalarBuilder &builder, const PointerRoots &roots)
      : builder(builder), roots(roots) {}

  /// Sets the function that receives the code, whose arguments stand for those of `source`.
  void begin(const llvm::Function &source, Kernel kernel);
  /// Imports anything but a phi or a terminator. An error is reported, and sets `hasFailed`.
  void import(const llvm::Instruction &instruction);
  bool hasFailed() const { return failed; }

  mlir::Value lookup(const llvm::Value *value);
  /// What `phi` receives when control comes from `predecessor`.
  mlir::Value lookupIncoming(const llvm::PHINode &phi, const llvm::BasicBlock *predecessor);
  void map(const llvm::Value *source, mlir::Value value) { values[source] = value; }
  /// Null if the source has no value of its own.
  mlir::Value getMapped(const llvm::Value *source) const { return values.lookup(source); }

  /// Null for a type that `simt` lacks.
  mlir::Type convertType(const llvm::Type *type);
  /// Moves the builder to the instruction's source location, if it has one.
  void locate(const llvm::Instruction &instruction);

private:
  mlir::Value translate(const llvm::Instruction &instruction);
  mlir::Value translateBinary(const llvm::BinaryOperator &instruction);
  mlir::Value translateCast(const llvm::CastInst &instruction);
  mlir::Value translateCompare(const llvm::CmpInst &instruction);
  mlir::Value unsupported(const llvm::Twine &what);

  // ImportMemory.cpp
  mlir::Value getRootValue(Root root);
  mlir::Value rebase(mlir::Value offset, Root from, Root to);
  /// Any other value is returned as it is.
  mlir::Value lookupFrom(const llvm::Value *pointer, Root root);
  /// A number, or the bits that stand for a pointer in memory.
  mlir::Value lookupBits(const llvm::Value *value);
  mlir::Value translateAddress(const llvm::GetElementPtrInst &instruction);
  mlir::Value translateAccess(const llvm::Instruction &instruction);
  mlir::Value translateAtomic(const llvm::AtomicRMWInst &atomic, mlir::Value root,
                              mlir::Value offset);
  mlir::Value translateSwapResult(const llvm::ExtractValueInst &instruction);

  // ImportCalls.cpp
  mlir::Value translateCall(const llvm::CallInst &call);
  mlir::Value translateIntrinsic(const llvm::IntrinsicInst &call, mlir::ValueRange arguments);
  mlir::Value translateBuiltin(llvm::StringRef name, mlir::ValueRange arguments);

  ScalarBuilder &builder;
  const PointerRoots &roots;
  mlir::Block *entry = nullptr;
  llvm::DenseMap<const llvm::Value *, mlir::Value> values;
  llvm::DenseMap<std::pair<const llvm::Value *, unsigned>, mlir::Value> rootValues;
  bool failed = false;
};

/// The kernel's own line, if it has debug information.
mlir::Location getLocation(const llvm::Function &function, mlir::MLIRContext *context);

} // namespace weft::simt
