//===- Races.cpp - Tell the checker of every access and barrier -----------===//
//
// Triton may give the same lane of two ops to different hardware threads, so only a barrier orders
// two accesses. The exception is a write that needs the result of a load of which each element is
// loaded once: a tensor with fewer elements than there are threads is loaded by several of them.
//
//===----------------------------------------------------------------------===//

#include "../Place.h"
#include "CheckBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace weft::cpu {

/// The values that are computed from `use`, or that control flow copies it to.
static SmallVector<Value> dependentsOf(OpOperand &use) {
  Operation *user = use.getOwner(), *parent = user->getParentOp();
  unsigned number = use.getOperandNumber();
  if (auto loop = dyn_cast<LoopLikeOpInterface>(user)) {
    Value carried = loop.getTiedLoopRegionIterArg(&use);
    if (carried && isa<scf::ForOp>(user))
      return {carried, loop.getTiedLoopResult(&use)};
    return carried ? SmallVector<Value>{carried} : SmallVector<Value>();
  }
  if (isa<scf::ConditionOp>(user)) {
    auto loop = cast<scf::WhileOp>(parent);
    if (number == 0)
      return {};
    return {loop.getAfterArguments()[number - 1], loop.getResult(number - 1)};
  }
  if (!isa<scf::YieldOp>(user))
    return user->getResults();
  if (auto loop = dyn_cast<scf::WhileOp>(parent))
    return {loop.getBeforeArguments()[number]};
  if (auto loop = dyn_cast<scf::ForOp>(parent))
    return {loop.getRegionIterArg(number), loop.getResult(number)};
  return {parent->getResult(number)};
}

static SetVector<Operation *> findDependentOps(Value loaded) {
  SetVector<Operation *> ops;
  SetVector<Value> values;
  values.insert(loaded);
  for (size_t next = 0; next < values.size(); ++next)
    for (OpOperand &use : values[next].getUses()) {
      ops.insert(use.getOwner());
      values.insert_range(dependentsOf(use));
    }
  return ops;
}

void checkRaces(CheckBuilder &builder, tt::FuncOp function, uint32_t warps) {
  llvm::MapVector<Operation *, int32_t> siteOf;
  function.walk([&](Operation *op) {
    if (std::optional<AccessOperands> access = AccessOperands::of(op)) {
      siteOf[op] = static_cast<int32_t>(builder.sites.size());
      builder.sites.push_back({.location = op->getLoc(),
                               .kind = access->kind,
                               .bytes = pointeeBytes(access->pointers),
                               .indexBits = indexBits(access->pointers)});
    }
  });
  for (auto [op, site] : siteOf)
    if (isa<tt::LoadOp>(op) && uint64_t{1} << indexBits(op->getResult(0)) >= uint64_t{32} * warps)
      for (Operation *dependent : findDependentOps(op->getResult(0)))
        if (siteOf.contains(dependent))
          builder.sites[siteOf.lookup(dependent)].earlierLoads.push_back(site);

  builder.setInsertionPointToStart(&function.getBody().front());
  builder.call("weft_check_barrier");
  function.walk([&](Operation *op) {
    builder.moveBefore(op);
    if (isa<tt::BarrierOp>(op)) {
      builder.call("weft_check_barrier");
    } else if (std::optional<AccessOperands> access = AccessOperands::of(op)) {
      // Being scalar, this call also keeps the write out of the nest of the accesses before it.
      if (access->kind != CheckSite::Kind::Load)
        builder.call("weft_check_begin_write");
      auto shaped = [&](Type element) {
        return tt::withElementType(access->pointers.getType(), element);
      };
      Value mask = access->mask ? access->mask : builder.integer(shaped(builder.getI1Type()), 1);
      builder.call("weft_check_access", mask,
                   {builder.integer(shaped(builder.getI32Type()), siteOf[op]),
                    builder.indices(mask), access->pointers});
    }
  });
}

} // namespace weft::cpu
