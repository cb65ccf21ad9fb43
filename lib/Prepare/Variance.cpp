//===- Variance.cpp - Which branches may part the threads of a warp or block -===//
//
// LLVM's uniformity analysis knows neither the block's shape nor that `threadIdx.x / 32` is the
// same across a warp. This one follows single bits, from none up to a fixed point.
//
//===----------------------------------------------------------------------===//

#include "Variance.h"

#include "Builtins.h"
#include "ResumableRegion.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace weft::prepare {
namespace {

constexpr uint64_t allBits = UINT64_MAX;
constexpr uint32_t warpLanes = 32;

uint64_t allIf(bool varies) { return varies ? allBits : 0; }

} // namespace

bool readsSharedMemory(const LoadInst &load) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(load.getPointerOperand(), objects, /*LI=*/nullptr, /*MaxLookup=*/0);
  return all_of(objects, [](const Value *object) {
    return object->getType()->getPointerAddressSpace() == sharedAddressSpace;
  });
}

bool isExchange(const Instruction &instruction, Among among) {
  return among == Among::Block ? isBlockBarrier(instruction)
                               : getMembers(instruction) && waitsForLanes(&instruction);
}

bool ordersMemory(const Instruction &instruction, Among among) {
  return isExchange(instruction, among) &&
         (among == Among::Block || instruction.getType()->isVoidTy() ||
          isa<Constant>(getMembers(instruction)));
}

bool namesWholeWarp(const Instruction &instruction) {
  const auto *members = dyn_cast_if_present<Constant>(getMembers(instruction));
  return members && members->isAllOnesValue();
}

Variance::Variance(Function &kernel, Among among, const Assumptions &assumptions,
                   const DominatorTree &dominators, const LoopInfo &loops)
    : among(among), assumptions(assumptions), dominators(dominators), loops(loops) {
  ReversePostOrderTraversal<Function *> order(&kernel);
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock *block : order) {
      bool isJoin = !block->phis().empty() && joinsPartedThreads(block);
      for (Instruction &instruction : *block) {
        uint64_t found = isJoin && isa<PHINode>(instruction) ? allBits : compute(instruction);
        changed |= (found & ~of(&instruction)) != 0;
        bits[&instruction] |= found;
      }
    }
  }
}

/// Whether threads may come to the block by different ways, or from different trips of a loop.
bool Variance::joinsPartedThreads(BasicBlock *block) const {
  if (loops.isLoopHeader(block))
    return false;
  BasicBlock *dominator = dominators[block]->getIDom()->getBlock();
  SetVector<BasicBlock *> between(pred_begin(block), pred_end(block));
  for (size_t i = 0; i < between.size(); ++i)
    if (between[i] != dominator)
      between.insert_range(predecessors(between[i]));
  for (BasicBlock *from : predecessors(block))
    for (Loop *left = loops.getLoopFor(from); left && !left->contains(block);
         left = left->getParentLoop())
      between.insert_range(left->blocks());
  return any_of(between, [&](BasicBlock *from) { return splits(from); });
}

