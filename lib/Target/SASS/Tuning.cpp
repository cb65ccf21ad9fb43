//===- Tuning.cpp - What a launcher must know to rehearse a kernel --------===//
//
// It asks of LLVM IR what lib/Analysis/Tuning.cpp asks of `simt`, which this back end does not
// build.
//
//===----------------------------------------------------------------------===//

#include "Tuning.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace weft::sass {
namespace {

using Op = llvm::Instruction;

bool isAccess(const Op &instruction) {
  return isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction);
}

bool revealsAddress(const Op &instruction) {
  return isa<PtrToIntInst, ICmpInst, StoreInst>(instruction) &&
         instruction.getOperand(0)->getType()->isPointerTy();
}

StringRef findObstacle(Function &function, bool isKernel, const Regions &regions) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  bool takesAddress = !isKernel || any_of(instructions(function), revealsAddress);
  for (const Op &access : make_filter_range(instructions(function), isAccess)) {
    const Value *pointer = MemoryLocation::get(&access).Ptr;
    if (regions.reachesOnly(pointer, sharedSpace) || regions.reachesOnly(pointer, localSpace))
      continue;
    if (regions.reachedBy(pointer) == Regions::everywhere)
      return "it follows a pointer that is not an argument, or prints";
    if (access.use_empty())
      continue;
    if (takesAddress && (access.getType()->isIntegerTy(64) || access.getType()->isPointerTy()))
      return "it may compare its arguments with pointers in memory";
    if ((access.isAtomic() || access.isVolatile()) &&
        (!isKernel || loops.getLoopFor(access.getParent())))
      return "it may wait for a change in memory";
  }
  return "";
}

} // namespace

Tuning describeTuning(ArrayRef<Function *> functions, const KernelSignature &signature,
                      const Regions &regions) {
  Tuning tuning;
  tuning.candidates = std::size(candidates);
  uint32_t written = 0;
  for (Function *function : functions) {
    if (tuning.obstacle.empty())
      tuning.obstacle = findObstacle(*function, function == functions.back(), regions);
    for (const Op &access : make_filter_range(instructions(*function), isAccess))
      if (!isa<LoadInst>(access))
        written |= regions.reachedBy(MemoryLocation::get(&access).Ptr);
  }
  for (auto [slot, argument] : zip_equal(signature.slots, functions.back()->args()))
    if (argument.getType()->isPointerTy() && (regions.reachedBy(&argument) & written))
      tuning.writtenPointers.push_back({slot.parameter, slot.offsetBytes});
  return tuning;
}

} // namespace weft::sass
