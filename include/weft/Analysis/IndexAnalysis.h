//===- IndexAnalysis.h - Ranges, divisors and linear forms of integers ----===//
#pragma once

#include "weft/Dialect/Simt/Kernel.h"
#include "weft/Dialect/Simt/ScalarBuilder.h"

#include "llvm/IR/ConstantRange.h"

namespace weft::simt {

/// `constant + sum(coefficient * atom)`, with each atom read as a signed number.
struct LinearForm {
  struct Term {
    mlir::Value atom;
    int64_t coefficient = 0;
    bool operator==(const Term &) const = default;
  };
  /// In order of first appearance, with distinct atoms and no zero coefficient.
  llvm::SmallVector<Term, 4> terms;
  int64_t constant = 0;

  static LinearForm of(mlir::Value atom) { return {{{atom, 1}}}; }
  bool isConstant() const { return terms.empty(); }
  int64_t getCoefficient(mlir::Value atom) const;

  /// `*this + factor * other`.
  LinearForm plus(const LinearForm &other, int64_t factor = 1) const;
  LinearForm minus(const LinearForm &other) const { return plus(other, -1); }
  LinearForm times(int64_t factor) const { return LinearForm().plus(*this, factor); }
  /// Nothing unless `divisor` divides the constant and every coefficient.
  std::optional<LinearForm> dividedBy(int64_t divisor) const;
  /// The terms that `keep` accepts, with no constant.
  LinearForm filter(llvm::function_ref<bool(const Term &)> keep) const;

  /// Computes the form in `type`, with wrapping arithmetic.
  mlir::Value build(ScalarBuilder &builder, mlir::Type type) const;
};

/// Answers on demand and remembers, so it must not outlive an op that it has seen. The answers hold
/// for the threads that use a value; masked-off lanes may hold anything.
class IndexAnalysis {
public:
  explicit IndexAnalysis(Kernel kernel) : kernel(kernel) {}

  llvm::ConstantRange getRange(mlir::Value value);
  /// As a 128-bit range, which nothing overflows.
  llvm::ConstantRange getRange(const LinearForm &form);
  bool isNonNegative(mlir::Value value) { return getRange(value).isAllNonNegative(); }
  /// Whether the form always lies in [low, high].
  bool isWithin(const LinearForm &form, int64_t low, int64_t high);
  /// Whether the form is never below `low`. This also knows that `j < i` in `for (j = 0; j < i;)`.
  bool isAtLeast(const LinearForm &form, int64_t low);
  /// The bound of the loop's counter at which `factor` times the counter is least.
  LinearForm getLeastEnd(mlir::scf::ForOp loop, int64_t factor);

  /// A power of two that divides the value, or the address of a root.
  uint64_t getDivisor(mlir::Value value);
  uint64_t getDivisor(const LinearForm &form);
  /// The same for the address of a row at `offset`, along which loops of constant length may walk.
  uint64_t getRowAlignment(mlir::Value root, const LinearForm &offset);

  /// Equal to the value's signed reading.
  LinearForm getExactForm(mlir::Value value) { return getForm(value, /*exact=*/true); }
  /// Equal to the value modulo its width. It sees through arithmetic that may wrap.
  LinearForm getModularForm(mlir::Value value) { return getForm(value, /*exact=*/false); }
  /// Equal to the value if no unsigned index in it wraps. It may guide speed, and nothing else.
  LinearForm getLikelyForm(mlir::Value value);

private:
  llvm::ConstantRange computeRange(mlir::Value value);
  llvm::ConstantRange computePositionRange(mlir::Operation *op);
  llvm::ConstantRange computeCounterRange(mlir::scf::ForOp loop);
  uint64_t computeDivisor(mlir::Value value);
  LinearForm getForm(mlir::Value value, bool exact);
  LinearForm computeForm(mlir::Value value, bool exact);
  bool fits(const LinearForm &form, mlir::Type type);

  Kernel kernel;
  llvm::DenseMap<mlir::Value, llvm::ConstantRange> ranges;
  llvm::DenseMap<mlir::Value, uint64_t> divisors;
  std::array<llvm::DenseMap<mlir::Value, LinearForm>, 2> forms;
  unsigned depth = 0;
};

/// Whether the op that defines `value` carries `nsw`.
bool hasNoSignedWrap(mlir::Value value);

/// The loop whose counter `value` is, or null.
mlir::scf::ForOp getLoopOfCounter(mlir::Value value);

} // namespace weft::simt
