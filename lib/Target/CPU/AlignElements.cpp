//===- AlignElements.cpp - Say that accesses are aligned to their elements ===//
//
// The emitter promises no alignment. For RISC-V, LLVM would then access scalars byte by byte and
// masked vectors lane by lane. CUDA and Triton both require each element to be aligned to its size.
//
//===----------------------------------------------------------------------===//

#include "AlignElements.h"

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

void alignElements(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      if (auto *load = dyn_cast<LoadInst>(&instruction))
        load->setAlignment(std::max(load->getAlign(), elementAlignment(load, module)));
      else if (auto *store = dyn_cast<StoreInst>(&instruction))
        store->setAlignment(
            std::max(store->getAlign(), elementAlignment(store->getValueOperand(), module)));
      else if (auto *call = dyn_cast<IntrinsicInst>(&instruction))
        alignMasked(*call);
    }
}

} // namespace weft::cpu
