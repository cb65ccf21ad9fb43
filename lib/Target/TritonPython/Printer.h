//===- Printer.h - The body of a `@triton.jit` function -------------------===//
#pragma once

#include "Expression.h"
#include "Identifiers.h"
#include "Library.h"
#include "Ranges.h"

#include "weft/Analysis/SourceNames.h"

namespace weft::python {

/// Breaks the arguments of a long line's last call onto lines of their own. Ends with a newline.
std::string layOutLine(llvm::StringRef line, unsigned depth);

class Printer {
public:
  Printer(tt::FuncOp function, const SourceNames &sourceNames, Identifiers identifiers,
          Library &library)
      : function(function), sourceNames(sourceNames), identifiers(std::move(identifiers)),
        library(library), ranges(function) {}

  /// `parameters` names the function's arguments. Nothing if an error was reported.
  std::optional<std::string> print(llvm::ArrayRef<std::string> parameters);

private:
  using Value = mlir::Value;
  using Operation = mlir::Operation;

  const Expression &get(Value value) const { return expressions.at(value); }
  /// With the value's whole shape.
  Expression getWhole(Value value) const {
    return withShape(get(value), tt::getShape(value.getType()));
  }
  /// Operands for one element-wise op, of which at least one is a Triton value.
  llvm::SmallVector<Expression> getOperands(mlir::ValueRange values) const;
  Expression refuse(Operation *op, const llvm::Twine &what);

  // Statements.cpp
  void printLine(const llvm::Twine &line);
  void printParameter(mlir::BlockArgument argument, const std::string &name);
  void printOps(mlir::Block &block);
  void printSuite(const llvm::Twine &head, llvm::function_ref<void()> body);
  Expression spell(Operation *op);
  bool mayInline(Operation *op, const Expression &expression) const;
  /// Takes the op's operands off `pending`, and returns whether there were any. Those that it would
  /// evaluate out of order become variables, with all before them.
  bool takeOperands(Operation *op);
  void namePending();
  void printOp(Operation *op);
  void printIf(mlir::scf::IfOp op);
  void printFor(mlir::scf::ForOp op);
  void printWhile(mlir::scf::WhileOp op);
  bool mayTakeOver(Value value, Operation *op) const;
  llvm::SmallVector<std::string> startVariables(Operation *loop, mlir::ValueRange initial,
                                                mlir::ValueRange next);
  void assign(llvm::ArrayRef<std::string> variables, mlir::ValueRange values);
  void bind(mlir::ValueRange values, llvm::ArrayRef<std::string> variables);
  void define(Value value, const Expression &expression);
  void respellFreeUsers(Value value);

  // Naming.cpp
  llvm::StringRef findSourceName(Value value) const;
  llvm::StringRef findOrigin(Value value) const;
  llvm::StringRef findDestination(Value value) const;
  std::string suggestName(Value value) const;
  std::string suggestIntegerName(Value value) const;
  /// For a variable of a loop, from the value that it takes next.
  std::string suggestCarriedName(Value next) const;

  // Arithmetic.cpp
  Expression spellElementwise(Operation *op);
  Expression spellUnsigned(Operation *op, llvm::StringRef symbol);
  Expression spellComparison(mlir::arith::CmpIOp op);
  Expression spellCast(Operation *op);

  // Tensors.cpp
  std::optional<Expression> spellTensorOp(Operation *op);
  Expression spellCombination(Operation *op, bool isScan);
  Expression spellDot(tt::DotOp op);

  // Memory.cpp
  std::optional<Expression> spellMemoryOp(Operation *op);
  Expression spellAtomic(tt::AtomicRMWOp op);
  Expression spellAssembly(tt::ElementwiseInlineAsmOp op);
  std::string spellMask(Value mask) const;

  tt::FuncOp function;
  const SourceNames &sourceNames;
  Identifiers identifiers;
  Library &library;
  Ranges ranges;
  llvm::DenseMap<Value, Expression> expressions;
  /// The values whose expression is a variable that nothing else is.
  llvm::DenseSet<Value> owners;
  /// The values that wait to be printed inside their user, in the order of the IR.
  llvm::SmallVector<Value> pending;
  std::string text;
  unsigned depth = 1;
  bool hasFailed = false;
};

} // namespace weft::python
