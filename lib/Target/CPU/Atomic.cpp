//===- Atomic.cpp - Atomic updates, one lane after another ----------------===//
//
// One thread runs a whole program, so an update whose scope is the program needs no lock.
//
//===----------------------------------------------------------------------===//

#include "Atomic.h"

#include "Arithmetic.h"
#include "Emit.h"
#include "Offsets.h"

#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace mlir;

namespace weft::cpu {

using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;

static AtomicOrdering convertOrder(tt::MemoryOrder order) {
  return order == tt::MemoryOrder::Relaxed ? AtomicOrdering::Monotonic
                                           : AtomicOrdering::SequentiallyConsistent;
}

AtomicRMWInst::BinOp convertKind(tt::AtomicKind kind) {
  constexpr std::array kinds = {AtomicRMWInst::And, AtomicRMWInst::Or,   AtomicRMWInst::Xor,
                                AtomicRMWInst::Add, AtomicRMWInst::FAdd, AtomicRMWInst::Max,
                                AtomicRMWInst::Min, AtomicRMWInst::UMax, AtomicRMWInst::UMin,
                                AtomicRMWInst::Xchg};
  return kinds[static_cast<size_t>(kind) - static_cast<size_t>(tt::AtomicKind::And)];
}

/// Returns the old bits.
static llvm::Value *compareAndSwap(VectorBuilder &b, llvm::Value *address, llvm::Value *expected,
                                   llvm::Value *desired, tt::MemoryOrder order) {
  AtomicOrdering ordering = convertOrder(order);
  return b.CreateExtractValue(
      b.CreateAtomicCmpXchg(address, expected, desired, llvm::MaybeAlign(), ordering, ordering), 0);
}

static llvm::Value *toBits(VectorBuilder &b, llvm::Value *value) {
  llvm::Type *bits = b.getIntNTy(8 * b.storedBytes(value->getType()));
  return b.CreateZExt(
      b.CreateBitOrPointerCast(value, value->getType()->isIntegerTy() ? value->getType() : bits),
      bits);
}

static llvm::Value *fromBits(VectorBuilder &b, llvm::Value *bits, llvm::Type *type) {
  return type->isIntegerTy() ? b.CreateTrunc(bits, type) : b.CreateBitOrPointerCast(bits, type);
}

llvm::Value *updateOneLane(VectorBuilder &b, tt::AtomicRMWOp atomic, llvm::Value *address,
                           llvm::Value *value) {
  AtomicRMWInst::BinOp kind = convertKind(atomic.getAtomicRmwOp());
  Type element = getElementTypeOrSelf(atomic.getType());
  llvm::Value *bits = toBits(b, value);
  auto updated = [&](llvm::Value *old) {
    if (kind != AtomicRMWInst::FAdd)
      return llvm::buildAtomicRMWValue(kind, b, old, bits);
    llvm::Value *before = extendNarrowFloat(b, fromBits(b, old, value->getType()), element);
    llvm::Value *sum = b.CreateFAdd(before, extendNarrowFloat(b, value, element));
    return toBits(b, roundToFloatType(b, sum, element));
  };

  if (atomic.getScope() == tt::MemoryScope::Cta) {
    llvm::Value *old = b.CreateLoad(bits->getType(), address);
    b.CreateStore(updated(old), address);
    return old;
  }
  if (kind != AtomicRMWInst::FAdd)
    return b.CreateAtomicRMW(kind, address, bits, llvm::MaybeAlign(),
                             convertOrder(atomic.getSem()));

  llvm::LoadInst *old = nullptr;
  auto attempt = [&] {
    old = b.CreateLoad(bits->getType(), address);
    old->setAtomic(AtomicOrdering::Monotonic);
    return b.CreateICmpNE(compareAndSwap(b, address, old, updated(old), atomic.getSem()), old);
  };
  b.loopWhile(attempt, [] {});
  return old;
}

void emitAtomic(Evaluator &evaluator, tt::AtomicRMWOp atomic) {
  VectorBuilder &b = evaluator.builder;
  Place strip = evaluator.stripOf(atomic);
  llvm::Type *element = evaluator.elementType(atomic);
  llvm::Value *active = evaluateMask(evaluator, atomic.getMask(), strip);
  llvm::Value *addresses = evaluator.evaluate(atomic.getPtr());
  // Indices are half as much to spill as addresses.
  std::optional<Offsets> offsets;
  if (laneCount(addresses) > 1)
    offsets = splitAddresses(evaluator, atomic.getPtr(), strip);
  auto update = [&](ArrayRef<llvm::Value *> lane) {
    llvm::Value *address = offsets ? b.elementAddress(element, offsets->base, lane[0]) : lane[0];
    return fromBits(b, updateOneLane(b, atomic, address, lane[1]), element);
  };
  if (llvm::Value *old = b.forEachLane(
          strip.lanes(), active,
          {offsets ? offsets->indices : addresses, evaluator.evaluate(atomic.getVal())},
          atomic->use_empty() ? nullptr : llvm::Constant::getNullValue(element), update))
    evaluator.define(atomic, old);
}

void emitAtomic(Evaluator &evaluator, tt::AtomicCASOp atomic) {
  VectorBuilder &b = evaluator.builder;
  llvm::Type *element = evaluator.elementType(atomic);
  auto operands = llvm::map_to_vector(atomic->getOperands(),
                                      [&](Value operand) { return evaluator.evaluate(operand); });
  auto swap = [&](ArrayRef<llvm::Value *> lane) {
    return fromBits(
        b, compareAndSwap(b, lane[0], toBits(b, lane[1]), toBits(b, lane[2]), atomic.getSem()),
        element);
  };
  evaluator.define(atomic, b.forEachLane(evaluator.stripOf(atomic).lanes(), b.getTrue(), operands,
                                         llvm::Constant::getNullValue(element), swap));
}

} // namespace weft::cpu
