//===- PrivateBins.cpp - Keep histograms and scattered sums private -------===//
//
// An atomic update costs tens of cycles, and hundreds if another core has its line. Where nothing
// can observe the updates before the kernel ends (`tt::deferrableHint`), a thread makes plain ones
// to a copy of the array's start, and merges that when it has run its programs.
//
// The copy starts empty, and grows only as far as the atomics made so far would have paid for
// clearing and merging it. So a small launch, or one that scatters widely, loses little.
//
//===----------------------------------------------------------------------===//

#include "PrivateBins.h"

#include "Atomic.h"
#include "Emit.h"
#include "Origin.h"

#include "weft/Dialect/Triton/Deferrable.h"

#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace mlir;

namespace weft::cpu {

constexpr int64_t mostBytes = 1 << 20;
constexpr size_t mostArrays = 4;
/// Clearing and scanning this much takes a fraction of an atomic's time.
constexpr int64_t bytesEarnedPerUpdate = 32;

PrivateBins::PrivateBins(Evaluator &evaluator, tt::FuncOp function)
    : evaluator(evaluator), b(evaluator.builder) {
  function.walk([&](tt::AtomicRMWOp atomic) {
    Value root = findRoot(atomic.getPtr());
    if (!atomic->hasAttr(tt::deferrableHint) || !root || findBins(atomic) ||
        all.size() == mostArrays)
      return;
    // The root itself may be less aligned than the elements.
    llvm::Value *shared =
        b.CreateIntrinsic(b.getPtrTy(), llvm::Intrinsic::ptrmask,
                          {evaluator.evaluate(root), b.getInt64(-cacheLineBytes)});
    all.push_back({atomic, shared, evaluator.allocate(b.getInt8Ty(), mostBytes),
                   b.variable(b.getInt64(0)), b.variable(b.getInt64(0))});
  });
}

const PrivateBins::Bins *PrivateBins::findBins(tt::AtomicRMWOp atomic) const {
  auto describe = [](tt::AtomicRMWOp op) {
    return std::tuple(findRoot(op.getPtr()), op.getAtomicRmwOp(),
                      getElementTypeOrSelf(op.getType()), op->hasAttr(tt::deferrableHint));
  };
  const Bins *found = llvm::find_if(
      all, [&](const Bins &bins) { return describe(bins.atomic) == describe(atomic); });
  return found == all.end() ? nullptr : found;
}

llvm::Value *PrivateBins::identities(const Bins &bins) {
  using enum tt::AtomicKind;
  tt::AtomicRMWOp atomic = bins.atomic;
  unsigned bits = 8 * pointeeBytes(atomic.getPtr());
  APInt identity = APInt::getZero(bits);
  tt::AtomicKind kind = atomic.getAtomicRmwOp();
  if (kind == And || kind == UMin)
    identity.setAllBits();
  else if (kind == Min)
    identity = APInt::getSignedMaxValue(bits);
  else if (kind == Max || kind == FAdd)
    identity.setSignBit();
  return b.CreateVectorSplat(8 * cacheLineBytes / bits, b.getInt(identity));
}

void PrivateBins::forEachLine(llvm::Value *begin, llvm::Value *end,
                              function_ref<void(llvm::Value *)> body) {
  llvm::Value *slot = b.variable(begin), *offset = nullptr;
  auto hasLine = [&] { return b.CreateICmpULT(offset = b.CreateLoad(b.getInt64Ty(), slot), end); };
  b.loopWhile(hasLine, [&] {
    body(offset);
    b.CreateStore(b.CreateAdd(offset, b.getInt64(cacheLineBytes)), slot);
  });
}

void PrivateBins::grow(const Bins &bins, llvm::Value *offsets) {
  llvm::Value *earned = b.CreateAdd(b.CreateLoad(b.getInt64Ty(), bins.earnedBytes),
                                    b.getInt64(bytesEarnedPerUpdate * laneCount(offsets)));
  b.CreateStore(earned, bins.earnedBytes);
  llvm::Value *last = laneCount(offsets) == 1 ? offsets : b.CreateIntMaxReduce(offsets);
  llvm::Value *affordable =
      b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, earned, b.getInt64(mostBytes));
  b.ifThen(b.CreateICmpULT(last, affordable), [&] {
    llvm::Value *end = b.CreateAdd(b.CreateOr(last, cacheLineBytes - 1), b.getInt64(1));
    forEachLine(b.CreateLoad(b.getInt64Ty(), bins.usedBytes), end, [&](llvm::Value *offset) {
      b.writeArray(identities(bins), b.CreatePtrAdd(bins.own, offset));
    });
    b.CreateStore(end, bins.usedBytes);
  });
}

