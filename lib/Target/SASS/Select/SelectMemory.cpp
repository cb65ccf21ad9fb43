//===- SelectMemory.cpp - Addresses, loads, stores, atomics and fences ----===//
//
// The instructions are relaxed, so a stronger ordering becomes a fence on either side.
//
//===----------------------------------------------------------------------===//

#include "Select/Selector.h"

#include "Lower/Lower.h"

#include "weft/Prepare/Prepare.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::sass {
namespace {

using Op = llvm::Instruction;

enum class Scope : uint8_t { Block, Device, System };

Scope scopeOf(const Op &access) {
  SyncScope::ID id = getAtomicSyncScopeID(&access).value_or(SyncScope::System);
  return StringSwitch<Scope>(access.getContext().getSyncScopeName(id).value_or(""))
      .Cases({"singlethread", "block"}, Scope::Block)
      .Cases({"cluster", "device"}, Scope::Device)
      .Default(Scope::System);
}

AtomicOrdering orderingOf(const Op &access) {
  return TypeSwitch<const Op *, AtomicOrdering>(&access)
      .Case<LoadInst, StoreInst, AtomicRMWInst>(
          [](const auto *each) { return each->getOrdering(); })
      .Default([](const Op *swap) { return cast<AtomicCmpXchgInst>(swap)->getMergedOrdering(); });
}

/// Whether the last thing in its block to touch memory before it is such a copy.
bool followsAsyncCopy(const Op &instruction) {
  const Op *before = instruction.getPrevNode();
  while (before && !before->mayReadOrWriteMemory())
    before = before->getPrevNode();
  const auto *call = dyn_cast_if_present<CallInst>(before);
  return call && call->arg_size() == 2 &&
         call->getCalledFunction()->getName().starts_with("__weft_copy_async");
}

struct Update {
  AtomicRMWInst::BinOp operation;
  StringLiteral suffix;
  bool isSigned = false;
};
constexpr Update updates[] = {{AtomicRMWInst::Add, ".ADD"},  {AtomicRMWInst::Sub, ".ADD"},
                              {AtomicRMWInst::FAdd, ".ADD"}, {AtomicRMWInst::Min, ".MIN", true},
                              {AtomicRMWInst::UMin, ".MIN"}, {AtomicRMWInst::Max, ".MAX", true},
                              {AtomicRMWInst::UMax, ".MAX"}, {AtomicRMWInst::And, ".AND"},
                              {AtomicRMWInst::Or, ".OR"},    {AtomicRMWInst::Xor, ".XOR"},
                              {AtomicRMWInst::Xchg, ".EXCH"}};

} // namespace

Selector::Address Selector::addressOf(const Value *pointer) {
  if (auto known = addresses.find(pointer); known != addresses.end())
    return known->second;
  if (const auto *variable = dyn_cast<GlobalVariable>(pointer)) {
    auto *offset =
        mdconst::extract<ConstantInt>(variable->getMetadata(dataOffsetMetadata)->getOperand(0));
    return {parameter(kernel.arg_size()), offset->getSExtValue()};
  }
  return {words(pointer)};
}

Words Selector::wordsOf(const Address &address) {
  Words offset = {number(Lo_32(address.offsetBytes)), number(Hi_32(address.offsetBytes))};
  offset.resize(address.base.size());
  return add(address.base, offset);
}

Words Selector::selectElementPointer(const GetElementPtrInst &instruction) {
  Address address = addressOf(instruction.getPointerOperand());
  SmallMapVector<Value *, APInt, 4> scaledIndices;
  APInt fixed(bitsOf(&instruction), 0);
  cast<GEPOperator>(instruction).collectOffset(layout, fixed.getBitWidth(), scaledIndices, fixed);
  for (auto [index, scale] : scaledIndices) {
    const APInt *term = nullptr;
    if (Value *rest = nullptr; bitsOf(index) == fixed.getBitWidth() &&
                               match(index, m_AddLike(m_Value(rest), m_APInt(term))) &&
                               term->isSignedIntN(16)) {
      fixed += *term * scale;
      index = rest;
    }
    address.base = multiplyAdd(index, scale.getSExtValue(), address.base);
  }
  address.offsetBytes += fixed.getSExtValue();
  addresses[&instruction] = address;
  return wordsOf(address);
}

