//===- ExposeReductions.cpp - Give each sum one plain step a trip ---------===//
//
// Three spellings hide a reduction: a counter that starts at the thread's own row, a step under a
// condition, and a loop unrolled by hand.
//
//   for (i = row; i < row + n; ++i)    ->   for (k = 0; k < n; ++k) i = row + k;
//   if (k < n) s += a[k];              ->   s += k < n ? a[k] : -0.0f;
//   s += a[2 * k]; s += a[2 * k + 1];  ->   s += a[k];   in a loop of twice the length
//
// All keep every bit of the result. None is a gain by itself, so `tile` keeps them only where
// the loop then becomes an axis.
//
//===----------------------------------------------------------------------===//

#include "LoopReductions.h"

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/LaunchValues.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// Counts from zero if all threads make the same number of trips, or stop sooner at a minimum.
void countFromZero(Kernel kernel, scf::ForOp loop) {
  IndexAnalysis indices(kernel);
  Value first = loop.getLowerBound();
  Value end = loop.getUpperBound();
  if (isLaunchValue(kernel, first) || !getConstant(loop.getStep()))
    return;
  SmallVector<Value> limits = {end};
  if (auto sooner = end.getDefiningOp<arith::MinSIOp>())
    limits = sooner.getOperands();
  for (Value limit : limits) {
    LinearForm length = indices.getExactForm(limit).minus(indices.getExactForm(first));
    if (!indices.isWithin(length, INT32_MIN, smallLimit) ||
        !llvm::all_of(length.terms,
                      [&](const auto &term) { return isLaunchValue(kernel, term.atom); }))
      continue;
    ScalarBuilder builder(loop);
    Type type = first.getType();
    scf::ForOp counted = builder.loop(
        builder.zero(type), length.build(builder, type), loop.getStep(), loop.getInitArgs(),
        [&](Value trip, ValueRange carried) -> SmallVector<Value> {
          Value counter = builder.addNoWrap(first, trip);
          Value exists = limit == end ? builder.boolean(true)
                                      : builder.compare(arith::CmpIPredicate::slt, counter,
                                                        limits[limit == limits[0]]);
          return builder
              .guard(exists, carried, [&] { return builder.inlineTrip(loop, counter, carried); })
              .getResults();
        });
    loop.replaceAllUsesWith(counted);
    return loop.erase();
  }
}

/// The step from `carried` to `next`, if nothing else uses `next` and its terms can be replaced.
std::optional<Reduction> matchPlainStep(Value carried, Value next) {
  std::optional<Reduction> reduction = matchStep(carried, next);
  if (!reduction || !next.hasOneUse() || isa<arith::SelectOp>(reduction->step))
    return std::nullopt;
  return reduction;
}

/// Terms with which the step changes nothing.
SmallVector<Value> buildIdleTerms(ScalarBuilder &builder, const Reduction &reduction) {
  Type type = reduction.terms[0].getType();
  if (isa<arith::SubFOp>(reduction.step))
    return {builder.zero(type)};
  SmallVector<Value> terms = {
      arith::ConstantOp::create(builder, getIdentity(reduction.combiner, type))};
  if (reduction.terms.size() == 2)
    terms.push_back(builder.zero(type));
  return terms;
}

Value buildStep(ScalarBuilder &builder, const Reduction &reduction, Value carried,
                ValueRange terms) {
  Operation *step = builder.clone(*reduction.step);
  for (OpOperand &operand : step->getOpOperands())
    if (operand.get() != carried) {
      operand.set(terms.front());
      terms = terms.drop_front();
    }
  return step->getResult(0);
}

void liftFromSelect(arith::SelectOp select) {
  for (bool stepsIfTrue : {true, false}) {
    Value carried = stepsIfTrue ? select.getFalseValue() : select.getTrueValue();
    Value next = stepsIfTrue ? select.getTrueValue() : select.getFalseValue();
    std::optional<Reduction> reduction = matchPlainStep(carried, next);
    if (!reduction)
      continue;
    ScalarBuilder builder(select);
    SmallVector<Value> terms = buildIdleTerms(builder, *reduction);
    for (auto [term, taken] : llvm::zip(terms, reduction->terms))
      term = builder.select(select.getCondition(), stepsIfTrue ? taken : term,
                            stepsIfTrue ? term : taken);
    select.replaceAllUsesWith(buildStep(builder, *reduction, carried, terms));
    select.erase();
    return reduction->step->erase();
  }
}

void liftFromBranch(scf::IfOp branch) {
  for (unsigned index = 0, count = branch.getNumResults(); index < count; ++index)
    for (bool stepsIfTrue : {true, false}) {
      scf::YieldOp busy = stepsIfTrue ? branch.thenYield() : branch.elseYield();
      scf::YieldOp idle = stepsIfTrue ? branch.elseYield() : branch.thenYield();
      Value carried = idle.getOperand(index);
      std::optional<Reduction> reduction = matchPlainStep(carried, busy.getOperand(index));
      if (!reduction || reduction->step->getParentOp() != branch)
        continue;
      ScalarBuilder builder(branch);
      busy.getResultsMutable().append(reduction->terms);
      idle.getResultsMutable().append(buildIdleTerms(builder, *reduction));
      auto wider = scf::IfOp::create(builder, busy.getOperandTypes(), branch.getCondition());
      wider.getThenRegion().takeBody(branch.getThenRegion());
      wider.getElseRegion().takeBody(branch.getElseRegion());
      SmallVector<Value> results(wider.getResults().drop_back(reduction->terms.size()));
      results[index] = buildStep(builder, *reduction, carried,
                                 wider.getResults().take_back(reduction->terms.size()));
      branch.replaceAllUsesWith(results);
      branch.erase();
      branch = wider;
      break;
    }
}

