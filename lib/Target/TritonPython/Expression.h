//===- Expression.h - Python text with Triton's types ---------------------===//
//
// Triton IR's integers have no sign. Here they are all signed, and an unsigned operation casts its
// operands and its result.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "mlir/IR/BuiltinAttributes.h"

namespace weft::python {

/// Python's, from the loosest.
enum class Precedence : uint8_t { Comparison, Or, Xor, And, Shift, Sum, Product, Unary, Atom };

struct Expression {
  std::string text;
  /// Of the elements.
  mlir::Type type;
  /// What the text gives, which may be less than its value has in the IR, since Triton broadcasts
  /// by itself. It is empty, or has the value's rank.
  llvm::SmallVector<int64_t, 4> shape = {};
  Precedence precedence = Precedence::Atom;
  /// It may be a Python number, which has no methods and takes its type from what it meets. So are
  /// literals and, under Triton's interpreter, loop counters and `float` parameters.
  bool isWeak = false;
  /// Null unless every element is this constant.
  mlir::TypedAttr constant = {};
};

/// `tl.int32`, `tl.uint32`, `tl.pointer_type(tl.float16)`.
std::string spellType(mlir::Type type, bool isUnsigned = false);
/// `[64, 32]`.
std::string spellList(llvm::ArrayRef<int64_t> numbers);
/// A Python string literal.
std::string quote(llvm::StringRef text);

Expression literal(mlir::TypedAttr constant);
/// A Triton value for certain.
Expression firm(Expression value);
/// Fit to be assigned, or to be an argument with nothing beside it to give it a type.
Expression standalone(Expression value);
/// Firm, and with exactly this shape.
Expression withShape(Expression value, llvm::ArrayRef<int64_t> shape);

/// The text, in parentheses unless it binds at least this tightly.
std::string nested(const Expression &value, Precedence least = Precedence::Atom);
/// `function(operands..., more)`, in the shape that the operands broadcast to.
Expression call(const llvm::Twine &function, llvm::ArrayRef<Expression> operands, mlir::Type type,
                const llvm::Twine &more = "");
/// For a Python operator such as `+` or `<`. The result has the first operand's type.
Expression infix(const Expression &left, llvm::StringRef symbol, const Expression &right);
Expression prefix(llvm::StringRef symbol, const Expression &operand);
/// Converts the value, or with `keepsBits` only reads it as another type.
Expression convert(const Expression &value, mlir::Type type, bool keepsBits = false);
/// The same bits with Triton's unsigned type of that width.
Expression asUnsigned(const Expression &value);

} // namespace weft::python