void PrivateBins::updateOwn(const Bins &bins, tt::AtomicRMWOp atomic, llvm::Value *offsets,
                            llvm::Value *active) {
  auto update = [&](ArrayRef<llvm::Value *> operands) {
    llvm::Value *address = b.CreatePtrAdd(bins.own, operands[0]), *values = operands[1];
    llvm::Value *old = b.CreateAlignedLoad(values->getType(), address, llvm::Align());
    b.writeArray(llvm::buildAtomicRMWValue(convertKind(atomic.getAtomicRmwOp()), b, old, values),
                 address);
    return nullptr;
  };
  unsigned lanes = laneCount(offsets);
  offsets = b.CreateTrunc(offsets, vectorOf(b.getInt32Ty(), lanes));
  llvm::Value *first = b.slice(offsets, 0, 1);
  auto steps = llvm::map_to_vector(llvm::seq<int64_t>(lanes), [&](int64_t lane) {
    return lane * pointeeBytes(atomic.getPtr());
  });
  llvm::Value *consecutive = b.CreateAdd(b.widen(first, lanes), b.constants(b.getInt32Ty(), steps));
  b.choose(
      b.all(b.CreateAnd(active, b.CreateICmpEQ(offsets, consecutive))),
      [&] { return update({first, evaluator.evaluateWide(atomic.getVal())}); },
      [&] {
        return b.forEachLane(lanes, active, {offsets, evaluator.evaluate(atomic.getVal())}, nullptr,
                             update);
      });
}

void PrivateBins::emit(tt::AtomicRMWOp atomic) {
  const Bins *found = findBins(atomic);
  if (!found)
    return emitAtomic(evaluator, atomic);
  const Bins &bins = *found;
  Place strip = evaluator.stripOf(atomic);
  unsigned lanes = strip.lanes();
  llvm::Type *words = vectorOf(b.getInt64Ty(), lanes);
  llvm::Value *active = b.widen(evaluateMask(evaluator, atomic.getMask(), strip), lanes);
  llvm::Value *offsets =
      b.CreateSub(b.CreatePtrToInt(evaluator.evaluateWide(atomic.getPtr()), words),
                  b.widen(b.CreatePtrToInt(bins.shared, b.getInt64Ty()), lanes));
  llvm::Value *used = b.widen(b.CreateLoad(b.getInt64Ty(), bins.usedBytes), lanes);
  auto updateShared = [&] {
    emitAtomic(evaluator, atomic);
    grow(bins, b.CreateSelect(active, offsets, llvm::Constant::getNullValue(words)));
    return nullptr;
  };
  b.choose(b.any(b.CreateAnd(active, b.CreateICmpUGE(offsets, used))), updateShared, [&] {
    updateOwn(bins, atomic, offsets, active);
    return nullptr;
  });
}

void PrivateBins::flush() {
  for (const Bins &bins : all) {
    tt::AtomicRMWOp atomic = bins.atomic;
    llvm::Type *element = evaluator.elementType(atomic);
    llvm::Value *unchanged = identities(bins);
    unsigned lanes = laneCount(unchanged);
    auto merge = [&](llvm::Value *offset) {
      llvm::Value *values = b.readArray(element, b.CreatePtrAdd(bins.own, offset), lanes);
      llvm::Value *changed =
          b.CreateICmpNE(b.CreateBitCast(values, unchanged->getType()), unchanged);
      llvm::Value *line = b.CreatePtrAdd(bins.shared, offset);
      llvm::Value *positions =
          b.constants(b.getInt32Ty(), llvm::to_vector(llvm::seq<int64_t>(lanes)));
      b.forEachLane(
          lanes, changed, {positions, values}, nullptr, [&](ArrayRef<llvm::Value *> lane) {
            return updateOneLane(b, atomic, b.elementAddress(element, line, lane[0]), lane[1]);
          });
    };
    forEachLine(b.getInt64(0), b.CreateLoad(b.getInt64Ty(), bins.usedBytes), merge);
  }
}

} // namespace weft::cpu
