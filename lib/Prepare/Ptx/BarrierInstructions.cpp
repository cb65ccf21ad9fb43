//===- BarrierInstructions.cpp - PTX's `mbarrier` -------------------------===//
//
// The object's 64 bits are opaque, so Weft lays them out in such a way that arriving needs no
// atomic's result, which would take shared memory off the chip:
//
//   low word    all arrivals so far; the phase is this divided by the expected count
//   high word   the expected count, and above it the bytes in transit
//
// A state is the phase's parity. A test is one volatile load, so the loop around it is found to be
// a waiting loop like any other. Exceeding a field is a trap.
//
//===----------------------------------------------------------------------===//

#include "../Builtins.h"
#include "Emitter.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace weft::prepare::ptx {
namespace {

constexpr unsigned countBits = 12;
constexpr uint32_t maxCount = (1U << countBits) - 1;

SyncScope::ID blockScope(Emitter &e) { return e.getContext().getOrInsertSyncScopeID("block"); }

/// One reading of an object.
struct State {
  State(Emitter &e, Value *object, AtomicOrdering ordering) {
    LoadInst *load = e.CreateAlignedLoad(e.getInt64Ty(), object, Align(8));
    load->setAtomic(ordering, blockScope(e));
    bits = load;
    arrivals = e.CreateTrunc(bits, e.getInt32Ty());
    high = e.CreateTrunc(e.CreateLShr(bits, 32), e.getInt32Ty());
    expected = e.CreateBinaryIntrinsic(Intrinsic::umax, e.CreateAnd(high, maxCount), e.getInt32(1));
    parity = e.CreateAnd(e.CreateUDiv(arrivals, expected), 1);
  }

  Value *bits, *arrivals, *high, *expected, *parity;
};

Value *pack(Emitter &e, Value *arrivals, Value *high) {
  return e.CreateOr(e.CreateZExt(arrivals, e.getInt64Ty()),
                    e.CreateShl(e.CreateZExt(high, e.getInt64Ty()), 32));
}

/// The thread goes on, so that those who wait for it end too.
void reportFaultIf(Emitter &e, Value *condition) {
  Instruction *next = &*e.GetInsertPoint();
  e.SetInsertPoint(SplitBlockAndInsertIfThen(condition, next, /*Unreachable=*/false));
  emitFault(e);
  e.SetInsertPoint(next);
}

void addBytesInTransit(Emitter &e, Value *object, Value *bytes) {
  e.CreateAtomicRMW(AtomicRMWInst::Add, e.CreatePtrAdd(object, e.getInt64(4)),
                    e.CreateShl(bytes, countBits), Align(4), AtomicOrdering::Release,
                    blockScope(e));
}

/// Returns the parity of the phase, which cannot end before this arrival.
Value *arrive(Emitter &e, Value *object, Value *count) {
  State state(e, object, AtomicOrdering::Monotonic);
  // Wrapping keeps the parity only if the expected count is a power of two.
  Value *isNearWrap = e.CreateICmpUGT(state.arrivals, e.getInt32(UINT32_MAX - maxCount));
  Value *isUneven = e.CreateAnd(state.expected, e.CreateSub(state.expected, e.getInt32(1)));
  reportFaultIf(e, e.CreateAnd(isNearWrap, e.CreateIsNotNull(isUneven)));
  e.CreateAtomicRMW(AtomicRMWInst::Add, object, count, Align(4), AtomicOrdering::Release,
                    blockScope(e));
  return state.parity;
}

/// To arrive and then drop out is to lower the expected count at once.
Value *drop(Emitter &e, Value *object, Value *count) {
  Instruction *next = &*e.GetInsertPoint();
  BasicBlock *retry = next->getParent()->splitBasicBlock(next, "drop");
  BasicBlock *done = retry->splitBasicBlock(next);
  retry->getTerminator()->eraseFromParent();
  e.SetInsertPoint(retry);
  State state(e, object, AtomicOrdering::Monotonic);
  Value *remaining = e.CreateSub(state.expected, count);
  Value *arrivals = e.CreateSelect(e.CreateIsNull(remaining), e.CreateXor(state.parity, 1),
                                   e.CreateAdd(e.CreateMul(state.parity, remaining),
                                               e.CreateURem(state.arrivals, state.expected)));
  Value *swap = e.CreateAtomicCmpXchg(
      object, state.bits, pack(e, arrivals, e.CreateSub(state.high, count)), Align(8),
      AtomicOrdering::Release, AtomicOrdering::Monotonic, blockScope(e));
  e.CreateCondBr(e.CreateExtractValue(swap, 1), done, retry);
  e.SetInsertPoint(next);
  return state.parity;
}

/// `state, [object], count`, or `state, [object], bytes` under `.expect_tx`.
void emitArrival(Emitter &e, Value *object, bool drops) {
  e.take("noComplete");
  Value *count = e.operandCount() > 2 ? e.readWord(2) : e.getInt32(1);
  if (e.take("expect_tx"))
    addBytesInTransit(e, object, std::exchange(count, e.getInt32(1)));
  e.write(e.CreateZExt(drops ? drop(e, object, count) : arrive(e, object, count), e.getInt64Ty()));
}

/// `isOver, [object], state`, and perhaps a time for which the thread may sleep.
void emitTest(Emitter &e, Value *object) {
  e.take("parity");
  State state(e, object, AtomicOrdering::Acquire);
  e.write(e.CreateAnd(e.CreateICmpNE(state.parity, e.CreateAnd(e.readWord(2), 1)),
                      e.CreateICmpULE(state.high, e.getInt32(maxCount))));
}

void mbarrier(Emitter &e) {
  e.ignore({"relaxed", "acquire", "release", "cta", "cluster"});
  // The order matters, since `expect_tx` may also qualify an arrival.
  StringRef action = e.takeOneOf({"arrive", "arrive_drop", "test_wait", "try_wait"});
  bool hasResult = !action.empty();
  if (!hasResult)
    action = e.takeOneOf({"init", "inval", "expect_tx", "complete_tx"});
  if (action.empty())
    return e.fail("this form of 'mbarrier' is not implemented");
  if (e.operandCount() < (action == "inval" ? 1 : 2) + action.ends_with("wait"))
    return e.fail("it has too few operands");
  Value *object = e.readAddress(hasResult ? 1 : 0, takeIsShared(e));

  if (action.starts_with("arrive")) {
    emitArrival(e, object, action == "arrive_drop");
  } else if (hasResult) {
    emitTest(e, object);
  } else if (action == "init") {
    Value *count = e.readWord(1);
    reportFaultIf(e, e.CreateICmpUGT(count, e.getInt32(maxCount)));
    e.CreateAlignedStore(pack(e, e.getInt32(0), e.CreateAnd(count, maxCount)), object, Align(8));
  } else if (action != "inval") {
    addBytesInTransit(e, object,
                      action == "expect_tx" ? e.readWord(1) : e.CreateNeg(e.readWord(1)));
  }
}

constexpr Row rows[] = {{"mbarrier", Unsigned, 1, 1, 4, mbarrier}};

} // namespace

void arriveAtBarrier(Emitter &e, Value *object) { arrive(e, object, e.getInt32(1)); }

void completeTransfer(Emitter &e, Value *object, Value *bytes) {
  addBytesInTransit(e, object, e.CreateNeg(bytes));
}

ArrayRef<Row> barrierInstructions() { return rows; }

} // namespace weft::prepare::ptx