Words Selector::selectSpaceCast(const AddrSpaceCastInst &cast) {
  const Value *source = cast.getPointerOperand();
  // Zero is an address in the narrow spaces, so a null pointer has to become something else there.
  const Operand narrowNull = number(~0U);
  if (bitsOf(&cast) == 32)
    return {isa<ConstantPointerNull>(source) ? narrowNull : word(source)};
  if (bitsOf(source) == 32) {
    Words tagged = {word(source), number(genericTag(cast.getSrcAddressSpace()))};
    if (isIdentifiedObject(getUnderlyingObject(source)))
      return tagged;
    Operand isSet = builder.compute("ISETP.NE.AND", {tagged[0], narrowNull, Operand::always()});
    return choose(isSet, tagged, {Operand::zero(), Operand::zero()});
  }
  Address address = addressOf(source);
  addresses[&cast] = address;
  return words(source);
}

StringRef Selector::scopeSuffix(const Op &access) const {
  if (!access.isAtomic() && !access.isVolatile())
    return set.architecture.weakSuffix;
  Scope scope = scopeOf(access);
  if (scope == Scope::Block)
    return set.architecture.blockScopeSuffix;
  return scope == Scope::Device ? ".STRONG.GPU" : ".STRONG.SYS";
}

void Selector::selectFence(const Op &instruction) {
  Scope scope = scopeOf(instruction);
  emitOrdered(scope == Scope::Block    ? "MEMBAR.SC.CTA"
              : scope == Scope::Device ? "MEMBAR.SC.GPU"
                                       : "MEMBAR.SC.SYS");
  // Other multiprocessors do not update this one's cache.
  if (scope != Scope::Block)
    for (StringRef mnemonic : {"ERRBAR", "CGAERRBAR", "CCTL.IVALL"})
      if (set.has(mnemonic))
        emitOrdered(mnemonic);
}

Operand Selector::addressOperand(const Value *pointer, unsigned offsetBits) {
  Address address = addressOf(pointer);
  if (!isIntN(offsetBits, address.offsetBytes))
    address = {words(pointer)};
  Operand operand = builder.inRegisters(address.base);
  operand.offsetBytes = static_cast<int32_t>(address.offsetBytes);
  return operand;
}

Words Selector::selectTileLoad(const CallInst &call, bool transposes) {
  unsigned count = bitsOf(&call) / 32;
  const Value *row = call.getArgOperand(0);
  Instruction &load = builder.emit(Twine(transposes ? "LDSM.16.MT88" : "LDSM.16.M88") +
                                       (count == 1 ? "" : "." + std::to_string(count)),
                                   addressOperand(row), 1);
  // It reads where other lanes point, so no offset tells it apart from a store.
  load.access = {Access::Read, Access::anySize, regions.reachedBy(row)};
  return split(load.operands[0], count);
}

void Selector::selectAsyncCopy(const CallInst &call, StringRef step) {
  constexpr uint32_t maxPendingGroups = 63;
  if (step == "commit") {
    emitOrdered("LDGDEPBAR");
  } else if (step == "wait") {
    uint32_t pending = asNumber(word(call.getArgOperand(0))).value_or(0);
    emitOrdered("DEPBAR.LE", Operand::immediate(std::min(pending, maxPendingGroups)));
  } else {
    std::array addresses = {addressOperand(call.getArgOperand(0), 20),
                            addressOperand(call.getArgOperand(1), 12)};
    // ptxas keeps a copy this far behind any load from shared memory.
    if (!followsAsyncCopy(call))
      for (unsigned filler = 0; filler < 3; ++filler) {
        Instruction &idle =
            builder.append(function.make("LDS", {Operand::zero(), Operand::zero()}));
        idle.guard = -Operand::always();
        idle.access.effect = Access::Ordered;
      }
    emitOrdered(step == "16"  ? "LDGSTS.E.BYPASS.128"
                : step == "8" ? "LDGSTS.E.64"
                              : "LDGSTS.E",
                addresses);
  }
}

