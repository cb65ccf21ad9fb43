//===- RaiseCountedLoops.cpp - Turn counted `while` loops into `for` ------===//
//
// `scf.for` is the loop that the optimiser understands and that Triton pipelines, and its exit
// needs no vote between lanes. It counts upwards and compares signed, so a loop that counts down,
// or whose unsigned bounds may reach the sign bit, gets a counter of its own.
//
// Other variables that advance by a fixed amount, such as walking pointers, are then computed from
// the counter, which makes their addresses linear.
//
// If the counter may wrap around on its last step, the `while` is kept for the bounds that let it.
// A power-of-two step needs none: such a loop would never end, which C++ leaves undefined.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

using Predicate = arith::CmpIPredicate;

/// What `next` adds to `carried` on each trip of `loop`, if that is always the same.
Value getIncrement(Value next, Value carried, Operation *loop) {
  auto sum = next.getDefiningOp<arith::AddIOp>();
  if (!sum || (sum.getLhs() != carried && sum.getRhs() != carried))
    return {};
  Value increment = sum.getLhs() == carried ? sum.getRhs() : sum.getLhs();
  return isInvariantIn(increment, loop) ? increment : Value();
}

/// `for (variable = first; variable + shift <predicate> limit; variable += step)`.
struct CountedLoop {
  BlockArgument variable;
  Value first, limit, step;
  int64_t shift = 0;
  bool isUnsigned = false;
  bool startIsUnsigned = false;
  bool isInclusive = false;
  bool countsDown = false;
  bool neverOverflows = false;
};

class Raiser {
public:
  Raiser(Kernel kernel, scf::WhileOp loop) : indices(kernel), loop(loop) {}

  std::optional<CountedLoop> match() {
    auto test = loop.getConditionOp().getCondition().getDefiningOp<arith::CmpIOp>();
    if (!test || !llvm::all_of(loop.getBeforeBody()->without_terminator(),
                               [](Operation &op) { return isMemoryEffectFree(&op); }))
      return std::nullopt;
    bool swapped = isInvariantIn(test.getLhs(), loop);
    Value tested = test.getOperand(swapped ? 1 : 0);
    CountedLoop counted;
    counted.limit = test.getOperand(swapped ? 0 : 1);
    if (!isInvariantIn(counted.limit, loop) || !matchVariable(tested, counted) ||
        !matchPredicate(test.getPredicate(), swapped, counted))
      return std::nullopt;

    // An unsigned test of anything but the variable itself must agree with its signed reading, and
    // there is no wider type for 64-bit bounds.
    LinearForm start = indices.getExactForm(counted.first).plus({{}, counted.shift});
    bool isWide = counted.limit.getType().isInteger(64);
    counted.startIsUnsigned = counted.isUnsigned && tested == counted.variable && !isWide;
    if (counted.isUnsigned && !counted.startIsUnsigned &&
        !indices.getRange(start).isAllNonNegative())
      return std::nullopt;
    if (isWide && (counted.countsDown || counted.isInclusive) && !counted.neverOverflows)
      return std::nullopt;
    return counted;
  }

  /// Returns the new loop.
  scf::ForOp rewrite(const CountedLoop &counted) {
    ScalarBuilder builder(loop);
    std::array<LinearForm, 3> forms = readBounds(builder, counted);
    Value staysInRange = buildWrapTest(builder, counted, forms);
    if (!staysInRange) {
      loop.replaceAllUsesWith(buildLoop(builder, counted, forms));
      loop.erase();
      return raised;
    }
    auto choice = scf::IfOp::create(
        builder, staysInRange,
        [&](OpBuilder &, Location) {
          scf::YieldOp::create(builder, buildLoop(builder, counted, forms));
        },
        [&](OpBuilder &, Location) {
          scf::YieldOp::create(builder, builder.clone(*loop)->getResults());
        });
    loop.replaceAllUsesWith(choice);
    loop.erase();
    return raised;
  }

private:
  SmallVector<Value> buildLoop(ScalarBuilder &builder, const CountedLoop &counted,
                               const std::array<LinearForm, 3> &forms) {
    auto [lower, upper, step] = buildBounds(builder, counted, forms);
    auto leaveTest = [&](ValueRange carried) {
      return SmallVector<Value>(
          llvm::drop_begin(builder.inlineCopy(*loop.getBeforeBody(), carried)));
    };
    raised =
        builder.loop(lower, upper, step, loop.getInits(), [&](Value counter, ValueRange carried) {
          SmallVector<Value> arguments(carried);
          if (counted.countsDown)
            counter = builder.subNoWrap(builder.zero(counter.getType()), counter);
          arguments[counted.variable.getArgNumber()] =
              builder.signedCast(counter, counted.variable.getType());
          return builder.inlineCopy(*loop.getAfterBody(), leaveTest(arguments));
        });
    return leaveTest(raised.getResults());
  }

