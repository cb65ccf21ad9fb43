//===- SelectCalls.cpp - Calls, intrinsics and Weft's builtins ------------===//
//
// docs/builtins.md lists what may arrive here. By now, lanes are together at each warp operation,
// or a call before it has them wait.
//
//===----------------------------------------------------------------------===//

#include "Select/Selector.h"

#include "Lower/Lower.h"

#include "weft/Prepare/Prepare.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::sass {
namespace {

/// Those that are one instruction, with no operands.
constexpr std::pair<StringLiteral, StringLiteral> plainBuiltins[] = {
    {"warp_barrier", "NOP"}, {"yield", "YIELD"}, {"exit_thread", "EXIT"}};

bool isLaneId(const Value *value) {
  const auto *call = dyn_cast<CallInst>(value);
  return call && call->getCalledFunction()->getName() == "__weft_lane_id";
}

} // namespace

Instruction &Selector::emitOrdered(const Twine &mnemonic, ArrayRef<Operand> sources,
                                   unsigned results) {
  Instruction &instruction = builder.emit(mnemonic, sources, results);
  instruction.access.effect = Access::Ordered;
  return instruction;
}

void Selector::emitBarrier(StringRef mnemonic, ArrayRef<Operand> sources) {
  emitOrdered(mnemonic + (set.has(mnemonic) ? "" : ".DEFER_BLOCKING"), sources);
}

/// Words that need not be side by side.
Words Selector::newLoneWords(Type *type) {
  Words result(type->isVoidTy() ? 0 : layout.getTypeSizeInBits(type) / 32);
  for (Operand &each : result)
    each = function.newRegisters(1);
  return result;
}

void Selector::receiveParameters() {
  Words received;
  for (const Argument &argument : input.args())
    append_range(received, values[&argument] = newWords(argument.getType()));
  returnAddress = received.emplace_back(function.newRegisters(1));
  builder.append(function.makeTransfer(Transfer::Receive, received, {}));
}

Words Selector::selectFunctionCall(const CallInst &call) {
  Words sources;
  for (const Value *argument : call.args())
    append_range(sources, words(argument));
  sources.push_back(
      Operand::immediate(find(functions, call.getCalledFunction()) - functions.begin()));
  builder.append(function.makeTransfer(Transfer::Call, {}, sources));
  Words results = newLoneWords(call.getType());
  if (!results.empty())
    builder.append(function.makeTransfer(Transfer::Receive, results, {}));
  return results;
}

void Selector::selectReturn(const ReturnInst &end) {
  if (function.isKernel())
    return;
  Words sources = end.getReturnValue() ? words(end.getReturnValue()) : Words();
  sources.push_back(returnAddress);
  builder.append(function.makeTransfer(Transfer::Return, {}, sources));
}

Operand Selector::selectStackTest() {
  Operand limit = function.newRegisters(1);
  builder.append(function.makeTransfer(Transfer::StackLimit, limit, {}));
  Operand used = add({builder.constant(stackTopOffset)}, {Operand::reg(stackPointer)},
                     /*subtracts=*/true)[0];
  return builder.compute("ISETP.GT.U32.AND", {used, limit, Operand::always()});
}

void Selector::emitWarpSync(const Operand &members) {
  emitOrdered("WARPSYNC", members);
  // As ptxas does on sm_90.
  emitOrdered("NOP");
}

std::optional<Words> Selector::selectPosition(StringRef name) {
  auto [kind, letter] = name.split('.');
  uint32_t axis = letter.front() - 'x';
  if (kind == "tid" || kind == "ctaid")
    return Words{builder.compute(
        "S2R", Operand::immediate((kind == "tid" ? threadIdxRegister : blockIdxRegister) + axis))};
  return Words{builder.constant((kind == "ntid" ? blockDimOffset : gridDimOffset) + 4 * axis)};
}

Operand Selector::selectShuffle(const Value *value, const Value *lane) {
  const Value *own = nullptr;
  uint64_t flipped = 0;
  if (match(lane, m_Xor(m_Value(own), m_ConstantInt(flipped))) && isLaneId(own) &&
      flipped < warpSize)
    return builder.emit("SHFL.BFLY", {word(value), Operand::immediate(flipped)}, 1).operands[0];
  return builder.emit("SHFL.IDX", {word(value), word(lane)}, 1).operands[0];
}

