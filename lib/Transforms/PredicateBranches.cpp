//===- PredicateBranches.cpp - Turn divergence into masks -----------------===//
//
// A Triton program takes one path for a whole tile, so a branch that differs between lanes becomes
// a mask on the effects inside it, and a select on its results.
//
//   scf.if %inBounds { simt.store %out[%i] = %v }   ->   simt.store %out[%i] = %v mask %inBounds
//
// A divergent `scf.while` carries the mask of the lanes that are still in it, and the values with
// which the others left, and goes on while any lane remains. Uniform branches and loops stay.
//
// All masks are built first, while AxisAnalysis's conditions still exist; then the regions unfold.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AxisAnalysis.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

class Predicator {
public:
  explicit Predicator(Kernel kernel) : kernel(kernel), axes(kernel) {}

  void run() {
    SmallVector<Operation *> ops = collect<Operation *>(kernel);
    SmallVector<Operation *> divergent;
    for (Operation *op : ops) {
      if (auto branch = dyn_cast<scf::IfOp>(op); branch && !axes.isUniform(branch.getCondition()))
        divergent.push_back(op);
      auto loop = dyn_cast<scf::WhileOp>(op);
      if (loop && !axes.isUniform(loop.getConditionOp().getCondition())) {
        divergent.push_back(op);
        for (Region *region : loop.getRegions())
          running[region] =
              region->addArgument(IntegerType::get(op->getContext(), 1), op->getLoc());
      }
    }
    for (Operation *op : ops) {
      if (auto access = dyn_cast<Access>(op))
        maskAccess(access);
      else if (auto reduce = dyn_cast<ReduceOp>(op))
        maskReduction(reduce);
    }
    for (Operation *op : divergent)
      buildTests(op);
    for (Operation *op : divergent) {
      if (auto branch = dyn_cast<scf::IfOp>(op))
        flatten(branch);
      else
        runInLockstep(cast<scf::WhileOp>(op));
    }
  }

private:
  const Activity &getActivity(Operation *op) { return axes.getActivity(op->getParentRegion()); }

  /// Null for no conjuncts. Those of one shape are combined first, which keeps tensors small.
  Value conjoin(ScalarBuilder &builder, ArrayRef<const Conjunct *> conjuncts, Value mask = {}) {
    std::map<AxisSet, Value> byShape;
    if (mask)
      byShape[0] = mask;
    for (const Conjunct *conjunct : conjuncts) {
      Value holds = conjunct->loopRegion ? running.at(conjunct->loopRegion) : conjunct->condition;
      Value &part = byShape[conjunct->axes];
      part = builder.logicalAnd(part, conjunct->negated ? builder.logicalNot(holds) : holds);
    }
    Value all;
    for (auto [shape, part] : byShape)
      all = builder.logicalAnd(all, part);
    return all;
  }

  Value conjoin(ScalarBuilder &builder, const Activity &activity) {
    return conjoin(builder,
                   SmallVector<const Conjunct *>(llvm::make_pointer_range(activity.conjuncts)));
  }

  Value buildMask(ScalarBuilder &builder, const Activity::Projection &projection) {
    Value anyLane;
    for (const Conjunct *conjunct : projection.atFirstLane) {
      const Conjunct::Bound &bound = *conjunct->bound;
      LinearForm value = bound.value.minus(bound.value.filter(
          [&](const auto &term) { return axes.getAxes(term.atom) & ~projection.axes; }));
      Type type = bound.limit.getType();
      // The first lane may be inactive, with a position outside its type's range.
      bool isUniform = !(conjunct->axes & projection.axes);
      if (!axes.getIndices().isWithin(value, llvm::minIntN(type.getIntOrFloatBitWidth()),
                                      isUniform ? INT64_MAX
                                                : llvm::maxIntN(type.getIntOrFloatBitWidth())))
        type = builder.getI64Type();
      Value first = value.build(builder, type);
      anyLane = builder.logicalAnd(
          anyLane, builder.compare(bound.predicate, first, builder.signedCast(bound.limit, type)));
    }
    return conjoin(builder, projection.kept, anyLane);
  }

