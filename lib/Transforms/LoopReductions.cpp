//===- LoopReductions.cpp - Loops whose trips can be depth lanes ----------===//
//
//   for (k = 0; k < n; ++k)        for (k0 = 0; k0 + 16 <= n; k0 += 16)
//     sum = fma(A(k), B(k), sum)     sum = simt.dot A(k0 + lane), B(k0 + lane), sum
//                                  ... and once more, masked, for the rest
//
// `simt.dot` adds in source order, so it serves every float sum: a plain one has the factor 1.
// Other reductions keep one partial result in each lane, and `simt.fold` them after the loop.
//
// Terms past the end are the identity, and are never loaded, so no NaN can come from them.
//
//===----------------------------------------------------------------------===//

#include "LoopReductions.h"
#include "LoopSplitting.h"

#include "weft/Analysis/LoopNest.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// `term > best ? term : best`, which passes over a NaN as `fmaxf` does. Its mirror image,
/// `best > term ? best : term`, takes a NaN and then forgets all before it, so it is not matched.
std::optional<Reduction> matchChoice(Value carried, arith::SelectOp choice) {
  using enum arith::CmpFPredicate;
  auto test = choice.getCondition().getDefiningOp<arith::CmpFOp>();
  bool takesIfTrue = choice.getFalseValue() == carried;
  Value term = takesIfTrue ? choice.getTrueValue() : choice.getFalseValue();
  if (!test || !llvm::is_contained(choice->getOperands(), carried) ||
      !llvm::is_contained(test->getOperands(), carried) ||
      !llvm::is_contained(test->getOperands(), term) || term == carried)
    return std::nullopt;
  auto isAnyOf = [&](std::initializer_list<arith::CmpFPredicate> list) {
    return llvm::is_contained(list, test.getPredicate());
  };
  if (!(takesIfTrue ? isAnyOf({OGT, OGE, OLT, OLE}) : isAnyOf({UGT, UGE, ULT, ULE})))
    return std::nullopt;
  bool takesLarger = isAnyOf({OGT, OGE, ULT, ULE}) == (test.getLhs() == term);
  return Reduction{takesLarger ? Combiner::Max : Combiner::Min, {term}, choice};
}

/// `if (term > best) best = term, where = k`.
std::optional<Reduction> matchPosition(scf::ForOp loop, Value carried, Value next) {
  using enum arith::CmpFPredicate;
  auto choice = next.getDefiningOp<arith::SelectOp>();
  if (!choice || choice.getTrueValue() != loop.getInductionVar() ||
      choice.getFalseValue() != carried)
    return std::nullopt;
  for (auto [index, best, nextBest] :
       llvm::enumerate(loop.getRegionIterArgs(), loop.getYieldedValues())) {
    auto leader = nextBest.getDefiningOp<arith::SelectOp>();
    auto test = choice.getCondition().getDefiningOp<arith::CmpFOp>();
    if (leader && isa<FloatType>(best.getType()) && test && leader.getCondition() == test &&
        leader.getFalseValue() == best && llvm::is_contained({OGT, OLT}, test.getPredicate()))
      return Reduction{Combiner::Min, {loop.getInductionVar()}, choice, false, index};
  }
  return std::nullopt;
}

/// Whether nothing but the loop's steps can tell what the reduction held before a trip.
bool hidesOldValue(scf::ForOp loop, Value carried, const Reduction &reduction) {
  auto choice = dyn_cast<arith::SelectOp>(reduction.step);
  if (!choice || reduction.positionOf)
    return carried.hasOneUse();
  return carried.hasNUses(2) &&
         llvm::all_of(choice.getCondition().getUsers(), [&](Operation *user) {
           return isa<arith::SelectOp>(user) && user->hasOneUse() &&
                  llvm::is_contained(loop.getYieldedValues(), user->getResult(0));
         });
}

class DepthRewriter {
public:
  DepthRewriter(Kernel kernel, scf::ForOp loop, ArrayRef<Reduction> reductions)
      : kernel(kernel), loop(loop), reductions(reductions), builder(loop),
        lanes(kernel.getTile()[AxisDepth]),
        depth(builder.mul(builder.signedCast(LaneOp::create(builder, AxisDepth),
                                             loop.getInductionVar().getType()),
                          loop.getStep())) {}