/// `__weft_mma` asks for one of a product's four sums, and the calls for the others find it
/// computed.
std::optional<Words> Selector::selectMatrixProduct(const CallInst &call) {
  constexpr StringLiteral floatForms[] = {"HMMA.16816.F32", "HMMA.16816.F32.BF16",
                                          "HMMA.1688.F32.TF32"};
  constexpr unsigned s8 = 3;
  Words operands =
      map_to_vector<4>(call.args(), [&](const Value *argument) { return word(argument); });
  std::optional<uint32_t> typeOfA = asNumber(operands[0]), typeOfB = asNumber(operands[1]),
                          wanted = asNumber(operands[2]);
  if (!typeOfA || !typeOfB || !wanted || *wanted > 3)
    return std::nullopt;
  auto tuple = [&](unsigned first, unsigned count) {
    return builder.inRegisters(ArrayRef(operands).slice(first, count));
  };
  constexpr unsigned a = 3, b = 7, c = 9;

  auto byteType = [&](uint32_t type) { return type == s8 ? ".S8" : ".U8"; };
  std::string mnemonic = *typeOfA < s8
                             ? floatForms[*typeOfA].str()
                             : std::string("IMMA.16832") + byteType(*typeOfA) + byteType(*typeOfB);
  if (set.has(mnemonic))
    return Words{builder.compute(mnemonic, {tuple(a, 4), tuple(b, 2), tuple(c, 4)}).word(*wanted)};
  // Lowering has left only halves, which sm_75 takes in two steps.
  Operand sums = tuple(c, 4);
  for (unsigned half : {0, 1})
    sums = builder.compute("HMMA.1688.F32", {tuple(a + 2 * half, 2), tuple(b + half, 1), sums});
  return Words{sums.word(*wanted)};
}

std::optional<Words> Selector::selectBuiltin(StringRef name, const CallInst &call) {
  if (name == "lane_id")
    return Words{builder.compute("S2R", Operand::immediate(laneIdRegister))};
  if (name == "dynamic_shared_bytes")
    return Words{builder.constant(dynamicSharedBytesOffset)};
  if (name == "clock" || name == "nanoseconds")
    return split(
        emitOrdered("CS2R",
                    Operand::immediate(name == "clock" ? clockRegister : nanosecondsRegister), 1)
            .operands[0],
        2);
  if (name == "mma")
    return selectMatrixProduct(call);
  if (name.starts_with("load_tiles"))
    return selectTileLoad(call, name.ends_with("transposed"));
  if (name.consume_front("copy_async_")) {
    selectAsyncCopy(call, name);
    return Words();
  }
  if (name == "shuffle")
    return Words{selectShuffle(call.getArgOperand(0), call.getArgOperand(1))};
  if (name == "ballot")
    return Words(builder.emit("VOTE.ANY", word(call.getArgOperand(0)), 1).results());
  for (auto [builtin, mnemonic] : plainBuiltins)
    if (name == builtin) {
      emitOrdered(mnemonic);
      return Words();
    }
  if (name == "join_warp" || name == "join_lanes") {
    emitWarpSync(call.arg_empty() ? number(~0U) : word(call.getArgOperand(0)));
    return Words();
  }
  if (name == "stack_is_full")
    return Words{selectStackTest()};
  if (name == "barrier") {
    emitBarrier("BAR.SYNC", {});
    return Words();
  }
  if (name == "barrier_count") {
    emitBarrier("BAR.RED.POPC", word(call.getArgOperand(0)));
    return Words(emitOrdered("B2R.RESULT", {}, 1).results());
  }
  return std::nullopt;
}

std::optional<Words> Selector::selectCall(const CallInst &call) {
  if (isCallOfFunction(call))
    return selectFunctionCall(call);
  StringRef name = call.getCalledFunction()->getName();
  if (name.consume_front("__weft_"))
    return selectBuiltin(name, call);
  if (name.consume_front("llvm.nvvm.read.ptx.sreg."))
    return selectPosition(name);
  if (name.consume_front(instructionPrefix)) {
    Words sources;
    for (auto [argument, slot] : zip(call.args(), drop_begin(set.forms(name).front()->slots)))
      sources.push_back(slot.takesAbsolute ? real(argument) : builder.join(words(argument)));
    Operand result = builder.compute(name, sources);
    return split(result, result.width);
  }
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&call);
  if (!intrinsic)
    return std::nullopt;
  if (intrinsic->getIntrinsicID() == Intrinsic::nvvm_barrier_cta_sync_aligned_all) {
    emitBarrier("BAR.SYNC", {});
    return Words();
  }
  return call.getType()->isFloatingPointTy() ? selectFloatIntrinsic(*intrinsic)
                                             : selectIntegerIntrinsic(*intrinsic);
}

} // namespace weft::sass
