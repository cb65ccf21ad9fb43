//===- AggregateAtomics.cpp - One atomic for the lanes that update one address -===//
//
// The hardware takes a warp's updates of one word one after another. So where all lanes add the
// same amount, the last makes one update for all, and each gets the old value that its rank would
// have seen. Where amounts differ and no old value is needed, a whole warp combines them with
// shuffles.
//
//===----------------------------------------------------------------------===//

#include "Lower/Expansion.h"
#include "Lower/Lower.h"

#include "weft/Prepare/Prepare.h"

#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace weft::sass {
namespace {

using Op = llvm::Instruction;

Value *activeLanes(IRBuilder<> &builder) {
  return callBuiltin(builder, "__weft_ballot", builder.getInt32Ty(), builder.getTrue());
}

Value *laneId(IRBuilder<> &builder) {
  return callBuiltin(builder, "__weft_lane_id", builder.getInt32Ty(), {});
}

Value *shuffle(IRBuilder<> &builder, Value *value, Value *lane) {
  Type *word = builder.getInt32Ty();
  if (value->getType() == word)
    return callBuiltin(builder, "__weft_shuffle", word, {value, lane});
  auto half = [&](Value *bits) {
    return builder.CreateZExt(shuffle(builder, builder.CreateTrunc(bits, word), lane),
                              value->getType());
  };
  Value *low = half(value);
  return builder.CreateOr(builder.CreateShl(half(builder.CreateLShr(value, 32)), 32), low);
}

void addOnce(AtomicRMWInst &update) {
  IRBuilder<> builder(&update);
  Value *amount = update.getValOperand(), *active = activeLanes(builder), *lane = laneId(builder);
  auto timesCountOf = [&](Value *lanes) {
    Value *count = builder.CreateUnaryIntrinsic(Intrinsic::ctpop, lanes);
    return builder.CreateMul(builder.CreateZExt(count, amount->getType()), amount);
  };
  update.setOperand(1, timesCountOf(active));
  Value *isLast = builder.CreateICmpEQ(builder.CreateLShr(active, lane), builder.getInt32(1));
  BasicBlock *before = update.getParent();
  Op *leaderEnd = SplitBlockAndInsertIfThen(isLast, update.getIterator(), /*Unreachable=*/false);
  if (!update.use_empty()) {
    builder.SetInsertPoint(&update);
    PHINode *first = builder.CreatePHI(amount->getType(), 2);
    Value *last = builder.CreateXor(
        builder.CreateBinaryIntrinsic(Intrinsic::ctlz, active, builder.getFalse()), warpSize - 1);
    Value *start = shuffle(builder, first, last);
    Value *below = builder.CreateNot(builder.CreateShl(builder.getInt32(UINT32_MAX), lane));
    update.replaceAllUsesWith(buildAtomicRMWValue(update.getOperation(), builder, start,
                                                  timesCountOf(builder.CreateAnd(active, below))));
    first->addIncoming(&update, leaderEnd->getParent());
    first->addIncoming(Constant::getNullValue(amount->getType()), before);
  }
  update.moveBefore(leaderEnd->getIterator());
}

void combineInWholeWarp(AtomicRMWInst &update) {
  IRBuilder<> builder(&update);
  Value *own = update.getValOperand(), *lane = laneId(builder);
  Value *isWhole = builder.CreateICmpEQ(activeLanes(builder), builder.getInt32(UINT32_MAX));
  BasicBlock *before = update.getParent();
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(isWhole, update.getIterator(), /*Unreachable=*/false));
  AtomicRMWInst::BinOp operation = update.getOperation();
  Value *total = own;
  for (unsigned flip = warpSize / 2; flip != 0; flip /= 2)
    total =
        buildAtomicRMWValue(operation == AtomicRMWInst::Sub ? AtomicRMWInst::Add : operation,
                            builder, total, shuffle(builder, total, builder.CreateXor(lane, flip)));
  BasicBlock *combining = builder.GetInsertBlock();

  builder.SetInsertPoint(&update);
  PHINode *amount = builder.CreatePHI(own->getType(), 2);
  amount->addIncoming(own, before);
  amount->addIncoming(total, combining);
  update.setOperand(1, amount);
  Value *updates = builder.CreateOr(builder.CreateNot(isWhole), builder.CreateIsNull(lane));
  update.moveBefore(SplitBlockAndInsertIfThen(updates, update.getIterator(), /*Unreachable=*/false)
                        ->getIterator());
}

bool isCandidate(const Op &instruction) {
  const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
  return update && (update->getType()->isIntegerTy(32) || update->getType()->isIntegerTy(64)) &&
         update->getOrdering() == AtomicOrdering::Monotonic && !update->isVolatile() &&
         update->getOperation() >= AtomicRMWInst::Add &&
         update->getOperation() <= AtomicRMWInst::UMin &&
         update->getOperation() != AtomicRMWInst::Nand;
}

/// Lanes that wait may come together from different trips of a loop, which LLVM does not know.
bool mayRegroup(const Op &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  StringRef name = call ? call->getCalledFunction()->getName() : "";
  return name == "__weft_yield" || name == "__weft_join_warp" || name.ends_with("_among") ||
         isCallOfFunction(instruction);
}

} // namespace

void aggregateAtomics(Function &kernel, FunctionAnalysisManager &analyses) {
  if (none_of(instructions(kernel), isCandidate))
    return;
  const UniformityInfo &uniformity = analyses.getResult<UniformityInfoAnalysis>(kernel);
  const bool regroups = any_of(instructions(kernel), mayRegroup);
  auto isCommon = [&](const Use &use) {
    return regroups ? isa<Constant, Argument>(use->stripInBoundsConstantOffsets())
                    : !uniformity.isDivergentUse(use);
  };
  SmallVector<AtomicRMWInst *> alike, differing;
  for (Op &instruction : make_filter_range(instructions(kernel), isCandidate)) {
    auto &update = cast<AtomicRMWInst>(instruction);
    if (!isCommon(update.getOperandUse(0)) || update.getPointerAddressSpace() == localSpace)
      continue;
    if (update.getOperation() <= AtomicRMWInst::Sub && isCommon(update.getOperandUse(1)))
      alike.push_back(&update);
    else if (update.use_empty())
      differing.push_back(&update);
  }
  for (AtomicRMWInst *update : alike)
    addOnce(*update);
  for (AtomicRMWInst *update : differing)
    combineInWholeWarp(*update);
}

} // namespace weft::sass