  void run(bool unrolled) {
    SmallVector<Value> values;
    for (auto [reduction, initial] : llvm::zip(reductions, loop.getInitArgs()))
      values.push_back(startsFromInitial(reduction) ? initial
                                                    : identity(reduction, initial.getType()));
    values = runHead(values);
    Value stride = builder.mul(loop.getStep(), lanes);
    Value end = endOfWholeStrides(builder, kernel, loop, stride);
    auto runWhole = [&](Value start, ValueRange carried) {
      return accumulate(computeTerms(start, carried), carried);
    };
    if (!unrolled)
      values = builder.loop(loop.getLowerBound(), end, stride, values, runWhole).getResults();
    for (Value start = loop.getLowerBound(); unrolled && getConstant(start) < getConstant(end);
         start = builder.add(start, stride))
      values = runWhole(start, values);

    scf::IfOp rest = builder.guard(isBelow(end, loop.getUpperBound()), values,
                                   [&] { return runMasked(end, reachesEnd(end), values); });
    for (auto [index, result] : llvm::enumerate(loop.getResults()))
      result.replaceAllUsesWith(finish(index, rest.getResults()));
    loop.erase();
  }

private:
  bool isDot(const Reduction &reduction) const {
    return isOrdered(kernel, reduction) || kernel.getTile()[AxisY] > 1;
  }
  static bool isChoice(const Reduction &reduction) {
    return isa<arith::SelectOp>(reduction.step) && !reduction.positionOf;
  }
  bool startsFromInitial(const Reduction &reduction) const {
    return isDot(reduction) || reduction.isPrefix || isChoice(reduction);
  }

  Value identity(const Reduction &reduction, Type type) {
    return arith::ConstantOp::create(builder, getIdentity(reduction.combiner, type));
  }
  Value isBelow(Value a, Value b) { return builder.compare(arith::CmpIPredicate::slt, a, b); }
  Value reachesEnd(Value start) { return isBelow(depth, builder.sub(loop.getUpperBound(), start)); }
  Value beats(const Reduction &choice, Value term, Value best) {
    using enum arith::CmpFPredicate;
    return arith::CmpFOp::create(builder, choice.combiner == Combiner::Max ? OGT : OLT, term, best);
  }

  /// A loop from 1 is cut where one from 0 would be, which keeps its loads aligned.
  SmallVector<Value> runHead(ValueRange carried) {
    int64_t first = getConstant(loop.getLowerBound()).value_or(0);
    if (first <= 0 || first >= lanes || getConstant(loop.getStep()) != 1 ||
        llvm::any_of(reductions, [](const Reduction &own) { return own.isPrefix; }))
      return carried;
    Value start = builder.zero(depth.getType());
    Value exists =
        builder.bitAnd(builder.logicalNot(isBelow(depth, loop.getLowerBound())), reachesEnd(start));
    loop.setLowerBound(builder.constant(depth.getType(), lanes));
    return runMasked(start, exists, carried);
  }

  /// Runs the body once in each lane, and returns the terms of all the reductions.
  SmallVector<Value> computeTerms(Value start, ValueRange carried) {
    IRMapping mapping;
    mapping.map(loop.getInductionVar(), builder.addNoWrap(start, depth));
    mapping.map(loop.getRegionIterArgs(), carried);
    for (Operation &op : loop.getBody()->without_terminator()) {
      Operation *copy = builder.clone(op, mapping);
      for (const Reduction &reduction : reductions)
        if (reduction.isPrefix && reduction.step == &op) {
          ScalarBuilder before(copy);
          Value term = mapping.lookupOrDefault(reduction.terms[0]);
          copy->setOperand(op.getOperand(1) == reduction.terms[0],
                           FoldOp::create(before, reduction.combiner, term, /*prefix=*/true));
        }
    }
    SmallVector<Value> terms;
    for (const Reduction &reduction : reductions)
      for (Value term : reduction.terms) {
        terms.push_back(mapping.lookupOrDefault(term));
        if (isa<arith::SubFOp>(reduction.step))
          terms.back() = arith::NegFOp::create(builder, terms.back());
      }
    return terms;
  }

  SmallVector<Value> runMasked(Value start, Value exists, ValueRange carried) {
    SmallVector<Value> padding;
    for (const Reduction &reduction : reductions) {
      padding.push_back(identity(reduction, reduction.terms[0].getType()));
      if (reduction.terms.size() == 2)
        padding.push_back(builder.zero(reduction.terms[1].getType()));
    }
    scf::IfOp terms = builder.guard(exists, padding, [&] { return computeTerms(start, carried); });
    return accumulate(terms.getResults(), carried);
  }