Words Selector::emitAccess(const Op &access, const Twine &mnemonic, ArrayRef<Operand> data,
                           unsigned results) {
  MemoryLocation location = MemoryLocation::get(&access);
  Words sources = {addressOperand(location.Ptr)};
  append_range(sources, data);

  AtomicOrdering ordering = orderingOf(access);
  if (isReleaseOrStronger(ordering) || ordering == AtomicOrdering::SequentiallyConsistent)
    selectFence(access);
  Instruction &instruction = builder.emit(mnemonic, sources, results);
  instruction.access = {isa<LoadInst>(access) ? Access::Read : Access::Write,
                        static_cast<uint8_t>(location.Size.getValue()),
                        regions.reachedBy(location.Ptr)};
  if (access.isVolatile() || (access.isAtomic() && results != 0))
    instruction.access.effect = Access::Ordered;
  else if (regions.isReadOnly(location.Ptr))
    instruction.access.effect = Access::None;
  Words loaded =
      results == 0 ? Words() : split(instruction.operands[0], instruction.operands[0].width);
  if (isAcquireOrStronger(ordering))
    selectFence(access);
  return loaded;
}

bool Selector::loadsSigned(const LoadInst &load) {
  return all_of(load.users(), IsaPred<SExtInst, SIToFPInst>);
}

Words Selector::selectLoad(const LoadInst &load) {
  StringRef size = sizeSuffix(bitsOf(&load), loadsSigned(load));
  if (unsigned space = load.getPointerAddressSpace(); space == sharedSpace || space == localSpace)
    return emitAccess(load, (space == sharedSpace ? "LDS" : "LDL") + size, {}, 1);
  bool isReadOnly = regions.isReadOnly(load.getPointerOperand());
  return emitAccess(
      load,
      "LDG.E" + size +
          (isReadOnly ? StringRef(set.architecture.readOnlySuffix) : scopeSuffix(load)),
      {}, 1);
}

void Selector::selectStore(const StoreInst &store) {
  StringRef size = sizeSuffix(bitsOf(store.getValueOperand()));
  Operand data = builder.inRegisters(words(store.getValueOperand()));
  if (unsigned space = store.getPointerAddressSpace(); space == sharedSpace || space == localSpace)
    emitAccess(store, (space == sharedSpace ? "STS" : "STL") + size, data, 0);
  else
    emitAccess(store, "STG.E" + size + scopeSuffix(store), data, 0);
}

std::optional<Words> Selector::selectUpdate(const AtomicRMWInst &update) {
  const auto *row =
      find_if(updates, [&](const Update &each) { return each.operation == update.getOperation(); });
  if (row == std::end(updates))
    return std::nullopt;
  Words operand = words(update.getValOperand());
  if (update.getOperation() == AtomicRMWInst::Sub)
    operand = add(Words(operand.size(), Operand::zero()), operand, /*subtracts=*/true);
  bool isWide = operand.size() == 2;
  StringRef type = update.isFloatingPointOperation() ? (isWide ? ".F64.RN" : ".F32.FTZ.RN")
                   : row->isSigned                   ? (isWide ? ".S64" : ".S32")
                                                     : sizeSuffix(bitsOf(&update));
  Operand data = builder.inRegisters(operand);
  if (update.getPointerAddressSpace() == sharedSpace)
    return emitAccess(update, "ATOMS" + row->suffix + type, data, 1);

  std::string suffixes = (".E" + row->suffix + type + scopeSuffix(update)).str();
  if (update.use_empty() && !isAcquireOrStronger(update.getOrdering()))
    for (const char *reduction : {"RED", "REDG"})
      if (set.has(reduction + suffixes))
        return emitAccess(update, reduction + suffixes, data, 0);
  return emitAccess(update, "ATOMG" + suffixes, data, 1);
}

Words Selector::selectSwap(const AtomicCmpXchgInst &swap) {
  // The two operands have to be side by side.
  Words expected = words(swap.getCompareOperand()), both = expected;
  append_range(both, words(swap.getNewValOperand()));
  Words tuple = split(builder.inRegisters(both), both.size());
  std::array data = {builder.join(ArrayRef(tuple).take_front(expected.size())),
                     builder.join(ArrayRef(tuple).take_back(expected.size()))};
  StringRef size = sizeSuffix(bitsOf(swap.getCompareOperand()));
  Words result = swap.getPointerAddressSpace() == sharedSpace
                     ? emitAccess(swap, "ATOMS.CAS" + size, data, 1)
                     : emitAccess(swap, "ATOMG.E.CAS" + size + scopeSuffix(swap), data, 1);
  Operand succeeded = Operand::always();
  for (auto [found, wanted] : zip_equal(result, expected))
    succeeded = builder.compute("ISETP.EQ.AND", {found, wanted, succeeded});
  result.push_back(succeeded);
  return result;
}

} // namespace weft::sass
