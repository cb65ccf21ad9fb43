//===- Variance.cpp - Between which work-items each value may differ ------===//
//
// An optimistic fixed point. Positions spread through data flow, through the joins of branches and
// out of loops. Work-items that read one address together are taken to read one value.
//
//===----------------------------------------------------------------------===//

#include "Variance.h"

namespace weft::opencl {

std::optional<Dim3> getWorkGroup(Kernel kernel) {
  if (!kernel.getThreadAxes())
    return kernel.getBlock();
  TileShape tile = kernel.getTile();
  return Dim3{tile[AxisX], tile[AxisY], tile[AxisZ]};
}

bool isRegrouped(Kernel kernel) {
  GridMapping grid = kernel.getGrid();
  return getWorkGroup(kernel) != kernel.getBlock() || grid.multiply != grid.divide;
}

std::optional<unsigned> getPositionDim(Operation *op) {
  if (auto lane = dyn_cast_if_present<LaneOp>(op))
    return llvm::find(axisOfDim, lane.getDim()) - axisOfDim.begin();
  if (isa_and_present<ThreadIdOp, GlobalIdOp>(op))
    return op->getAttrOfType<IntegerAttr>("dim").getInt();
  return std::nullopt;
}

Variance::Variance(Kernel kernel) : group(getWorkGroup(kernel)), indices(kernel) {
  widen(kernel.getBody().getArguments(), 0);
  do {
    changed = false;
    for (Operation &op : kernel.getBody())
      visit(&op);
  } while (changed);
}

Variance::Set Variance::join(ValueRange values) const {
  Set all = 0;
  for (Value value : values)
    all |= sets.lookup(value);
  return all;
}

void Variance::widen(ValueRange values, Set more) {
  for (Value value : values) {
    Set &set = sets[value];
    changed |= (more & ~set) != 0;
    set |= more;
  }
}

Variance::Set Variance::getPositionVariance(unsigned dim) const {
  uint32_t faster = 1;
  for (unsigned inner = 0; group && inner < dim; ++inner)
    faster *= (*group)[inner];
  return along(dim) | (faster % warpSize == 0 ? 0 : inWarp);
}

/// Recognises a warp's number, as in `threadIdx.x / 32`.
bool Variance::isSameInWarp(Value dividend, int64_t divisor) {
  if (!group || (*group)[0] % warpSize != 0 || divisor % warpSize != 0)
    return false;
  LinearForm form = indices.getModularForm(dividend);
  LinearForm lanes = form.filter([&](const auto &term) { return join(term.atom) & inWarp; });
  return lanes.terms.size() == 1 && lanes.terms[0].coefficient == 1 &&
         getPositionDim(lanes.terms[0].atom.getDefiningOp()) == 0U &&
         indices.getDivisor(form.minus(lanes)) % warpSize == 0;
}

Variance::Set Variance::getOwnVariance(Operation *op) {
  Set operands = join(op->getOperands());
  if (std::optional<unsigned> dim = getPositionDim(op))
    return getPositionVariance(*dim);
  return TypeSwitch<Operation *, Set>(op)
      .Case<WarpLaneOp, ClockOp, WarpProductOp>([&](auto) { return everywhere; })
      .Case([&](Access access) { return isSynchronizing(access) ? everywhere : operands; })
      // Each work-item has a frame of its own, to which a generic pointer leads only from here.
      .Case([&](BufferOp buffer) { return buffer.getSpace() == Space::Local ? everywhere : 0; })
      .Case([&](ShuffleOp shuffle) { return inGroup | join(shuffle.getLane()); })
      .Case([&](ReduceOp reduce) { return reduce.getScope() == Scope::Warp ? inGroup : 0; })
      .Case([&](arith::DivUIOp quotient) {
        bool isSame = isSameInWarp(quotient.getLhs(), getConstant(quotient.getRhs()).value_or(1));
        return isSame ? operands & ~inWarp : operands;
      })
      .Case([&](arith::CmpIOp test) {
        bool isBelow = llvm::is_contained({Predicate::slt, Predicate::ult}, test.getPredicate());
        bool isSame =
            isBelow && isSameInWarp(test.getLhs(), getConstant(test.getRhs()).value_or(1));
        return isSame ? operands & ~inWarp : operands;
      })
      .Default([&](Operation *) { return operands; });
}

void Variance::visit(Operation *op) {
  auto flow = [&](ValueRange from, ValueRange to, Set control = 0) {
    for (auto [source, target] : llvm::zip(from, to))
      widen(target, join(source) | control);
  };
  auto visitRegion = [&](Region &region) {
    for (Operation &inner : region.getOps())
      visit(&inner);
  };
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    for (Region &side : op->getRegions()) {
      visitRegion(side);
      if (!side.empty())
        flow(side.front().getTerminator()->getOperands(), op->getResults(),
             join(branch.getCondition()));
    }
  } else if (auto counted = dyn_cast<scf::ForOp>(op)) {
    Set start = join({counted.getLowerBound(), counted.getStep()});
    widen(counted.getInductionVar(), start);
    flow(counted.getInitArgs(), counted.getRegionIterArgs());
    visitRegion(counted.getRegion());
    flow(counted.getYieldedValues(), counted.getRegionIterArgs());
    flow(counted.getRegionIterArgs(), op->getResults(), start | join(counted.getUpperBound()));
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    scf::ConditionOp exit = loop.getConditionOp();
    flow(loop.getInits(), loop.getBeforeArguments());
    visitRegion(loop.getBefore());
    flow(exit.getArgs(), loop.getAfterArguments());
    flow(exit.getArgs(), op->getResults(), join(exit.getCondition()));
    visitRegion(loop.getAfter());
    flow(loop.getYieldOp().getOperands(), loop.getBeforeArguments());
  } else if (op->getNumResults() != 0) {
    widen(op->getResults(), getOwnVariance(op));
  }
}

} // namespace weft::opencl