/// Finds out whether a loop's trip is several copies of a shorter one, whose loads each advance by
/// a fixed amount from copy to copy.
class Reroller {
public:
  Reroller(Kernel kernel, scf::ForOp loop) : indices(kernel), loop(loop) {}

  bool match() {
    if (loop.getNumResults() != 1 || !getConstant(loop.getStep()) ||
        !llvm::all_of(loop.getBody()->without_terminator(), [](Operation &op) {
          auto load = dyn_cast<LoadOp>(op);
          return load ? !load.getIsVolatile() : isPure(&op) && !op.getNumRegions();
        }))
      return false;
    for (Value sum = loop.getRegionIterArg(0); sum != loop.getYieldedValues()[0];) {
      Operation *user = sum.hasOneUse() ? *sum.user_begin() : nullptr;
      std::optional<Reduction> step = user && user->getNumResults() == 1
                                          ? matchPlainStep(sum, user->getResult(0))
                                          : std::nullopt;
      if (!step)
        return false;
      steps.push_back(*step);
      sum = user->getResult(0);
    }
    return steps.size() > 1 && llvm::all_of(llvm::seq<int64_t>(1, count()), [&](int64_t copy) {
             return steps[0].step->getName() == steps[copy].step->getName() &&
                    llvm::all_of_zip(steps[0].terms, steps[copy].terms,
                                     [&](Value a, Value b) { return isCopy(a, b, copy); });
           });
  }

  void rewrite() {
    ScalarBuilder builder(loop);
    Type wide = builder.getI64Type();
    Value first = builder.signedCast(loop.getLowerBound(), wide);
    Value end = builder.signedCast(loop.getUpperBound(), wide);
    int64_t step = getConstant(loop.getStep()).value_or(1);
    Value span = builder.binary<arith::MaxSIOp>(builder.sub(end, first), 0);
    Value trips = builder.mul(builder.udiv(builder.add(span, step - 1), step), count());
    scf::ForOp rolled = builder.loop(builder.i64(0), trips, builder.i64(1), loop.getInitArgs(),
                                     [&](Value counter, ValueRange carried) -> SmallVector<Value> {
                                       IRMapping mapping;
                                       mapping.map(loop.getInductionVar(), loop.getLowerBound());
                                       mapping.map(loop.getRegionIterArgs(), carried);
                                       for (Operation &op : loop.getBody()->without_terminator()) {
                                         Operation *copy = builder.clone(op, mapping);
                                         if (int64_t advance = advances.lookup(&op)) {
                                           auto load = cast<LoadOp>(copy);
                                           ScalarBuilder before(load);
                                           load.getOffsetMutable().assign(before.add(
                                               load.getOffset(), before.mul(counter, advance)));
                                           load.setAlign(llvm::MinAlign(load.getAlign(), advance));
                                         }
                                       }
                                       return {mapping.lookup(steps[0].step->getResult(0))};
                                     });
    loop.replaceAllUsesWith(rolled.getResults());
    loop.erase();
  }

private:
  int64_t count() const { return std::ssize(steps); }

  /// Whether `later` is what `first` would be `copy` short trips on.
  bool isCopy(Value first, Value later, int64_t copy) {
    if (isInvariantIn(first, loop))
      return first == later;
    Operation *a = first.getDefiningOp();
    Operation *b = later.getDefiningOp();
    constexpr unsigned maxComparisons = 4096;
    if (!a || !b || a->getName() != b->getName() || first.getType() != later.getType() ||
        ++comparisons > maxComparisons)
      return false;
    auto load = dyn_cast<LoadOp>(a);
    if (!load)
      return a->getAttrDictionary() == b->getAttrDictionary() &&
             llvm::all_of_zip(a->getOperands(), b->getOperands(),
                              [&](Value x, Value y) { return isCopy(x, y, copy); });

    LinearForm from = indices.getModularForm(load.getOffset());
    LinearForm perTrip = LinearForm{{}, from.getCoefficient(loop.getInductionVar())}.times(
        getConstant(loop.getStep()).value_or(1));
    int64_t advance = advances[a] = perTrip.constant / count();
    LinearForm distance = indices.getModularForm(cast<LoadOp>(b).getOffset()).minus(from);
    return load.getRoot() == cast<LoadOp>(b).getRoot() && perTrip.constant % count() == 0 &&
           distance.isConstant() && distance.constant == advance * copy &&
           llvm::all_of(from.terms, [&](const LinearForm::Term &term) {
             return term.atom == loop.getInductionVar() || isInvariantIn(term.atom, loop);
           });
  }

  IndexAnalysis indices;
  scf::ForOp loop;
  SmallVector<Reduction> steps;
  /// For each load of the first copy, in bytes.
  DenseMap<Operation *, int64_t> advances;
  unsigned comparisons = 0;
};

} // namespace

void exposeReductions(Kernel kernel) {
  auto findLoops = [&] {
    return llvm::filter_to_vector(collect<scf::ForOp>(kernel), isInnermostLoop);
  };
  for (scf::ForOp loop : findLoops())
    countFromZero(kernel, loop);
  for (scf::ForOp loop : findLoops()) {
    for (arith::SelectOp select : collect<arith::SelectOp>(loop))
      liftFromSelect(select);
    for (scf::IfOp branch : collect<scf::IfOp>(loop))
      liftFromBranch(branch);
    if (Reroller reroller(kernel, loop); reroller.match())
      reroller.rewrite();
  }
}

} // namespace weft::simt