  void maskAccess(Access access) {
    if (axes.isSafeUnmasked(access))
      return;
    const Activity &activity = getActivity(access);
    Activity::Projection projection = activity.project(axes.getAxes(access));
    ScalarBuilder builder(access);
    if (Value mask = buildMask(builder, projection))
      access.getMaskMutable().assign(mask);

    for (const Conjunct &conjunct : activity.conjuncts)
      if (conjunct.loopRegion && !llvm::is_contained(projection.kept, &conjunct))
        needsALane.insert(conjunct.loopRegion->getParentOp());
    if (isa<LoadOp>(*access) && isa<scf::IfOp>(access->getParentOp())) {
      size_t outer = getActivity(access->getParentOp()).conjuncts.size();
      if (llvm::all_of(llvm::drop_begin(activity.conjuncts, outer), [&](const Conjunct &conjunct) {
            return llvm::is_contained(projection.kept, &conjunct);
          }))
        zeroOffBranch.insert(access);
    }
  }

  void maskReduction(ReduceOp reduce) {
    ScalarBuilder builder(reduce);
    if (Value mask = conjoin(builder, getActivity(reduce)))
      reduce.getValueMutable().assign(builder.select(
          mask, reduce.getValue(),
          arith::ConstantOp::create(builder, getIdentity(reduce.getCombiner(), reduce.getType()))));
  }

  static Value anyLane(ScalarBuilder &builder, Value mask) {
    return ReduceOp::create(builder, Combiner::Or, Scope::Block, mask);
  }