uint64_t Variance::compute(Instruction &instruction) const {
  if (auto *call = dyn_cast<CallInst>(&instruction))
    return computeCall(*call);
  if (isa<AllocaInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return allBits;
  // Another block may write between the reads of two warps.
  if (auto *load = dyn_cast<LoadInst>(&instruction);
      load && among == Among::Block && !load->isSimple() && !readsSharedMemory(*load))
    return allBits;
  uint64_t ofOperands = 0;
  for (Value *operand : instruction.operands())
    ofOperands |= of(operand);
  if (ofOperands == 0 || among == Among::Block || !instruction.getType()->isIntegerTy())
    return allIf(ofOperands != 0);
  return computeInteger(instruction, ofOperands);
}

uint64_t Variance::computeCall(CallInst &call) const {
  constexpr std::array threadIds = {Intrinsic::nvvm_read_ptx_sreg_tid_x,
                                    Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                    Intrinsic::nvvm_read_ptx_sreg_tid_z};
  if (const auto *id = find(threadIds, call.getIntrinsicID()); id != threadIds.end())
    return computeThreadId(id - threadIds.begin());
  StringRef name = calleeName(call);
  if (name == "__weft_lane_id")
    return warpLanes - 1;
  if (isBlockBarrier(call))
    return 0;
  if (isWarpOperation(call))
    return allIf(among == Among::Block || name == "__weft_mma" || call.getType()->isVectorTy() ||
                 (name.starts_with("__weft_shuffle") && of(call.getArgOperand(0)) &&
                  of(call.getArgOperand(1))));
  return allIf(!call.doesNotAccessMemory() ||
               any_of(call.args(), [&](Value *operand) { return of(operand) != 0; }));
}

uint64_t Variance::computeThreadId(unsigned axis) const {
  if (among == Among::Block || !assumptions.block)
    return allBits;
  // How many consecutive indices along the axis a warp spans, if all warps are alike.
  uint32_t span = warpLanes;
  for (uint32_t inner : ArrayRef(*assumptions.block).take_front(axis)) {
    if (inner % span != 0 && span % inner != 0)
      return allBits;
    span = std::max(span / inner, 1U);
  }
  uint32_t size = (*assumptions.block)[axis];
  return size % span == 0 || span % size == 0 ? std::min(span, size) - 1 : allBits;
}

uint64_t Variance::computeInteger(Instruction &instruction, uint64_t ofOperands) const {
  auto known = [&](unsigned operand) {
    return computeKnownBits(instruction.getOperand(operand), instruction.getDataLayout());
  };
  // Whether an operand is the same in all threads, and zero or one wherever the other varies.
  auto isAbove = [&](unsigned operand, bool endsInOnes) {
    if (of(instruction.getOperand(operand)) || !instruction.getOperand(0)->getType()->isIntegerTy())
      return false;
    KnownBits value = known(operand);
    unsigned alike = endsInOnes ? value.countMinTrailingOnes() : value.countMinTrailingZeros();
    return ofOperands >> std::min(alike, value.getBitWidth() - 1) == 0;
  };
  auto *last = dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));

  switch (instruction.getOpcode()) {
  case Instruction::Or:
  case Instruction::Xor:
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::PHI:
    return ofOperands;
  case Instruction::And:
    return last ? ofOperands & last->getZExtValue() : ofOperands;
  case Instruction::Add:
    return isAbove(0, false) || isAbove(1, false) ? ofOperands : allBits;
  case Instruction::Shl:
    return last ? ofOperands << last->getLimitedValue(63) : allBits;
  case Instruction::LShr:
    return last ? ofOperands >> last->getLimitedValue(63) : allBits;
  case Instruction::AShr:
  case Instruction::SExt: {
    // Copies of a sign that is the same in all threads are the same too.
    unsigned width = instruction.getOperand(0)->getType()->getIntegerBitWidth();
    if (ofOperands >> std::min(width - 1, 63U))
      return allBits;
    if (isa<SExtInst>(instruction))
      return ofOperands;
    return last ? ofOperands >> last->getLimitedValue(63) : allBits;
  }
  case Instruction::UDiv:
    // Dividing by `m << k` is shifting by `k`, and then dividing by `m`.
    return allIf(!isAbove(1, false));
  case Instruction::ICmp: {
    CmpInst::Predicate predicate = cast<ICmpInst>(instruction).getPredicate();
    bool isStrictlyBelow = ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate);
    return allIf(ICmpInst::isEquality(predicate) || !isAbove(1, !isStrictlyBelow));
  }
  default:
    return allBits;
  }
}

bool Variance::mayBeSkipped(BasicBlock &block, const PostDominatorTree &postDominators) const {
  return any_of(*block.getParent(), [&](BasicBlock &branch) {
    if (!splits(&branch))
      return false;
    BasicBlock *join = postDominators[&branch]->getIDom()->getBlock();
    auto isApart = [&](BasicBlock *next) { return next != join; };
    return reachableFrom(filter_to_vector(successors(&branch), isApart), isApart).contains(&block);
  });
}

} // namespace weft::prepare
