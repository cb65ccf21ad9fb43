//===- WarpInstructions.cpp - PTX's shuffles, votes and barriers ----------===//
//
// The forms from before Volta name no members, and take whichever lanes are there.
//
//===----------------------------------------------------------------------===//

#include "../Builtins.h"
#include "Emitter.h"

#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace weft::prepare::ptx {
namespace {

constexpr unsigned warpLanes = 32;

/// The lanes of `members` for which `condition` holds.
Value *ballotAmong(Emitter &e, Value *members, Value *condition) {
  Value *lanes = emitBallot(e, condition, members);
  return members ? e.CreateAnd(lanes, members) : lanes;
}

/// The last operand of a `.sync` form, or null.
Value *takeMembers(Emitter &e) {
  return e.take("sync") ? e.readWord(e.operandCount() - 1) : nullptr;
}

void writeWithPredicate(Emitter &e, Value *result, Value *predicate) {
  const Operand &target = e.operand(0);
  if (target.kind != Operand::Kind::Pair)
    return e.write(result);
  e.write(target.elements[0], result);
  e.write(target.elements[1], predicate);
}

void shuffle(Emitter &e) {
  Value *members = takeMembers(e);
  StringRef mode = e.takeOneOf({"up", "down", "bfly", "idx"});
  Value *lane = emitLaneId(e);
  Value *distance = e.CreateAnd(e.readWord(2), 31);
  Value *control = e.readWord(3);
  Value *segmentBits = e.CreateAnd(e.CreateLShr(control, 8), 31);
  Value *laneBits = e.CreateXor(segmentBits, 31);
  Value *firstLane = e.CreateAnd(lane, segmentBits);
  Value *limit = e.CreateOr(firstLane, e.CreateAnd(control, laneBits));

  Value *source = nullptr;
  if (mode == "up")
    source = e.CreateSub(lane, distance);
  else if (mode == "down")
    source = e.CreateAdd(lane, distance);
  else if (mode == "bfly")
    source = e.CreateXor(lane, distance);
  else
    source = e.CreateOr(firstLane, e.CreateAnd(distance, laneBits));
  Value *inRange = mode == "up" ? e.CreateICmpSGE(source, limit) : e.CreateICmpSLE(source, limit);
  source = e.CreateSelect(inRange, source, lane);
  writeWithPredicate(e, emitShuffle(e, e.readWord(1), source, members), inRange);
}

void vote(Emitter &e) {
  Value *members = takeMembers(e);
  StringRef mode = e.takeOneOf({"ballot", "any", "all", "uni"});
  Value *condition = e.read(1, e.getInt1Ty());
  Value *agreeing = ballotAmong(e, members, mode == "all" ? e.CreateNot(condition) : condition);
  if (mode == "ballot")
    return e.write(agreeing);
  Value *nobody = e.CreateIsNull(agreeing);
  if (mode == "uni")
    return e.write(
        e.CreateOr(nobody, e.CreateIsNull(ballotAmong(e, members, e.CreateNot(condition)))));
  e.write(mode == "all" ? nobody : e.CreateNot(nobody));
}

/// Decides one bit of the result at a time, so that it needs no lane outside the mask.
void reduce(Emitter &e) {
  Value *members = takeMembers(e);
  StringRef mode = e.takeOneOf({"add", "min", "max", "and", "or", "xor"});
  bool isExtreme = mode == "min" || mode == "max";
  // `and` is `or` of the complements, and any extreme is an unsigned maximum.
  uint32_t flipped = (mode == "min" || mode == "and" ? UINT32_MAX : 0) ^
                     (isExtreme && e.types[0].isSigned() ? 1U << 31 : 0);
  Value *value = e.CreateXor(e.readWord(1), flipped);
  Value *result = e.getInt32(0);
  Value *counted = e.getInt32(UINT32_MAX);
  for (unsigned bit : reverse(seq(warpLanes))) {
    Value *lanes = e.CreateAnd(
        ballotAmong(e, members, e.CreateIsNotNull(e.CreateAnd(value, 1U << bit))), counted);
    Value *any = e.CreateIsNotNull(lanes);
    Value *digit = mode == "add" || mode == "xor" ? e.CreateUnaryIntrinsic(Intrinsic::ctpop, lanes)
                                                  : e.CreateZExt(any, e.getInt32Ty());
    result = e.CreateAdd(result, e.CreateShl(mode == "xor" ? e.CreateAnd(digit, 1) : digit, bit));
    if (isExtreme)
      counted = e.CreateSelect(any, lanes, counted);
  }
  e.write(e.CreateXor(result, flipped));
}

void barrier(Emitter &e) {
  e.ignore({"cta", "aligned"});
  if (e.take("warp") && e.take("sync")) {
    emitBuiltin(e, "warp_barrier_among", e.getVoidTy(), e.readWord(0));
    return;
  }
  if (!e.take("sync") || e.operandCount() != 1)
    return e.fail("only barriers for a whole block or warp are implemented");
  e.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, {e.getInt32(0)});
}

void reducingBarrier(Emitter &e) {
  e.ignore({"cta", "aligned", "red"});
  StringRef mode = e.takeOneOf({"popc", "and", "or"});
  Value *condition = e.read(2, e.getInt1Ty());
  Value *count = emitBuiltin(e, "barrier_count", e.getInt32Ty(),
                             mode == "and" ? e.CreateNot(condition) : condition);
  if (mode == "popc")
    return e.write(count);
  e.write(mode == "and" ? e.CreateIsNull(count) : e.CreateIsNotNull(count));
}

constexpr Row rows[] = {
    {"shfl", Unsigned, 1, 4, 5, shuffle},
    {"vote", Unsigned | Predicate, 1, 2, 3, vote},
    {"redux", Integer, 1, 3, 3, reduce},
    {"activemask", Unsigned, 1, 1, 1,
     [](Emitter &e) { e.write(emitBallot(e, e.getTrue(), e.getInt32(0))); }},
    {"bar", Any, 0, 1, 2, barrier},
    {"barrier", Any, 0, 1, 2, barrier},
    {"bar", Unsigned | Predicate, 1, 3, 3, reducingBarrier},
    {"barrier", Unsigned | Predicate, 1, 3, 3, reducingBarrier},
    // A sleep may always be zero.
    {"nanosleep", Unsigned, 1, 1, 1, [](Emitter &) {}},
};

} // namespace

ArrayRef<Row> warpInstructions() { return rows; }

} // namespace weft::prepare::ptx
