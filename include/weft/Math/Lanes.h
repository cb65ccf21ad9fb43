//===- Lanes.h - Arithmetic notation for emitting vector IR ---------------===//
//
// The math functions are written once, as expressions over `Lanes`, and emitted for whatever type
// and width a kernel uses. No operation carries a fast-math flag: each rounds as it is written.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/IRBuilder.h"

#include <limits>

namespace weft::math {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

/// A scalar or a vector of floats, integers or booleans, and the builder to compute on it with.
struct Lanes {
  llvm::IRBuilderBase *builder;
  llvm::Value *value;

  Lanes with(llvm::Value *other) const { return {builder, other}; }
  llvm::Type *type() const { return value->getType(); }
  bool isSingle() const { return type()->getScalarType()->isFloatTy(); }
  int fractionBits() const { return type()->getFPMantissaWidth() - 1; }
  int exponentBias() const { return isSingle() ? 127 : 1023; }

  /// Constants of this value's type. The text form keeps digits that a double would lose.
  Lanes constant(double number) const;
  Lanes constant(llvm::StringRef digits) const;
  /// An integer of the same shape, for combining with `bits()`.
  Lanes bitPattern(int64_t pattern) const;

  Lanes bits() const;
  /// These integer bits as the floating-point type of `model`.
  Lanes as(Lanes model) const;
  /// Converts a float or a signed integer to the floating-point type `element`.
  Lanes to(llvm::Type *element) const;
  Lanes toDouble() const { return to(builder->getDoubleTy()); }
  Lanes toTypeOf(Lanes model) const { return to(model.type()->getScalarType()); }
};

/// An operand that is either a value or a number, which takes the type of the other operands.
class Operand {
public:
  Operand(Lanes lanes) : lanes(lanes) {}
  Operand(double number) : number(number) {}

  Lanes beside(const Operand &other) const {
    return lanes ? *lanes : other.lanes->constant(number);
  }

private:
  std::optional<Lanes> lanes;
  double number = 0;
};

Lanes operator+(Operand left, Operand right);
Lanes operator-(Operand left, Operand right);
Lanes operator*(Operand left, Operand right);
Lanes operator/(Operand left, Operand right);
Lanes operator-(Lanes x);

// On integers and booleans. The right shift is arithmetic.
Lanes operator&(Lanes left, Operand right);
Lanes operator|(Lanes left, Operand right);
Lanes operator^(Lanes left, Operand right);
Lanes operator<<(Lanes x, int count);
Lanes operator>>(Lanes x, int count);
Lanes operator!(Lanes condition);
/// Shifts zeros in.
Lanes shiftRight(Lanes x, unsigned count);
Lanes resize(Lanes x, unsigned bits, bool isSigned = false);

Lanes compare(llvm::CmpInst::Predicate predicate, Lanes left, Operand right);

// On floats; all are false for NaN.
Lanes operator<(Lanes left, Operand right);
Lanes operator>(Lanes left, Operand right);
Lanes equal(Lanes left, Operand right);

/// Whether the sign bit of a float or an integer is set.
Lanes signBit(Lanes x);
Lanes select(Lanes condition, Operand ifTrue, Operand ifFalse);
/// These keep a NaN in `x`, and are one instruction on x86.
Lanes atMost(Lanes x, double limit);
Lanes atLeast(Lanes x, double limit);

Lanes intrinsic(llvm::Intrinsic::ID id, llvm::ArrayRef<Lanes> operands);
Lanes fma(Lanes x, Operand y, Operand addend);
Lanes abs(Lanes x);
Lanes sqrt(Lanes x);
Lanes rint(Lanes x);
Lanes trunc(Lanes x);
Lanes copySign(Lanes magnitude, Lanes sign);
/// Negates `x` where the sign bit of `sign`, a float or an integer of the same width, is set.
Lanes flipSign(Lanes x, Lanes sign);
Lanes polynomial(Lanes x, llvm::ArrayRef<double> ascendingCoefficients);

using LaneFunction = llvm::function_ref<Lanes(llvm::ArrayRef<Lanes>)>;

/// Calls the C library's `name`, with the suffix for the type of the scalar operands.
Lanes callLibrary(llvm::StringRef name, llvm::ArrayRef<Lanes> operands);

/// Emits a loop that runs `step` on `state` until it returns false, and gives the last state.
llvm::SmallVector<Lanes> repeat(llvm::ArrayRef<Lanes> state,
                                llvm::function_ref<Lanes(llvm::MutableArrayRef<Lanes>)> step);

/// Applies a scalar function to each lane in turn.
Lanes laneByLane(llvm::ArrayRef<Lanes> operands, LaneFunction function);

/// Takes `usual`, except in lanes where `rare` holds, which get the C library's `name`. Vectors
/// with no such lane pay for one branch.
Lanes orLibrary(Lanes usual, Lanes rare, llvm::StringRef name, llvm::ArrayRef<Lanes> operands);

/// Calls an internal function that `body` defines, if the module does not have it yet. The type of
/// the operands is added to `name`.
Lanes callHelper(const llvm::Twine &name, llvm::Attribute::AttrKind inlining,
                 llvm::ArrayRef<Lanes> operands, LaneFunction body);

} // namespace weft::math