  /// Builds the scalar that says whether any lane enters a guarded side, or stays in a loop.
  void buildTests(Operation *op) {
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      scf::ConditionOp exit = loop.getConditionOp();
      ScalarBuilder builder(exit);
      Value stays = builder.bitAnd(running.at(&loop.getBefore()), exit.getCondition());
      exit.getArgsMutable().append(stays);
      exit.getConditionMutable().assign(
          anyLane(builder, builder.logicalAnd(conjoin(builder, getActivity(loop)), stays)));
      return;
    }
    for (Region &side : op->getRegions()) {
      if (!axes.isGuarded(&side))
        continue;
      Activity inside = axes.getActivity(&side);
      inside.inhabited = getActivity(op).inhabited;
      Activity::Projection projection = inside.project(0);
      ScalarBuilder builder(op);
      if (Value mask = buildMask(builder, projection))
        entered[&side] = projection.axes ? anyLane(builder, mask) : mask;
    }
  }

  /// Moves one side's code before the branch, and returns the values that it yields.
  SmallVector<Value> unfold(ScalarBuilder &builder, Region &side) {
    if (side.empty())
      return {};
    Block &body = side.front();
    SmallVector<Value> yielded(body.getTerminator()->getOperands());
    Operation *destination = side.getParentOp();
    if (Value condition = entered.lookup(&side)) {
      SmallVector<Value> inner = llvm::filter_to_vector(yielded, [&](Value value) {
        return value.getParentBlock() == &body && !value.getDefiningOp<ub::PoisonOp>();
      });
      SmallVector<Value> zeros =
          llvm::map_to_vector(inner, [&](Value value) { return builder.zero(value.getType()); });
      scf::IfOp guard = builder.guard(condition, zeros, [&] { return inner; });
      for (auto [value, result] : llvm::zip(inner, guard.getResults()))
        llvm::replace(yielded, value, Value(result));
      destination = guard.thenYield();
    }
    destination->getBlock()->getOperations().splice(
        destination->getIterator(), body.getOperations(), body.begin(), std::prev(body.end()));
    return yielded;
  }

  void flatten(scf::IfOp branch) {
    ScalarBuilder builder(branch);
    // `c ? p[i] : constant` is just a masked load.
    auto foldIntoLoad = [&](Value value, Value other) {
      auto load = value.getDefiningOp<LoadOp>();
      TypedAttr constant;
      if (!load || load->getParentOp() != branch || !zeroOffBranch.contains(load) ||
          !matchPattern(other, m_Constant(&constant)))
        return false;
      if (matchPattern(other, m_Zero()) || matchPattern(other, m_PosZeroFloat()))
        return true;
      // Inline assembly gives only zeros, and so does a branch that is skipped.
      if (!value.hasOneUse() || isIn(load.getRoot(), Space::Shared) ||
          entered.contains(&branch.getThenRegion()))
        return false;
      load.setOtherwiseAttr(constant);
      return true;
    };
    SmallVector<bool> needsNoSelect;
    for (unsigned i = 0; i < branch.getNumResults(); ++i)
      needsNoSelect.push_back(
          foldIntoLoad(branch.thenYield().getOperand(i), branch.elseYield().getOperand(i)));
    // Loads of inner branches are now ops of this one, but were not zero off it alone.
    for (Region *side : branch.getRegions())
      for (Operation &op : side->getOps())
        zeroOffBranch.erase(&op);

    auto [ifTrue, ifFalse] =
        unfoldSides(branch, [&](Region &side) { return unfold(builder, side); });
    for (auto [result, a, b, plain] :
         llvm::zip(branch.getResults(), ifTrue, ifFalse, needsNoSelect))
      result.replaceAllUsesWith(plain ? a : builder.select(branch.getCondition(), a, b));
    branch.erase();
  }

  void runInLockstep(scf::WhileOp loop) {
    scf::ConditionOp exit = loop.getConditionOp();
    scf::YieldOp again = loop.getYieldOp();
    again.getResultsMutable().append(running.at(&loop.getAfter()));
    ScalarBuilder outside(loop);
    ScalarBuilder inside(exit);
    SmallVector<Value> initial(loop.getInits());
    initial.push_back(outside.boolean(true));

    // A lane's results are what it passed to the exit test on the last trip that it began.
    SmallVector<std::pair<Value, unsigned>> results;
    for (OpResult result : loop.getResults()) {
      if (result.use_empty())
        continue;
      // Flags are kept as words: AMD's LLVM in Triton 3.9 fails on some masks that outlive a loop.
      Value passed = exit.getArgs()[result.getResultNumber()];
      if (passed.getType().isInteger(1))
        passed = inside.unsignedCast(passed, inside.getI32Type());
      initial.push_back(outside.zero(passed.getType()));
      Value kept = loop.getBefore().addArgument(passed.getType(), result.getLoc());
      results.emplace_back(result, exit.getArgs().size());
      exit.getArgsMutable().append(inside.select(running.at(&loop.getBefore()), passed, kept));
      again.getResultsMutable().append(
          loop.getAfter().addArgument(passed.getType(), result.getLoc()));
    }

    auto lockstep = scf::WhileOp::create(outside, exit.getArgs().getTypes(), initial);
    lockstep.getBefore().takeBody(loop.getBefore());
    lockstep.getAfter().takeBody(loop.getAfter());
    if (!needsALane.contains(loop))
      lockstep->setAttr(mayOverrunAttr, outside.getUnitAttr());
    for (auto [result, position] : results) {
      Value kept = lockstep.getResult(position);
      result.replaceAllUsesWith(result.getType().isInteger(1)
                                    ? outside.compare(arith::CmpIPredicate::ne, kept, 0)
                                    : kept);
    }
    loop.erase();
  }

  Kernel kernel;
  AxisAnalysis axes;
  /// For each region of a divergent loop, the lanes that have not left.
  DenseMap<Region *, Value> running;
  /// For each guarded side of a branch, whether any lane takes it.
  DenseMap<Region *, Value> entered;
  /// Loads that give zero in the lanes that skip the branch around them.
  DenseSet<Operation *> zeroOffBranch;
  /// Loops with an access that counts on some lane being active.
  DenseSet<Operation *> needsALane;
};

} // namespace

void predicateBranches(Kernel kernel) {
  makeLoopsUniform(kernel);
  Predicator(kernel).run();
}

} // namespace weft::simt
