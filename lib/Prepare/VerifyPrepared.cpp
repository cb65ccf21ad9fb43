//===- VerifyPrepared.cpp - Refuse what the importer does not take --------===//
//
// Whatever the earlier steps could not remove is something that Weft does not support, so it is
// reported at its line, in the terms of the CUDA source. A broken CFG is Weft's own bug.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "weft/Support/SourceError.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace weft::prepare {
namespace {

constexpr std::array<Intrinsic::ID, 23> exactIntrinsics = {
    Intrinsic::sqrt,       Intrinsic::fma,   Intrinsic::fabs,  Intrinsic::floor,  Intrinsic::ceil,
    Intrinsic::trunc,      Intrinsic::rint,  Intrinsic::round, Intrinsic::minnum, Intrinsic::maxnum,
    Intrinsic::copysign,   Intrinsic::ctpop, Intrinsic::ctlz,  Intrinsic::cttz,   Intrinsic::bswap,
    Intrinsic::bitreverse, Intrinsic::fshl,  Intrinsic::fshr,  Intrinsic::smin,   Intrinsic::smax,
    Intrinsic::umin,       Intrinsic::umax,  Intrinsic::abs};

/// Intrinsics that stand for a feature, with the feature's name.
constexpr std::array<std::pair<StringLiteral, StringLiteral>, 2> missingFeatures = {{
    {"llvm.stacksave", "an array whose size is not a constant"},
    {"llvm.va_start", "a variadic device function"},
}};

Error unsupported(const Instruction &instruction, const Twine &what) {
  return errorAt(instruction, what + " is not supported");
}

bool isThreadId(StringRef name) {
  return name.consume_front("llvm.nvvm.read.ptx.sreg.") &&
         is_contained<StringRef>({"tid", "ntid", "ctaid", "nctaid"}, name.split('.').first) &&
         !name.ends_with(".w");
}

Error verifyCall(const CallBase &call) {
  if (call.isInlineAsm())
    return unsupported(call, "'asm goto'");
  const Function *callee = call.getCalledFunction();
  if (!callee)
    return unsupported(call, "calling a function as if it had another type");
  StringRef name = callee->getName();
  if (callee->getIntrinsicID() == Intrinsic::nvvm_barrier_cta_sync_aligned_all ||
      isCallOfFunction(call))
    return Error::success();
  if (is_contained(exactIntrinsics, callee->getIntrinsicID()) || isThreadId(name) ||
      (name.starts_with("__weft_") && name != "__weft_printf" && name != "__weft_trap"))
    return Error::success();
  for (auto [prefix, feature] : missingFeatures)
    if (name.starts_with(prefix))
      return unsupported(call, feature);
  if (callee->isIntrinsic())
    return unsupported(call, "the builtin '" + name + "'");
  return errorAt(call, "undefined device function '" + demangle(name) + "'");
}

Error verifyType(const Instruction &instruction, Type *type) {
  if (type->isVoidTy() || type->isLabelTy() || type->isPointerTy() || type->is16bitFPTy() ||
      type->isFloatTy() || type->isDoubleTy())
    return Error::success();
  if (type->isIntegerTy()) {
    unsigned bits = type->getIntegerBitWidth();
    if (is_contained({1U, 8U, 16U, 32U, 64U}, bits))
      return Error::success();
    return unsupported(instruction, "this operation on a " + Twine(bits) + "-bit integer");
  }
  if (type->isFloatingPointTy())
    return unsupported(instruction, "floating point wider than 'double'");
  return unsupported(instruction, type->isVectorTy() ? "this operation on a vector"
                                                     : "this operation on a struct");
}

Error verifyOperand(const Instruction &instruction, const Value *operand) {
  if (const auto *variable = dyn_cast<GlobalVariable>(operand);
      variable && variable->getAddressSpace() != sharedAddressSpace &&
      !variable->hasMetadata(dataOffsetMetadata))
    return errorAt(instruction,
                   "undefined device variable '" + demangle(variable->getName()) + "'");
  if (isa<Function, BlockAddress>(operand))
    return unsupported(instruction, "taking the address of a kernel or a label");
  if (isa<ExtractValueInst>(instruction) && isa<AtomicCmpXchgInst>(operand))
    return Error::success();
  return verifyType(instruction, operand->getType());
}

Error verifyInstruction(const Instruction &instruction) {
  if (const auto *local = dyn_cast<AllocaInst>(&instruction); local && !local->isStaticAlloca())
    return unsupported(instruction, "an array whose size is not a constant");
  if (isa<VAArgInst>(instruction))
    return unsupported(instruction, "a variadic device function");
  if (instruction.isTerminator() && !isa<BranchInst, ReturnInst>(instruction))
    return unsupported(instruction, "a computed jump");
  if (isa<LoadInst, StoreInst>(instruction) && instruction.isAtomic() &&
      getLoadStoreAlignment(&instruction).value() <
          instruction.getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction)))
    return unsupported(instruction, "a misaligned atomic access");

  const auto *call = dyn_cast<CallBase>(&instruction);
  for (const Value *operand : call ? call->args() : instruction.operands())
    if (Error error = verifyOperand(instruction, operand))
      return error;
  if (isa<AtomicCmpXchgInst>(instruction))
    return Error::success();
  return verifyType(instruction, instruction.getType());
}

/// The words of a result travel as a vector.
bool passesWords(const Instruction &instruction) {
  return isa<InsertElementInst, ExtractElementInst, ReturnInst>(instruction) ||
         (isa<CallInst, PHINode>(instruction) && instruction.getType()->isVectorTy());
}

Error verifyStructure(const Function &kernel) {
  std::string problem;
  raw_string_ostream os(problem);
  if (!verifyFunction(kernel, &os)) {
    DominatorTree dominators(const_cast<Function &>(kernel));
    LoopInfo loops(dominators);
    ReversePostOrderTraversal<const Function *> order(&kernel);
    if (containsIrreducibleCFG<const BasicBlock *>(order, loops))
      os << "control flow is irreducible";
    for (const Loop *loop : loops.getLoopsInPreorder())
      if (!loop->isLoopSimplifyForm() || !loop->isLCSSAForm(dominators))
        os << "loop '" << loop->getName() << "' is not in normal form";
  }
  if (problem.empty())
    return Error::success();
  return errorAt(kernel, "internal error while preparing this kernel: " + problem);
}

} // namespace

Error verifyPrepared(const Function &kernel, ThreadModel model) {
  // Calls first: an undefined function explains whatever else is wrong around it.
  for (const Instruction &instruction : instructions(kernel))
    if (const auto *call = dyn_cast<CallBase>(&instruction))
      if (Error error = verifyCall(*call))
        return error;
  for (const Instruction &instruction : instructions(kernel))
    if (model == ThreadModel::Lockstep || !passesWords(instruction))
      if (Error error = verifyInstruction(instruction))
        return error;
  return verifyStructure(kernel);
}

} // namespace weft::prepare
