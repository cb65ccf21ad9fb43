//===- Builtins.cpp - Recognise and call the builtins of docs/builtins.md -===//
//
// The declarations made here have the types of those in headers/weft/builtins.h.
//
//===----------------------------------------------------------------------===//

#include "Builtins.h"

#include "Passes.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace weft::prepare {
namespace {

constexpr StringLiteral amongSuffix = "_among";

Module &moduleOf(IRBuilder<> &builder) { return *builder.GetInsertBlock()->getModule(); }

} // namespace

StringRef calleeName(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
}

bool isBlockBarrier(const Instruction &instruction) {
  return is_contained<StringRef>(
      {Intrinsic::getBaseName(Intrinsic::nvvm_barrier_cta_sync_aligned_all), "__weft_barrier_count",
       tileBarrier},
      calleeName(instruction));
}

bool isWarpOperation(const Instruction &instruction) {
  StringRef name = calleeName(instruction);
  name.consume_back(amongSuffix);
  return name.starts_with("__weft_load_tiles") ||
         is_contained<StringRef>(
             {"__weft_shuffle", "__weft_ballot", "__weft_warp_barrier", "__weft_mma"}, name);
}

Value *getMembers(const Instruction &instruction) {
  if (!isWarpOperation(instruction) || !calleeName(instruction).ends_with(amongSuffix))
    return nullptr;
  return *std::prev(cast<CallInst>(instruction).arg_end());
}

bool waitsForLanes(const Instruction *instruction) {
  auto *members = dyn_cast_if_present<Constant>(getMembers(*instruction));
  return isWarpOperation(*instruction) && !(members && members->isNullValue());
}

void dropMembers(CallInst &call) {
  if (!getMembers(call))
    return;
  IRBuilder<> builder(&call);
  StringRef name = calleeName(call).drop_back(amongSuffix.size());
  name.consume_front("__weft_");
  SmallVector<Value *> operands(drop_end(call.args()));
  auto *plain = cast<CallInst>(emitBuiltin(builder, name, call.getType(), operands));
  plain->copyMetadata(call);
  replaceInstruction(call, plain);
}

void dropMembers(Function &kernel) {
  for (CallInst *call : instructionsOf<CallInst>(kernel))
    dropMembers(*call);
}

Value *emitBuiltin(IRBuilder<> &builder, const Twine &name, Type *result,
                   ArrayRef<Value *> arguments) {
  auto *type = FunctionType::get(
      result, map_to_vector(arguments, [](Value *argument) { return argument->getType(); }), false);
  CallInst *call = builder.CreateCall(
      moduleOf(builder).getOrInsertFunction(("__weft_" + name).str(), type), arguments);
  if (isWarpOperation(*call) || isBlockBarrier(*call))
    call->setConvergent();
  return call;
}

void emitBlockBarrier(IRBuilder<> &builder) {
  builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, builder.getInt32(0));
}

Value *emitLaneId(IRBuilder<> &builder) {
  return emitBuiltin(builder, "lane_id", builder.getInt32Ty());
}

Value *emitShuffle(IRBuilder<> &builder, Value *word, Value *lane, Value *members) {
  if (members)
    return emitBuiltin(builder, "shuffle_among", builder.getInt32Ty(), {word, lane, members});
  return emitBuiltin(builder, "shuffle", builder.getInt32Ty(), {word, lane});
}

Value *emitBallot(IRBuilder<> &builder, Value *condition, Value *members) {
  if (members)
    return emitBuiltin(builder, "ballot_among", builder.getInt32Ty(), {condition, members});
  return emitBuiltin(builder, "ballot", builder.getInt32Ty(), condition);
}

Value *emitMathCall(IRBuilder<> &builder, StringRef name, ArrayRef<Value *> operands) {
  Type *type = operands.front()->getType();
  Type *wide = type->isDoubleTy() ? type : builder.getFloatTy();
  auto widened = map_to_vector(operands, [&](Value *x) { return builder.CreateFPExt(x, wide); });
  return builder.CreateFPTrunc(
      emitBuiltin(builder, name + (wide->isDoubleTy() ? "_f64" : "_f32"), wide, widened), type);
}

void emitThreadExit(IRBuilder<> &builder) {
  builder.CreateCall(moduleOf(builder).getOrInsertFunction(threadExit, builder.getVoidTy()));
}

void emitFault(IRBuilder<> &builder) {
  // A call that may be inlined must have a location.
  DISubprogram *scope = builder.GetInsertBlock()->getParent()->getSubprogram();
  if (scope && !builder.getCurrentDebugLocation())
    builder.SetCurrentDebugLocation(DILocation::get(builder.getContext(), 0, 0, scope));
  emitBuiltin(builder, "trap", builder.getVoidTy());
}

void emitTrap(IRBuilder<> &builder) {
  emitFault(builder);
  emitThreadExit(builder);
}

} // namespace weft::prepare
