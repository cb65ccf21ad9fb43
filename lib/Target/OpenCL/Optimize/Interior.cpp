//===- Interior.cpp - A kernel as it runs far from any boundary -----------===//
//
//   if (x + j - 2 >= 0 && x + j - 2 < width) A   ->   A, where 2 <= first x and last x + 2 < width
//
// A position is taken to lie above a small constant, and below anything else. A wrong guess only
// sends more groups down the general path.
//
//===----------------------------------------------------------------------===//

#include "Interior.h"

#include "weft/Analysis/LaunchValues.h"
#include "weft/Transforms/Passes.h"

namespace weft::opencl {
namespace {

constexpr int64_t maxLowerBound = 32;

/// A global id, alone or times a number, as in `id * length`.
struct ScaledId {
  GlobalIdOp id;
  Value scale;
};

ScaledId getScaledId(Value atom) {
  if (auto product = atom.getDefiningOp<arith::MulIOp>(); product && hasNoSignedWrap(atom))
    for (unsigned side : {0, 1})
      if (auto id = product->getOperand(side).getDefiningOp<GlobalIdOp>())
        return {id, product->getOperand(1 - side)};
  return {atom.getDefiningOp<GlobalIdOp>(), {}};
}

bool isPosition(const LinearForm &form) {
  return llvm::any_of(form.terms, [](const auto &term) { return getScaledId(term.atom).id; });
}

} // namespace

Interior::Interior(Kernel kernel) : kernel(kernel), indices(kernel) {
  IRMapping toCopy;
  copy = cast<func::FuncOp>(kernel.getFunction()->clone(toCopy));
  for (Operation *op : collect<Operation *>(kernel))
    if (Value decided = decide(op, toCopy)) {
      toCopy.lookup(op->getResult(0)).replaceAllUsesWith(decided);
      toCopy.map(op->getResult(0), decided);
    }
  simplify(getKernel());
}

/// The form at the ends of its loops that make it least, if the launch fixes all but its position.
std::optional<LinearForm> Interior::getLeast(LinearForm form) {
  for (LinearForm::Term term : form.terms) {
    // The sum is built in 64 bits, and must not overflow them.
    if (!llvm::isInt<16>(term.coefficient) || !llvm::isInt<48>(form.constant))
      return std::nullopt;
    if (scf::ForOp loop = getLoopOfCounter(term.atom))
      return getLeast(
          form.minus({{term}}).plus(indices.getLeastEnd(loop, term.coefficient), term.coefficient));
    auto [id, scale] = getScaledId(term.atom);
    Value fixed = id ? scale : term.atom;
    if (fixed && (!isLaunchValue(kernel, fixed) || (id && !indices.isNonNegative(scale))))
      return std::nullopt;
  }
  return form;
}

bool Interior::assumeNonNegative(Value value) {
  if (indices.isNonNegative(value))
    return true;
  // Several tests of signs arrive as one.
  if (auto bits = value.getDefiningOp<arith::OrIOp>())
    return assumeNonNegative(bits.getLhs()) && assumeNonNegative(bits.getRhs());
  std::optional<LinearForm> least = getLeast(indices.getExactForm(value));
  if (least)
    margins.push_back(*least);
  return least.has_value();
}

/// Returns whether the first operand is taken to be the lesser.
std::optional<bool> Interior::assumeOrder(const OrderTest &test) {
  LinearForm left = indices.getExactForm(test.a), right = indices.getExactForm(test.b);
  if (isPosition(left) == isPosition(right))
    return std::nullopt;
  const LinearForm &limit = isPosition(left) ? right : left;
  bool isLowerBound = limit.isConstant() && limit.constant <= maxLowerBound;
  bool isLess = isPosition(left) != isLowerBound;
  LinearForm distance = isLess ? right.minus(left) : left.minus(right);
  std::optional<LinearForm> least = getLeast(distance.plus({{}, -test.getGap(isLess)}));
  if (!least || (test.isUnsigned && !assumeNonNegative(isLess ? test.a : test.b)))
    return std::nullopt;
  margins.push_back(*least);
  return isLess;
}

/// What the op gives in the copy, or null.
Value Interior::decide(Operation *op, IRMapping &toCopy) {
  std::optional<OrderTest> test = OrderTest::match(op);
  if (!test)
    return {};
  OrderTest copied = {toCopy.lookup(op), toCopy.lookup(test->a), toCopy.lookup(test->b),
                      test->isUnsigned};
  auto comparison = dyn_cast<arith::CmpIOp>(op);
  auto isTest = [&](Predicate predicate, int64_t limit) {
    return comparison && comparison.getPredicate() == predicate && getConstant(test->b) == limit;
  };
  if (test->a.getDefiningOp<arith::OrIOp>() &&
      (isTest(Predicate::sgt, -1) || isTest(Predicate::slt, 0)))
    return assumeNonNegative(test->a) ? copied.buildResult(/*isLess=*/false) : Value();
  std::optional<bool> isLess = assumeOrder(*test);
  return isLess ? copied.buildResult(*isLess) : Value();
}

Value Interior::buildTest(ScalarBuilder &builder, const Tiling &tiling, const Plan &plan) const {
  Position first, last;
  Value holds;
  for (unsigned dim = 0; dim < 3; ++dim) {
    first[dim] = tiling.getOrigin(builder, dim);
    last[dim] = builder.add(first[dim], plan.getExtent(dim) - 1);
    holds = builder.logicalAnd(holds, tiling.isInGrid(builder, dim, last[dim]));
  }
  Type wide = builder.getI64Type();
  for (auto [index, margin] : llvm::enumerate(margins)) {
    auto isImpliedBy = [&](const auto &other) {
      LinearForm excess = margin.minus(other.value());
      return excess.isConstant() &&
             (excess.constant > 0 || (excess.constant == 0 && other.index() < index));
    };
    if (llvm::any_of(llvm::enumerate(margins), isImpliedBy))
      continue;
    LinearForm least = margin;
    for (LinearForm::Term &term : least.terms) {
      auto [id, scale] = getScaledId(term.atom);
      term.atom =
          id ? (term.coefficient > 0 ? first : last)[id.getDim()] : recompute(builder, term.atom);
      if (scale)
        term.atom = builder.mul(builder.signedCast(term.atom, wide),
                                builder.signedCast(recompute(builder, scale), wide));
      // A larger number could overflow the sum.
      if (term.atom.getType().isInteger(64)) {
        constexpr int64_t reach = int64_t(1) << 44;
        holds = builder.logicalAnd(
            holds, builder.compare(Predicate::ult, builder.add(term.atom, reach), 2 * reach));
      }
    }
    LinearForm debts =
        least.filter([](const auto &term) { return term.coefficient < 0; }).times(-1);
    Value credit = least.plus(debts).build(builder, wide);
    holds = builder.logicalAnd(holds,
                               builder.compare(Predicate::sle, debts.build(builder, wide), credit));
  }
  return holds ? holds : builder.boolean(true);
}

} // namespace weft::opencl