  bool matchVariable(Value tested, CountedLoop &counted) {
    LinearForm form = indices.getExactForm(tested);
    if (form.terms.size() != 1 || form.terms[0].coefficient != 1)
      return false;
    counted.variable = dyn_cast<BlockArgument>(form.terms[0].atom);
    counted.shift = form.constant;
    if (!counted.variable || counted.variable.getOwner() != loop.getBeforeBody() ||
        counted.variable.getType().getIntOrFloatBitWidth() < 32)
      return false;

    unsigned position = counted.variable.getArgNumber();
    counted.first = loop.getInits()[position];
    Value next = loop.getYieldOp().getOperand(position);
    for (auto [passed, inside] :
         llvm::zip(loop.getConditionOp().getArgs(), loop.getAfterArguments()))
      if (passed == counted.variable && !counted.step)
        counted.step = getIncrement(next, inside, loop);
    counted.neverOverflows = hasNoSignedWrap(next);
    return bool(counted.step);
  }

  bool matchPredicate(Predicate predicate, bool swapped, CountedLoop &counted) {
    auto isAnyOf = [&](std::initializer_list<Predicate> list) {
      return llvm::is_contained(list, predicate);
    };
    llvm::ConstantRange step = indices.getRange(counted.step);
    if (isAnyOf({Predicate::eq, Predicate::ne})) {
      // Stepping past the limit would end in overflow.
      counted.countsDown = step.isAllNegative();
      // Nor can steps of one pass a limit that lies ahead.
      LinearForm ahead =
          indices.getExactForm(counted.limit).minus(indices.getExactForm(counted.first));
      counted.neverOverflows |=
          getConstant(counted.step) == 1 && counted.shift == 0 && indices.isAtLeast(ahead, 0);
      return predicate == Predicate::ne && counted.neverOverflows && getConstant(counted.step);
    }
    counted.isUnsigned = isAnyOf({Predicate::ult, Predicate::ule, Predicate::ugt, Predicate::uge});
    counted.isInclusive = isAnyOf({Predicate::sle, Predicate::sge, Predicate::ule, Predicate::uge});
    counted.countsDown =
        isAnyOf({Predicate::sgt, Predicate::sge, Predicate::ugt, Predicate::uge}) != swapped;
    // A signed loop that moves away from its limit can only overflow, so it does not start.
    if (counted.neverOverflows && !counted.isUnsigned && !getConstant(counted.step))
      return true;
    if (counted.countsDown)
      return step.isAllNegative() && !counted.isUnsigned;
    return step.isAllPositive();
  }

  /// The start, end and step of a counter that goes up, in 64 bits.
  std::array<LinearForm, 3> readBounds(ScalarBuilder &builder, const CountedLoop &counted) {
    auto read = [&](Value value, bool isUnsigned) {
      if (!isUnsigned || indices.isNonNegative(value))
        return LinearForm::of(value);
      // No loop gets as far as 2^62.
      return LinearForm::of(value.getType().isInteger(64)
                                ? builder.binary<arith::MinUIOp>(value, int64_t(1) << 62)
                                : builder.unsignedCast(value, builder.getI64Type()));
    };
    int64_t sign = counted.countsDown ? -1 : 1;
    LinearForm limit = read(counted.limit, counted.isUnsigned).plus({{}, -counted.shift});
    return {read(counted.first, counted.startIsUnsigned).times(sign),
            limit.times(sign).plus({{}, counted.isInclusive}),
            LinearForm::of(counted.step).times(sign)};
  }

