//===- BindBuiltins.cpp - Carry out builtins through the runtime ----------===//
//
// A thread's position is a field of its `SanitizedThread`. For a barrier or a warp operation it
// leaves its operands there, pauses, and finds the result when it is resumed.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "weft/Math/VectorMath.h"
#include "weft/Prepare/Checks.h"

using namespace llvm;

namespace weft::cpu::sanitize {
namespace {

using Kind = SanitizedSite::Kind;
using Thread = SanitizedThread;

constexpr std::pair<StringLiteral, size_t> positions[] = {{"tid", offsetof(Thread, threadIdx)},
                                                          {"ntid", offsetof(Thread, blockDim)},
                                                          {"ctaid", offsetof(Thread, blockIdx)},
                                                          {"nctaid", offsetof(Thread, gridDim)}};

struct Meeting {
  StringLiteral builtin;
  Kind kind;
  /// Which operand is each field, if any.
  int value = -1, sourceLane = -1, members = -1;
  /// With no such operand. Zero stands for the lanes that happen to be together.
  uint32_t defaultMembers = ~0U;
};

constexpr Meeting meetings[] = {
    {"llvm.nvvm.barrier.cta.sync.aligned.all", Kind::BlockBarrier},
    {"__weft_barrier_count", Kind::BlockBarrier, 0},
    {"__weft_tile_barrier", Kind::TileBarrier, 0},
    {"__weft_warp_barrier", Kind::WarpBarrier, -1, -1, -1, 0},
    {"__weft_warp_barrier_among", Kind::WarpBarrier, -1, -1, 0},
    {"__weft_shuffle", Kind::Shuffle, 0, 1, -1, 0},
    {"__weft_shuffle_among", Kind::Shuffle, 0, 1, 2},
    {"__weft_ballot", Kind::Ballot, 0, -1, -1, 0},
    {"__weft_ballot_among", Kind::Ballot, 0, -1, 1},
};

constexpr std::pair<StringLiteral, StringLiteral> mathSymbols[] = {
#define WEFT_MATH(name, arity, nvidiaF32, nvidiaF64, amdF32, amdF64)                               \
  {"__weft_" #name "_f32", nvidiaF32}, {"__weft_" #name "_f64", nvidiaF64},
#include "weft/Support/MathFunctions.def"
};

class Binder {
public:
  Binder(LLVMContext &context, Tables &tables) : b(context), tables(tables) {}

  void bind(CallInst &call) {
    b.SetInsertPoint(&call);
    StringRef name = call.getCalledFunction()->getName();
    const Meeting *meeting =
        find_if(meetings, [&](const Meeting &row) { return row.builtin == name; });
    if (name == accessCheck)
      bindCheck(call);
    else if (name == returnCheck)
      b.write(offsetof(Thread, hasReturned), b.getTrue());
    else if (meeting != std::end(meetings))
      bindMeeting(call, *meeting);
    else if (Value *value = compute(call, name))
      call.replaceAllUsesWith(value);
    else
      return;
    call.eraseFromParent();
  }

  SmallVector<Pause> pauses;

private:
  Value *readWord(size_t offset) { return b.read(b.getInt32Ty(), offset); }

  uint32_t variableBehind(const Value *address) const {
    while (!tables.variableAt.contains(address)) {
      if (!isa<GetElementPtrInst, AddrSpaceCastInst>(address))
        return SanitizedSite::unknownVariable;
      address = cast<Instruction>(address)->getOperand(0);
    }
    return tables.variableAt.at(address);
  }

  void bindCheck(CallInst &call) {
    auto field = [&](unsigned operand) -> uint32_t {
      return cast<ConstantInt>(call.getArgOperand(operand))->getZExtValue();
    };
    Value *address = call.getArgOperand(0), *bytes = call.getArgOperand(1);
    SanitizedSite site = {static_cast<Kind>(field(2)), field(3), field(4), field(5),
                          variableBehind(address)};
    auto rest = make_range(call.getIterator(), call.getParent()->end());
    auto access = find_if(rest, IsaPred<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>);
    site.isBlind = access != rest.end() && isa<AtomicRMWInst>(*access) && access->use_empty();
    uint32_t number = tables.addSite(site, call);
    auto *type = FunctionType::get(
        b.getVoidTy(), {b.getPtrTy(), b.getInt32Ty(), b.getPtrTy(), b.getInt64Ty()}, false);
    Value *check = b.read(b.getPtrTy(), offsetof(Thread, check));
    b.CreateCall(type, check, {b.thread(), b.getInt32(number), address, bytes});
    if (site.isStrong)
      pauses.push_back({number, cast<Instruction>(check)});
  }

  void bindMeeting(CallInst &call, const Meeting &meeting) {
    auto operandOr = [&](int index, uint32_t otherwise) {
      return index < 0 ? b.getInt32(otherwise) : call.getArgOperand(index);
    };
    b.write(offsetof(Thread, value), operandOr(meeting.value, 0));
    b.write(offsetof(Thread, sourceLane), operandOr(meeting.sourceLane, 0));
    b.write(offsetof(Thread, members), operandOr(meeting.members, meeting.defaultMembers));
    Value *result = readWord(offsetof(Thread, result));
    pauses.push_back({tables.addSite({meeting.kind}, call), cast<Instruction>(result)});
    if (!call.use_empty())
      call.replaceAllUsesWith(result);
  }

  /// Null for one of LLVM's own intrinsics.
  Value *compute(CallInst &call, StringRef name) {
    if (name.consume_front("llvm.nvvm.read.ptx.sreg."))
      for (auto [position, offset] : positions)
        if (name.drop_back(2) == position)
          return readWord(offset + sizeof(uint32_t) * (name.back() - 'x'));
    if (name == "__weft_lane_id")
      return readWord(offsetof(Thread, lane));
    if (name == "__weft_dynamic_shared_bytes")
      return readWord(offsetof(Thread, dynamicSharedBytes));
    if (name == "__weft_clock" || name == "__weft_nanoseconds") {
      Value *time = b.CreateCall(FunctionType::get(b.getInt64Ty(), false),
                                 b.read(b.getPtrTy(), offsetof(Thread, nanoseconds)));
      // The runtime reports a clock rate of 2 GHz.
      return name == "__weft_clock" ? b.CreateShl(time, 1) : time;
    }
    for (auto [builtin, symbol] : mathSymbols)
      if (name == builtin)
        return emitMathCall(b, symbol, SmallVector<Value *>(call.args()));
    return nullptr;
  }

  ThreadBuilder b;
  Tables &tables;
};

} // namespace

SmallVector<Pause> bindBuiltins(Function &function, Tables &tables) {
  Binder binder(function.getContext(), tables);
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *call = dyn_cast<CallInst>(&instruction))
      binder.bind(*call);
  return binder.pauses;
}

} // namespace weft::cpu::sanitize