  SmallVector<Value> accumulate(ValueRange all, ValueRange carried) {
    SmallVector<ValueRange> terms;
    for (const Reduction &reduction : reductions) {
      terms.push_back(all.take_front(reduction.terms.size()));
      all = all.drop_front(reduction.terms.size());
    }
    SmallVector<Value> next;
    for (auto [reduction, own, value] : llvm::zip(reductions, terms, carried)) {
      if (std::optional<unsigned> leader = reduction.positionOf) {
        Value wins = beats(reductions[*leader], terms[*leader][0], carried[*leader]);
        next.push_back(builder.select(wins, own[0], value));
      } else if (isDot(reduction)) {
        Value first =
            own.size() == 2
                ? own.front()
                : arith::ConstantOp::create(builder, builder.getFloatAttr(value.getType(), 1));
        next.push_back(DotOp::create(builder, first, own.back(), value));
      } else if (own.size() == 2) {
        next.push_back(math::FmaOp::create(builder, own[0], own[1], value));
      } else {
        next.push_back(builder.combine(reduction.combiner, value,
                                       reduction.isPrefix ? fold(reduction, own[0]) : own[0]));
      }
    }
    return next;
  }

  Value fold(const Reduction &reduction, Value partial) {
    return FoldOp::create(builder, reduction.combiner, partial);
  }

  Value finish(unsigned index, ValueRange partials) {
    const Reduction &reduction = reductions[index];
    Value initial = loop.getInitArgs()[index];
    if (isDot(reduction) || reduction.isPrefix)
      return partials[index];
    if (!isa<arith::SelectOp>(reduction.step))
      return builder.combine(reduction.combiner, initial, fold(reduction, partials[index]));

    unsigned leader = reduction.positionOf.value_or(index);
    Value best = fold(reductions[leader], partials[leader]);
    Value found = best;
    if (reduction.positionOf) {
      Value holdsBest =
          arith::CmpFOp::create(builder, arith::CmpFPredicate::OEQ, partials[leader], best);
      found = fold(reduction, builder.select(holdsBest, partials[index],
                                             identity(reduction, initial.getType())));
    }
    // Unlike `fmaxf`, a choice keeps a NaN that it starts with.
    return builder.select(beats(reductions[leader], best, loop.getInitArgs()[leader]), found,
                          initial);
  }

  Kernel kernel;
  scf::ForOp loop;
  ArrayRef<Reduction> reductions;
  ScalarBuilder builder;
  int64_t lanes;
  /// How far this lane's counter is past the first lane's.
  Value depth;
};

} // namespace

std::optional<Reduction> matchStep(Value carried, Value next) {
  Operation *step = next.getDefiningOp();
  if (!step || llvm::count(step->getOperands(), carried) != 1 ||
      next.getType().getIntOrFloatBitWidth() < 8)
    return std::nullopt;
  if (auto choice = dyn_cast<arith::SelectOp>(step))
    return matchChoice(carried, choice);
  if (auto product = dyn_cast<math::FmaOp>(step); product && product.getC() == carried)
    return Reduction{Combiner::FloatAdd, {product.getA(), product.getB()}, step};
  bool subtracts = isa<arith::SubFOp>(step) && step->getOperand(0) == carried;
  std::optional<Combiner> combiner = subtracts ? Combiner::FloatAdd : getCombiner(step);
  if (!combiner)
    return std::nullopt;
  return Reduction{*combiner, {step->getOperand(step->getOperand(0) == carried)}, step};
}

std::optional<SmallVector<Reduction>> findReductions(scf::ForOp loop) {
  if (!isInnermostLoop(loop) || !getConstant(loop.getStep()))
    return std::nullopt;
  SmallVector<Reduction> reductions;
  for (auto [carried, next] : llvm::zip(loop.getRegionIterArgs(), loop.getYieldedValues())) {
    std::optional<Reduction> reduction = matchStep(carried, next);
    if (!reduction)
      reduction = matchPosition(loop, carried, next);
    // A 16-bit sum rounds at every step, which a matrix product's does not.
    if (!reduction || !hidesOldValue(loop, carried, *reduction) ||
        (isa<FloatType>(next.getType()) && next.getType().getIntOrFloatBitWidth() < 32))
      return std::nullopt;
    reduction->isPrefix = !next.hasOneUse();
    if (reduction->isPrefix && (isa<arith::SelectOp, arith::SubFOp, math::FmaOp>(reduction->step) ||
                                reduction->step->getParentOp() != loop))
      return std::nullopt;
    reductions.push_back(*reduction);
  }
  // One that is computed from a scan, as in an online softmax, has no simple step.
  if (reductions.size() > 1 &&
      llvm::any_of(reductions, [](const Reduction &own) { return own.isPrefix; }))
    return std::nullopt;
  return reductions;
}

bool isOrdered(Kernel kernel, const Reduction &reduction) {
  return reduction.combiner == Combiner::FloatAdd && !kernel.get(Kernel::Property::FastSums);
}

void runAlongDepth(Kernel kernel, scf::ForOp loop, ArrayRef<Reduction> reductions, bool unrolled) {
  DepthRewriter(kernel, loop, reductions).run(unrolled);
}

} // namespace weft::simt
