//===- Retarget.cpp - Alignment, fences and prefetches beyond x86-64 ------===//
//
// The emitter promises no alignment. For RISC-V, LLVM would then access scalars byte by byte and
// masked vectors lane by lane. CUDA and Triton both require each element to be aligned to its size.
//
// Triton has no fence, so an ordered atomic stands for one. But a plain store before a
// load-acquire and store-release pair may be seen after one that follows it, so a real fence is
// added.
//
//===----------------------------------------------------------------------===//

#include "Retarget.h"

#include "Machine.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace weft::cpu {

static Align elementAlignment(Value *data, const Module &module) {
  return module.getDataLayout().getABITypeAlign(data->getType()->getScalarType());
}

static void alignMasked(IntrinsicInst &call) {
  auto setAlignment = [&](unsigned pointer, Value *data) {
    call.addParamAttr(pointer, Attribute::getWithAlignment(
                                   call.getContext(), elementAlignment(data, *call.getModule())));
  };
  Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::masked_load || id == Intrinsic::masked_gather)
    setAlignment(0, &call);
  else if (id == Intrinsic::masked_store || id == Intrinsic::masked_scatter)
    setAlignment(1, call.getArgOperand(0));
}

static void alignElements(Instruction &instruction) {
  const Module &module = *instruction.getModule();
  if (auto *load = dyn_cast<LoadInst>(&instruction))
    load->setAlignment(std::max(load->getAlign(), elementAlignment(load, module)));
  else if (auto *store = dyn_cast<StoreInst>(&instruction))
    store->setAlignment(
        std::max(store->getAlign(), elementAlignment(store->getValueOperand(), module)));
  else if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
    alignMasked(*call);
}

static bool isOrderedUpdate(Instruction &instruction) {
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return isStrongerThanMonotonic(update->getOrdering());
  auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return swap && isStrongerThanMonotonic(swap->getSuccessOrdering());
}

void retarget(Module &module, const TargetMachine &machine) {
  const Triple &triple = machine.getTargetTriple();
  if (triple.isX86())
    return;
  // LLVM would drop these too, but only after it had given their addresses registers.
  bool dropsPrefetches = triple.isRISCV() && !hasFeature(*machine.getMCSubtargetInfo(), "zicbop");
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      alignElements(instruction);
      if (isOrderedUpdate(instruction))
        IRBuilder<>(instruction.getNextNode()).CreateFence(AtomicOrdering::SequentiallyConsistent);
      if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
          call && call->getIntrinsicID() == Intrinsic::prefetch && dropsPrefetches)
        call->eraseFromParent();
    }
}

} // namespace weft::cpu
