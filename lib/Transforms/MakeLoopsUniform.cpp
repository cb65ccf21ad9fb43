//===- MakeLoopsUniform.cpp - Give all lanes one loop counter -------------===//
//
// A counted loop whose bounds differ between lanes becomes a uniform loop around a branch, so that
// no trip needs a vote. A strided loop keeps its stride:
//
//   for (i = base + lane; i < n; i += s)   ->   for (u = base; u < n; u += s) if (u + lane < n)
//
// Any other runs for as many trips as its longest lane, which is found once before it starts.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AxisAnalysis.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

using Predicate = arith::CmpIPredicate;

/// Moves the loop's body under a new condition. `define` builds that, and the value that the body
/// sees as its counter.
scf::IfOp wrapBody(scf::ForOp loop, function_ref<std::pair<Value, Value>(ScalarBuilder &)> define) {
  Block *body = loop.getBody();
  Operation *first = &body->front();
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(loop.getInductionVar().getUses()));
  ScalarBuilder builder(first);
  builder.setLoc(loop.getLoc());
  auto [condition, counter] = define(builder);
  for (OpOperand *use : uses)
    use->set(counter);
  scf::IfOp guard = builder.guard(condition, ValueRange(loop.getRegionIterArgs()),
                                  [&] { return SmallVector<Value>(loop.getYieldedValues()); });
  guard.thenBlock()->getOperations().splice(guard.thenBlock()->begin(), body->getOperations(),
                                            first->getIterator(), std::prev(body->end()));
  body->getTerminator()->setOperands(guard.getResults());
  return guard;
}

bool shareStride(scf::ForOp loop, AxisAnalysis &axes) {
  // A lane that starts further on than this would idle for too many trips.
  constexpr int64_t maxHeadStart = 1 << 16;
  IndexAnalysis &indices = axes.getIndices();
  LinearForm start = indices.getModularForm(loop.getLowerBound());
  LinearForm own = start.filter([&](const auto &term) { return !axes.isUniform(term.atom); });
  if (!axes.isUniform(loop.getUpperBound()) || !axes.isUniform(loop.getStep()) ||
      !indices.isWithin(own, 0, maxHeadStart))
    return false;
  // A lane that is more than a step ahead counts further past the end than its thread would have.
  Type type = loop.getInductionVar().getType();
  if (type.isInteger(32) &&
      !indices.isWithin(own.minus(LinearForm::of(loop.getStep())), INT64_MIN, 0) &&
      !indices.isWithin(own.plus(LinearForm::of(loop.getUpperBound())), INT64_MIN, INT32_MAX))
    return false;

  ScalarBuilder outside(loop);
  Value headStart = own.build(outside, type);
  loop.setLowerBound(start.minus(own).build(outside, type));
  wrapBody(loop, [&](ScalarBuilder &builder) {
    Value counter = builder.addNoWrap(loop.getInductionVar(), headStart);
    return std::pair(builder.compare(Predicate::slt, counter, loop.getUpperBound()), counter);
  });
  return true;
}

/// Returns whether the loop, and so its results, are still there.
bool countTrips(Kernel kernel, scf::ForOp loop, AxisAnalysis &axes) {
  ScalarBuilder outside(loop);
  Value first = loop.getLowerBound();
  Value step = loop.getStep();
  Value zero = outside.zero(first.getType());
  Value one = outside.constant(first.getType(), 1);
  Value span = outside.sub(loop.getUpperBound(), first);
  Value whole =
      getConstant(step) == 1 ? span : outside.add(outside.udiv(outside.sub(span, 1), step), 1);
  Value trips =
      outside.select(outside.compare(Predicate::slt, first, loop.getUpperBound()), whole, zero);
  auto getCounter = [&](ScalarBuilder &builder, Value trip) {
    return getConstant(step) == 1 ? builder.addNoWrap(first, trip)
                                  : builder.add(first, builder.mul(trip, step));
  };
  auto runUnmasked = [&](Value count) {
    return outside.loop(zero, count, one, loop.getInitArgs(), [&](Value trip, ValueRange carried) {
      return outside.inlineTrip(loop, getCounter(outside, trip), carried);
    });
  };

  IndexAnalysis &indices = axes.getIndices();
  LinearForm length = indices.getExactForm(loop.getUpperBound()).minus(indices.getExactForm(first));
  std::optional<int64_t> fixedStep = getConstant(step);
  if (length.isConstant() && llvm::isInt<31>(length.constant) && fixedStep > 0) {
    Value count =
        outside.constant(first.getType(), llvm::divideCeilSigned(length.constant, *fixedStep));
    loop.replaceAllUsesWith(runUnmasked(count));
    loop.erase();
    return false;
  }

  // Lanes whose bounds are computed, not loaded, mostly agree, and need no mask for as long as they
  // do.
  Value start = zero;
  bool isComputed = llvm::none_of(length.terms, [](const LinearForm::Term &term) {
    return isa_and_present<LoadOp>(term.atom.getDefiningOp());
  });
  if (isComputed && isInnermostLoop(loop) && !kernel.get(Kernel::Property::Plain)) {
    // With no active lane the complement of the maximum is -1, which is no trips.
    Value fewest = outside.bitXor(
        ReduceOp::create(outside, Combiner::UMax, Scope::Block, outside.bitXor(trips, -1)), -1);
    start = outside.binary<arith::MaxSIOp>(fewest, zero);
    loop.getInitArgsMutable().assign(runUnmasked(start).getResults());
  }
  loop.setLowerBound(start);
  loop.setUpperBound(ReduceOp::create(outside, Combiner::UMax, Scope::Block, trips));
  loop.setStep(one);
  scf::IfOp guard = wrapBody(loop, [&](ScalarBuilder &builder) {
    Value trip = loop.getInductionVar();
    return std::pair(builder.compare(Predicate::slt, trip, trips), getCounter(builder, trip));
  });
  guard->setAttr(inhabitedAttr, outside.getUnitAttr());
  return true;
}

} // namespace

void makeLoopsUniform(Kernel kernel) {
  // Outer loops go first, since their new counters may make inner bounds simpler.
  for (bool changed = true; changed;) {
    changed = false;
    AxisAnalysis axes(kernel);
    kernel.getFunction().walk<WalkOrder::PreOrder>([&](scf::ForOp loop) {
      if (axes.isUniform(loop.getInductionVar()) && axes.isUniform(loop.getUpperBound()))
        return WalkResult::advance();
      changed = true;
      // The analysis has seen neither the new values in a loop nor the results of a new one.
      bool isKept = shareStride(loop, axes) || countTrips(kernel, loop, axes);
      return isKept ? WalkResult::skip() : WalkResult::interrupt();
    });
  }
}

} // namespace weft::simt
