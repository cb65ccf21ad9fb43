//===- ApplyAssumptions.cpp - Tell LLVM about the launch and the builtins -===//
//
// Folds in the assumed block shape and values, bounds the thread ids, and marks the builtins that
// are pure functions. Divisibility and aliasing are left to the `simt` analyses.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"
#include "Passes.h"
#include "weft/Format/LaunchLimits.h"

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace weft::prepare {
namespace {

void boundResult(CallInst &call, uint32_t least, uint32_t most) {
  if (least == most)
    replaceInstruction(call, ConstantInt::get(call.getType(), least));
  else
    call.addRangeRetAttr(ConstantRange(APInt(32, least), APInt(32, most + 1)));
}

void boundThreadId(CallInst &call, const Assumptions &assumptions) {
  Intrinsic::ID id = call.getIntrinsicID();
  for (auto [index, axis] : enumerate(threadAxes)) {
    uint32_t minBlockDim = assumptions.block ? (*assumptions.block)[index] : 1;
    uint32_t maxBlockDim = assumptions.block ? minBlockDim : maxBlockShape[index];
    uint32_t maxGridDim = assumptions.smallGrid
                              ? std::min<uint32_t>(maxGridShape[index], smallLimit / minBlockDim)
                              : maxGridShape[index];
    if (id == axis.threadIdx)
      boundResult(call, 0, maxBlockDim - 1);
    else if (id == axis.blockDim)
      boundResult(call, minBlockDim, maxBlockDim);
    else if (id == axis.blockIdx)
      boundResult(call, 0, maxGridDim - 1);
    else if (id == axis.gridDim)
      boundResult(call, 1, maxGridDim);
  }
}

bool isPureBuiltin(StringRef name) {
  return name.consume_front("__weft_") && (name.ends_with("_f32") || name.ends_with("_f64") ||
                                           name == "lane_id" || name == "dynamic_shared_bytes");
}

void markPure(CallInst &call) {
  Function &callee = *call.getCalledFunction();
  callee.setNotConvergent();
  callee.setDoesNotAccessMemory();
  callee.setDoesNotThrow();
  callee.setWillReturn();
  call.setNotConvergent();
}

} // namespace

void applyAssumptions(Function &kernel, const Assumptions &assumptions) {
  for (auto [argument, slot] : zip(kernel.args(), assumptions.slots))
    if (isKernel(kernel) && slot.value && argument.getType()->isIntegerTy())
      argument.replaceAllUsesWith(
          ConstantInt::get(argument.getType(),
                           APInt(64, *slot.value).trunc(argument.getType()->getIntegerBitWidth())));

  for (CallInst *call : instructionsOf<CallInst>(kernel)) {
    StringRef name = calleeName(*call);
    if (isPureBuiltin(name))
      markPure(*call);
    if (name == "__weft_lane_id")
      boundResult(*call, 0, 31);
    else
      boundThreadId(*call, assumptions);
  }
}

} // namespace weft::prepare
