//===- MemoryInstructions.cpp - PTX's loads, stores, atomics and copies ---===//
//
// Cache hints are dropped, except that those which bypass the cache make an access volatile.
// `cp.async` copies at once, unless a back end has an instruction for it.
//
//===----------------------------------------------------------------------===//

#include "../Passes.h"
#include "Emitter.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace weft::prepare::ptx {
namespace {

SyncScope::ID takeScope(Emitter &e) {
  StringRef scope = e.takeOneOf({"cta", "gpu", "gl", "sys"});
  if (scope == "sys")
    return SyncScope::System;
  return e.getContext().getOrInsertSyncScopeID(scope == "cta" ? "block" : "device");
}

AtomicOrdering takeOrdering(Emitter &e, ArrayRef<StringRef> allowed, AtomicOrdering otherwise) {
  return StringSwitch<AtomicOrdering>(e.takeOneOf(allowed))
      .Case("relaxed", AtomicOrdering::Monotonic)
      .Case("acquire", AtomicOrdering::Acquire)
      .Case("release", AtomicOrdering::Release)
      .Case("acq_rel", AtomicOrdering::AcquireRelease)
      .Case("sc", AtomicOrdering::SequentiallyConsistent)
      .Default(otherwise);
}

void access(Emitter &e) {
  bool isStore = e.opcode == "st";
  const PtxType &type = e.types[0];
  // An atomic access cannot be of a vector.
  Type *element = type.typeClass == PackedFloat ? e.getInt32Ty() : type.type;
  StringRef vector = e.takeOneOf({"v2", "v4", "v8"});
  unsigned count = vector.empty() ? 1 : vector.back() - '0';
  bool isVolatile = e.take("volatile");
  isVolatile |= !e.takeOneOf({"cg", "cv", "wt"}).empty();
  e.ignore({"weak", "nc", "ca", "cs", "lu", "wb", "L1", "L2"});
  AtomicOrdering ordering =
      takeOrdering(e, {"relaxed", isStore ? "release" : "acquire"}, AtomicOrdering::NotAtomic);
  SyncScope::ID scope = takeScope(e);
  if (ordering == AtomicOrdering::NotAtomic)
    scope = SyncScope::System;

  Value *base = e.readAddress(isStore ? 0 : 1, takeIsShared(e));
  unsigned sizeBytes = type.bits() / 8;
  for (auto [index, operand] : enumerate(e.elements(isStore ? 1 : 0, count))) {
    Value *address = e.CreateConstInBoundsGEP1_64(element, base, index);
    Align alignment = commonAlignment(Align(count * sizeBytes), index * sizeBytes);
    if (isStore) {
      e.CreateAlignedStore(e.read(operand, element), address, alignment, isVolatile)
          ->setAtomic(ordering, scope);
    } else {
      LoadInst *load = e.CreateAlignedLoad(element, address, alignment, isVolatile);
      load->setAtomic(ordering, scope);
      e.write(operand, load);
    }
  }
}

struct Update {
  StringLiteral name;
  AtomicRMWInst::BinOp ofSigned, ofUnsigned, ofFloats;
};
constexpr AtomicRMWInst::BinOp none = AtomicRMWInst::BAD_BINOP;
constexpr Update updates[] = {
    {"add", AtomicRMWInst::Add, AtomicRMWInst::Add, AtomicRMWInst::FAdd},
    {"min", AtomicRMWInst::Min, AtomicRMWInst::UMin, AtomicRMWInst::FMin},
    {"max", AtomicRMWInst::Max, AtomicRMWInst::UMax, AtomicRMWInst::FMax},
    {"and", AtomicRMWInst::And, AtomicRMWInst::And, none},
    {"or", AtomicRMWInst::Or, AtomicRMWInst::Or, none},
    {"xor", AtomicRMWInst::Xor, AtomicRMWInst::Xor, none},
    {"exch", AtomicRMWInst::Xchg, AtomicRMWInst::Xchg, none},
    {"inc", none, AtomicRMWInst::UIncWrap, none},
    {"dec", none, AtomicRMWInst::UDecWrap, none},
};

/// `red` is `atom` without the result.
void atomic(Emitter &e) {
  const PtxType &type = e.types[0];
  unsigned first = e.opcode == "atom" ? 1 : 0;
  e.ignore({"noftz", "L2"});
  AtomicOrdering ordering =
      takeOrdering(e, {"relaxed", "acquire", "release", "acq_rel"}, AtomicOrdering::Monotonic);
  SyncScope::ID scope = takeScope(e);
  Value *address = e.readAddress(first, takeIsShared(e));
  Value *operand = e.read(first + 1);
  if (!type.isFloat() && e.operandCount() == 4 && e.take("cas"))
    return e.write(e.CreateExtractValue(
        e.CreateAtomicCmpXchg(address, operand, e.read(3), {}, ordering,
                              AtomicCmpXchgInst::getStrongestFailureOrdering(ordering), scope),
        0));

  for (const Update &update : updates) {
    AtomicRMWInst::BinOp ofIntegers = type.isSigned() ? update.ofSigned : update.ofUnsigned;
    AtomicRMWInst::BinOp operation = type.isFloat() ? update.ofFloats : ofIntegers;
    if (operation == none || !e.take(update.name))
      continue;
    Value *old = e.CreateAtomicRMW(operation, address, operand, {}, ordering, scope);
    if (first == 1)
      e.write(old);
    return;
  }
  e.fail("it names no operation for its type");
}

void fence(Emitter &e) {
  // Weft's copies and barriers are ordinary accesses, so they need no fence of their own.
  if (e.take("proxy") || e.take("mbarrier_init"))
    return e.ignore({"async", "alias", "global", "shared", "release", "cluster"});
  AtomicOrdering ordering =
      takeOrdering(e, {"acquire", "release", "acq_rel", "sc"},
                   e.opcode == "fence" ? AtomicOrdering::AcquireRelease
                                       : AtomicOrdering::SequentiallyConsistent);
  e.CreateFence(ordering, takeScope(e));
}

/// `cp.async.bulk [to], [from], size`, and `[mbarrier]` if it copies into shared memory.
void copyBulk(Emitter &e) {
  if (e.take("tensor") || e.operandCount() < 3)
    return e.fail("only the plain forms of 'cp.async.bulk' are implemented");
  e.ignore({"L2", "bulk_group"});
  Value *to = e.readAddress(0, takeIsShared(e));
  Value *from = e.readAddress(1, takeIsShared(e));
  Value *bytes = e.readWord(2);
  e.CreateMemCpy(to, Align(16), from, Align(16), bytes);
  if (e.operandCount() > 3 && e.take("mbarrier::complete_tx::bytes"))
    completeTransfer(e, e.readAddress(3, /*isShared=*/true), bytes);
}

/// These do nothing unless a back end replaces `copy_async` too.
void commitCopies(Emitter &e) {
  e.callReplaceable("copy_async_commit", e.getVoidTy(), {}, [](Function &) { return nullptr; });
}

void awaitCopies(Emitter &e, uint64_t pendingGroups) {
  e.callReplaceable("copy_async_wait", e.getVoidTy(), e.getInt32(pendingGroups),
                    [](Function &) { return nullptr; });
}

/// `cp.async.mbarrier.arrive`. Without `.noinc` it also raises the count, which cancels out.
void arriveAfterCopies(Emitter &e) {
  if (!e.take("async") || !e.take("mbarrier") || !e.take("arrive"))
    return e.fail("this form of 'cp' is not implemented");
  Value *object = e.readAddress(0, takeIsShared(e));
  commitCopies(e);
  awaitCopies(e, 0);
  if (e.take("noinc"))
    arriveAtBarrier(e, object);
}

/// `cp.async [to], [from], size, sourceSize` fills with zeros what the source does not cover.
void copyAsync(Emitter &e) {
  if (!e.take("async"))
    return e.fail("this form of 'cp' is not implemented");
  if (StringRef step = e.takeOneOf({"commit_group", "wait_group", "wait_all"}); !step.empty()) {
    if (e.take("bulk"))
      return e.ignore({"read"});
    if (step != "wait_group")
      commitCopies(e);
    if (step != "commit_group")
      awaitCopies(e, e.operandCount() == 0 ? 0 : e.readConstant(0));
    return;
  }
  if (e.take("bulk"))
    return copyBulk(e);
  bool hasCachePolicy = e.take("L2::cache_hint");
  e.ignore({"ca", "cg", "shared", "global", "L2"});
  uint64_t sizeBytes = e.operandCount() < 3 ? 0 : e.readConstant(2);
  if (!is_contained({4U, 8U, 16U}, sizeBytes))
    return e.fail("it must copy 4, 8 or 16 bytes");
  Value *to = e.readAddress(0, /*isShared=*/true);
  Value *from = e.readAddress(1, /*isShared=*/false);
  Align alignment(sizeBytes);

  if (e.operandCount() - hasCachePolicy > 3) {
    AllocaInst *named = e.registers.find(e.operand(3).name);
    Value *sourceBytes =
        named && named->getAllocatedType()->isIntegerTy(1)
            ? e.CreateSelect(e.read(3, e.getInt1Ty()), e.getInt32(0), e.getInt32(sizeBytes))
            : e.readWord(3);
    Instruction *whole = nullptr;
    Instruction *part = nullptr;
    SplitBlockAndInsertIfThenElse(e.CreateICmpEQ(sourceBytes, e.getInt32(sizeBytes)),
                                  e.GetInsertPoint(), &whole, &part);
    e.SetInsertPoint(part);
    e.CreateMemSet(to, e.getInt8(0), sizeBytes, alignment);
    e.CreateMemCpy(to, alignment, from, alignment, sourceBytes);
    e.SetInsertPoint(whole);
  }
  to = e.CreateAddrSpaceCast(to, e.getPtrTy(sharedAddressSpace));
  e.callReplaceable(
      "copy_async_" + Twine(sizeBytes), e.getVoidTy(), {to, from}, [&](Function &function) {
        e.CreateMemCpy(function.getArg(0), alignment, function.getArg(1), alignment, sizeBytes);
        return nullptr;
      });
}

void prefetch(Emitter &e) { e.ignore({"global", "local", "L1", "L2"}); }

constexpr unsigned data = Integer | AnyFloat;

// A last operand may be a cache policy.
constexpr Row rows[] = {
    {"ld", data, 1, 2, 3, access},
    {"ldu", data, 1, 2, 2, access},
    {"st", data, 1, 2, 3, access},
    {"atom", data, 1, 3, 4, atomic},
    {"red", data, 1, 2, 3, atomic},
    {"fence", Any, 0, 0, 0, fence},
    {"membar", Any, 0, 0, 0, fence},
    {"cp", Any, 0, 0, 5, copyAsync},
    {"cp", Unsigned, 1, 1, 1, arriveAfterCopies},
    {"prefetch", Any, 0, 1, 1, prefetch},
    {"prefetchu", Any, 0, 1, 1, prefetch},
};

} // namespace

bool takeIsShared(Emitter &e) {
  return e.takeOneOf({"shared", "shared::cta", "shared::cluster", "global", "const", "local"})
      .starts_with("shared");
}

ArrayRef<Row> memoryInstructions() { return rows; }

} // namespace weft::prepare::ptx
