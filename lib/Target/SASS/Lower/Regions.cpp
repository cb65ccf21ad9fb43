//===- Regions.cpp - Which accesses cannot touch the same memory ----------===//

#include "Lower/Regions.h"

#include "Lower/Lower.h"

#include "weft/Prepare/Prepare.h"

#include "llvm/Analysis/ValueTracking.h"

#include <map>

using namespace llvm;

namespace weft::sass {
namespace {

constexpr uint32_t sharedRegion = 1, localRegion = 2, variablesRegion = 4;
constexpr unsigned firstArgumentRegion = 3, regionCount = 32;
constexpr uint32_t globalRegions = ~(sharedRegion | localRegion);

/// Whether the thread may learn here that someone else has written memory.
bool mayReceive(const llvm::Instruction &instruction) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return isAcquireOrStronger(update->getOrdering());
  // That call marks a loop that waits, if only on a relaxed update.
  if (const auto *call = dyn_cast<CallInst>(&instruction))
    return call->getCalledOperand()->getName() == "__weft_yield";
  return instruction.isVolatile() || instruction.isAtomic();
}

} // namespace

void Regions::placeArguments(Function &kernel, const Assumptions &assumptions) {
  // Past the last region, arguments share it.
  unsigned next = firstArgumentRegion;
  auto newRegion = [&] { return 1U << std::min(next++, regionCount - 1); };
  std::map<uint32_t, uint32_t> classRegions;
  uint32_t restricted = 0;
  for (Argument &argument : kernel.args()) {
    std::optional<uint32_t> aliasClass;
    if (argument.getArgNo() < assumptions.slots.size())
      aliasClass = assumptions.slots[argument.getArgNo()].aliasClass;
    uint32_t &regions = argumentRegions[&argument];
    if (argument.hasNoAliasAttr()) {
      restricted |= regions = newRegion();
    } else if (aliasClass) {
      if (!classRegions.contains(*aliasClass))
        classRegions[*aliasClass] = newRegion();
      regions = classRegions[*aliasClass];
    }
    argument.removeAttr(Attribute::NoAlias);
  }
  for (uint32_t &regions : make_second_range(argumentRegions))
    if (regions == 0)
      regions = (globalRegions & ~restricted) | 1U << (regionCount - 1);
}

bool Regions::passArguments(const Function &caller) {
  bool changed = false;
  for (const llvm::Instruction &call : make_filter_range(instructions(caller), isCallOfFunction))
    for (const Argument &parameter : cast<CallInst>(call).getCalledFunction()->args())
      if (parameter.getType()->isPointerTy()) {
        uint32_t passed = reachedBy(call.getOperand(parameter.getArgNo()));
        changed |= (passed & ~argumentRegions[&parameter]) != 0;
        argumentRegions[&parameter] |= passed;
      }
  return changed;
}

Regions::Regions(ArrayRef<Function *> functions, const Assumptions &assumptions) {
  placeArguments(*functions.back(), assumptions);
  for (const Function *caller : reverse(functions))
    while (passArguments(*caller)) {
    }

  // A kernel that synchronises through memory may see what the host or another kernel writes.
  changing = sharedRegion | localRegion;
  for (const Function *function : functions)
    for (const llvm::Instruction &instruction : instructions(*function)) {
      if (mayReceive(instruction))
        changing = everywhere;
      else if (isa<StoreInst, AtomicRMWInst>(instruction))
        changing |= reachedBy(MemoryLocation::get(&instruction).Ptr);
    }
}

uint32_t Regions::reachedByObject(const Value *object) const {
  unsigned space = object->getType()->getPointerAddressSpace();
  if (space == sharedSpace)
    return sharedRegion;
  if (space == localSpace || isa<AllocaInst>(object))
    return localRegion;
  if (const auto *argument = dyn_cast<Argument>(object))
    return argumentRegions.lookup(argument);
  return isa<GlobalVariable>(object) ? variablesRegion : everywhere;
}

uint32_t Regions::reachedBy(const Value *pointer) const {
  if (is_contained({sharedSpace, localSpace}, pointer->getType()->getPointerAddressSpace()))
    return reachedByObject(pointer);
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer, objects, /*LI=*/nullptr, /*MaxLookup=*/0);
  uint32_t regions = 0;
  for (const Value *object : objects)
    regions |= reachedByObject(object);
  return regions;
}

bool Regions::mayReach(const Value *pointer, unsigned space) const {
  return reachedBy(pointer) & (space == sharedSpace ? sharedRegion : localRegion);
}

bool Regions::reachesOnly(const Value *pointer, unsigned space) const {
  return reachedBy(pointer) == (space == sharedSpace ? sharedRegion : localRegion);
}

AliasResult RegionAnalysis::Result::alias(const MemoryLocation &first, const MemoryLocation &second,
                                          AAQueryInfo &, const llvm::Instruction *) {
  return regions.reachedBy(first.Ptr) & regions.reachedBy(second.Ptr) ? AliasResult::MayAlias
                                                                      : AliasResult::NoAlias;
}

ModRefInfo RegionAnalysis::Result::getModRefInfoMask(const MemoryLocation &location, AAQueryInfo &,
                                                     bool) {
  return regions.isReadOnly(location.Ptr) ? ModRefInfo::NoModRef : ModRefInfo::ModRef;
}

} // namespace weft::sass