  /// Builds whether the step that ends the loop stays within the variable's type. Null if it must.
  Value buildWrapTest(ScalarBuilder &builder, const CountedLoop &counted,
                      const std::array<LinearForm, 3> &forms) {
    Type wide = builder.getI64Type();
    bool isWide = counted.variable.getType() == wide;
    // A counter that starts this far out may well get past the limit that `readBounds` gives it.
    bool mayStartFar = isWide && (counted.isUnsigned || !counted.neverOverflows) &&
                       !indices.isWithin(forms[0], INT64_MIN, int64_t(1) << 61);
    if (counted.neverOverflows && !mayStartFar &&
        (!counted.startIsUnsigned || indices.isNonNegative(counted.first)))
      return {};
    if (isWide) {
      // Smaller steps would take millions of trips to come near the end of the type.
      constexpr int64_t longStep = int64_t(1) << 42;
      if (!mayStartFar && indices.isWithin(forms[2], 0, longStep))
        return {};
      return builder.compare(Predicate::ule, builder.bitOr(counted.limit, counted.step),
                             int64_t(1) << 62);
    }
    std::optional<int64_t> step = getConstant(counted.step);
    LinearForm furthest = forms[1].plus(forms[2]).plus({{}, -1});
    int64_t last = counted.startIsUnsigned ? UINT32_MAX : INT32_MAX;
    if ((step && llvm::isPowerOf2_64(std::abs(*step))) ||
        indices.isWithin(furthest, INT64_MIN, last))
      return {};
    return builder.compare(Predicate::sle, furthest.build(builder, wide), last);
  }

  /// Returns 32-bit bounds where they hold the same numbers.
  std::array<Value, 3> buildBounds(ScalarBuilder &builder, const CountedLoop &counted,
                                   const std::array<LinearForm, 3> &forms) {
    auto fits = [&](const LinearForm &form) {
      return indices.isWithin(form, INT32_MIN, INT32_MAX);
    };
    bool isPlain = !counted.isUnsigned && !counted.countsDown && counted.shift == 0 &&
                   counted.limit.getType().isInteger(32) &&
                   (!counted.isInclusive || counted.neverOverflows);
    // The step that ends the loop must not overflow either.
    LinearForm furthest = forms[1].plus(forms[2]).plus({{}, -1});
    bool isNarrow = counted.variable.getType().isInteger(32) &&
                    (isPlain || (llvm::all_of(forms, fits) && fits(furthest)));
    Type type = builder.getIntegerType(isNarrow ? 32 : 64);
    return {forms[0].build(builder, type), forms[1].build(builder, type),
            forms[2].build(builder, type)};
  }

  IndexAnalysis indices;
  scf::WhileOp loop;
  scf::ForOp raised;
};

/// Outer loops go first, and a `while` that is kept for wrapping counters is left as it is. A nest
/// would otherwise double in size at each level.
void raiseLoopsIn(Kernel kernel, Operation *root) {
  SmallVector<scf::WhileOp> outermost;
  root->walk<WalkOrder::PreOrder>([&](scf::WhileOp loop) {
    if (loop == root)
      return WalkResult::advance();
    outermost.push_back(loop);
    return WalkResult::skip();
  });
  for (scf::WhileOp loop : outermost) {
    Raiser raiser(kernel, loop);
    std::optional<CountedLoop> counted = raiser.match();
    raiseLoopsIn(kernel, counted ? raiser.rewrite(*counted) : loop.getOperation());
  }
}

void substituteInductions(scf::ForOp loop) {
  if (!getConstant(loop.getStep()))
    return;
  ScalarBuilder builder(loop);
  for (auto [carried, first, next] :
       llvm::zip(loop.getRegionIterArgs(), loop.getInitArgs(), loop.getYieldedValues())) {
    Value increment = getIncrement(next, carried, loop);
    if (!increment)
      continue;
    builder.setInsertionPointToStart(loop.getBody());
    Value distance = builder.sub(loop.getInductionVar(), loop.getLowerBound());
    Value trips = builder.unsignedCast(builder.udiv(distance, loop.getStep()), carried.getType());
    Value advance = builder.mul(trips, increment);
    carried.replaceAllUsesWith(builder.add(first, advance));
  }
}

} // namespace

void raiseCountedLoops(Kernel kernel) {
  raiseLoopsIn(kernel, kernel.getFunction());
  for (scf::ForOp loop : collect<scf::ForOp>(kernel))
    substituteInductions(loop);
}

} // namespace weft::simt
