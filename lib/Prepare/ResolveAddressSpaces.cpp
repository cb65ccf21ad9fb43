//===- ResolveAddressSpaces.cpp - Answer __isShared and its kin -----------===//
//
// Not every back end can tell an address's space when it runs. But a kernel is inlined whole, so
// nearly every pointer can be traced to where it was made. A test that cannot is refused later.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace weft::prepare {
namespace {

constexpr unsigned constantAddressSpace = 4;

constexpr Intrinsic::ID tests[] = {Intrinsic::nvvm_isspacep_global, Intrinsic::nvvm_isspacep_shared,
                                   Intrinsic::nvvm_isspacep_const, Intrinsic::nvvm_isspacep_local};

/// The one test that holds for `object`, or `not_intrinsic` if that is unknown.
Intrinsic::ID testPassedBy(const Value *object) {
  if (object->getType()->getPointerAddressSpace() == sharedAddressSpace)
    return Intrinsic::nvvm_isspacep_shared;
  if (object->getType()->getPointerAddressSpace() == constantAddressSpace)
    return Intrinsic::nvvm_isspacep_const;
  if (isa<AllocaInst>(object))
    return Intrinsic::nvvm_isspacep_local;
  // The host has only global addresses to pass, whatever the type of their slot.
  if (const auto *cast = dyn_cast<IntToPtrInst>(object))
    object = cast->getOperand(0);
  if (isa<Argument, GlobalVariable>(object))
    return Intrinsic::nvvm_isspacep_global;
  return Intrinsic::not_intrinsic;
}

} // namespace

bool resolveAddressSpaces(Function &kernel) {
  bool changed = false;
  for (IntrinsicInst *test : instructionsOf<IntrinsicInst>(kernel)) {
    if (!is_contained(tests, test->getIntrinsicID()))
      continue;
    SmallVector<const Value *> objects;
    getUnderlyingObjects(test->getArgOperand(0), objects, /*LI=*/nullptr, /*MaxLookup=*/0);
    auto passed = map_to_vector(objects, testPassedBy);
    size_t passes = count(passed, test->getIntrinsicID());
    if (is_contained(passed, Intrinsic::not_intrinsic) || (passes != 0 && passes != passed.size()))
      continue;
    replaceInstruction(*test, ConstantInt::getBool(test->getType(), passes != 0));
    changed = true;
  }
  return changed;
}

} // namespace weft::prepare
