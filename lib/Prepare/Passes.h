//===- Passes.h - The steps of finishModule and prepareKernel -------------===//
//
// Each group is one file. FinishModule.cpp and PrepareKernel.cpp give the order.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Prepare/Prepare.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace llvm {
class IRBuilderBase;
class Loop;
} // namespace llvm

namespace weft::prepare {

class Simplifier;

/// A snapshot of the instructions of one class, for rewrites that add instructions and blocks.
template <class T = llvm::Instruction>
llvm::SmallVector<T *> instructionsOf(llvm::Function &function) {
  llvm::SmallVector<T *> found;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *match = llvm::dyn_cast<T>(&instruction))
      found.push_back(match);
  return found;
}

/// Erases `old`, whose uses and name go to `replacement`.
inline void replaceInstruction(llvm::Instruction &old, llvm::Value *replacement) {
  if (llvm::isa<llvm::Instruction>(replacement) && !replacement->hasName())
    replacement->takeName(&old);
  old.replaceAllUsesWith(replacement);
  old.eraseFromParent();
}

inline llvm::AllocaInst *addLocal(llvm::Function &function, llvm::Type *type,
                                  const llvm::Twine &name) {
  return new llvm::AllocaInst(type, 0, name, function.getEntryBlock().begin());
}

inline bool isKernel(const llvm::Function &function) {
  return function.getCallingConv() == llvm::CallingConv::PTX_Kernel && !function.isDeclaration();
}

// Reachability.cpp
/// Erases aliases, and whatever no kernel, the host nor the function `alsoKept` can reach.
void dropUnreached(llvm::Module &module, llvm::StringRef alsoKept = {});
/// Copies a kernel, the function `alsoKept` and all that they reach into a new module.
PreparedKernel cloneKernel(const llvm::Function &kernel, llvm::StringRef alsoKept);

// RuntimeCalls.cpp
llvm::Error lowerRuntimeCalls(llvm::Module &module);
/// Turns each `threadExit` marker into a return.
void exitThreads(llvm::Function &kernel);

// DefineBehavior.cpp
void defineBehavior(llvm::Function &function);
/// `integer` is `real`, converted. As in PTX, NaN gives only the top bit if it is a double or the
/// result has 64 bits.
llvm::Value *overrideNanConversion(llvm::IRBuilderBase &builder, llvm::Value *real,
                                   llvm::Value *integer);
/// Whether `instruction` only gives a local variable the zero that the source did not ask for.
bool isImplicitZeroing(const llvm::Instruction &instruction);
/// Replaces the undefined values and freezes that LLVM's passes have introduced.
void zeroUndefinedValues(llvm::Function &kernel);

// The rewrites of a whole module, each in the file of its name.
llvm::Error translateInlinePtx(llvm::Module &module);
void lowerIndirectCalls(llvm::Module &module);
void removeRecursion(llvm::Module &module, Simplifier &simplifier);
// ReduceRecursion.cpp
llvm::Error reduceRecursion(llvm::Module &module, Simplifier &simplifier);
llvm::SmallVector<llvm::CallInst *> callsToItself(llvm::Function &function);
inline bool isRecursive(llvm::Function &function) { return !callsToItself(function).empty(); }
// AtomicScopes.cpp
void applyAtomicScopes(llvm::Module &module);

// SpellOutBfloats.cpp
void spellOutBfloats(llvm::Function &kernel);

// LowerTileBarriers.cpp
/// Assumes normal control flow, and returns whether it has added blocks.
bool lowerTileBarriers(llvm::Function &kernel, const Assumptions &assumptions,
                       Simplifier &simplifier);

// ExpandSmallPowers.cpp
void expandSmallPowers(llvm::Function &kernel);

// DataSegment.cpp
llvm::Error layOutDataSegment(llvm::Module &module, ModuleImage &image);

// Slots.cpp
/// A signature in which every byte of every parameter has a slot.
KernelSignature describeParameters(const llvm::Function &kernel);
/// Replaces the kernel by one that takes the signature's slots.
llvm::Function *takeSlots(llvm::Function &kernel, const KernelSignature &signature);
/// Drops the slots that hold padding which the prepared kernel never reads.
void dropUnreadPadding(const llvm::Function &kernel, const llvm::Function &prepared,
                       KernelSignature &signature);

// WorthPinning.cpp
void markSlotsWorthPinning(llvm::Function &prepared, KernelSignature &signature,
                           Simplifier &simplifier);

// SharedVariables.cpp
void mergeDynamicSharedVariables(llvm::Module &module);
uint64_t staticSharedBytes(const llvm::Module &module);

// ApplyAssumptions.cpp
void applyAssumptions(llvm::Function &kernel, const Assumptions &assumptions);

// InlineCalls.cpp
/// The module's defined functions, each after those that it calls.
llvm::SmallVector<llvm::Function *> calleesFirst(llvm::Module &module);
void inlineSmallCalls(llvm::Function &function);
/// Leaves the calls to the functions `kept`.
llvm::Error inlineAllCalls(llvm::Function &caller, llvm::ArrayRef<llvm::Function *> kept = {});

// KeepCalls.cpp
/// The functions that are to stay functions, callees first. Any other recursion is removed.
llvm::SmallVector<llvm::Function *> keepCalls(llvm::Module &module, Simplifier &simplifier);
/// Whether `function`, or one that it calls, has such an instruction.
bool reaches(llvm::Function &function, llvm::function_ref<bool(const llvm::Instruction &)> matches);

// PassWords.cpp
/// Returns a function with the signature that `PreparedKernel` promises of callees. Every call to
/// `function` goes through it, and through functions that are to be inlined.
llvm::Function *passWords(llvm::Function &function);

// ExpandMemoryIntrinsics.cpp
/// Expands the short copies whose element types can be told from their pointers.
void expandTypedCopies(llvm::Function &function);
/// Expands the short copies and fills, except those that SROA or instcombine handle better whole.
void expandShortMemoryIntrinsics(llvm::Function &kernel);
void expandAllMemoryIntrinsics(llvm::Function &kernel);

// ResolveAddressSpaces.cpp
/// Returns whether a test of an address's space became a constant.
bool resolveAddressSpaces(llvm::Function &kernel);

// UnrollLoops.cpp
/// Returns whether a loop was unrolled, after which more may qualify.
bool unrollLoops(llvm::Function &kernel, Simplifier &simplifier);

// SelectLocalElements.cpp
/// Whether `local` is small enough for `access` to become selects if its index stays dynamic.
bool isSelectable(const llvm::AllocaInst &local, const llvm::Instruction &access);
/// Returns whether an array was rewritten, which SROA can then promote.
bool selectLocalElements(llvm::Function &kernel);

// The rewrites to scalars, each in the file of its name.
void expandAtomics(llvm::Function &kernel);
void splitAggregates(llvm::Function &kernel);
void splitVectors(llvm::Function &kernel, Simplifier &simplifier);
void expandIntrinsics(llvm::Function &kernel);
void alignAccesses(llvm::Function &kernel);
void widenOddIntegers(llvm::Function &kernel);
void splitWideIntegers(llvm::Function &kernel);
void separateMergedLoads(llvm::Function &kernel);

// NormalizeControlFlow.cpp
/// Gives every loop a preheader, one latch and exits of its own, in LCSSA form.
void normalizeLoops(llvm::Function &kernel, Simplifier &simplifier);
void normalizeControlFlow(llvm::Function &kernel, Simplifier &simplifier);

/// The threads that take part in an exchange.
enum class Among : uint8_t { Warp, Block };

/// Code in which lockstep would make threads miss each other.
struct Hazard {
  enum class Kind : uint8_t {
    /// `exchange` may have to meet `other`, on another path.
    SplitExchange,
    /// `exchange` is in a loop, and may have to follow the write `other` of a thread that has left.
    LateStore,
  };
  Kind kind;
  /// The branch after which the threads may be apart.
  llvm::Instruction *parting;
  llvm::Instruction *exchange, *other;
};

struct Hazards {
  llvm::SmallVector<Hazard> open;
  /// Those that `pair-exchanges` removes, as long as their branch stays as it is.
  llvm::SmallVector<Hazard> paired;
};

// Threads that wait for each other, each in the file of its name. All assume normal control flow.
llvm::SmallVector<llvm::Loop *> findWaitingLoops(llvm::Function &kernel, Simplifier &simplifier);
Hazards findHazards(llvm::Function &kernel, Among among, const Assumptions &assumptions,
                    Simplifier &simplifier);
void runLeaversFirst(llvm::Function &kernel, const Assumptions &assumptions,
                     Simplifier &simplifier);
void joinBarriers(llvm::Function &kernel, const Assumptions &assumptions, Simplifier &simplifier);
void scheduleLanes(llvm::Function &kernel, const Assumptions &assumptions, Simplifier &simplifier);

// AwaitLanes.cpp
/// Leaves members only on the warp operations at which they may be apart.
void awaitLanes(llvm::Function &function, const Assumptions &assumptions, Simplifier &simplifier);

// VerifyPrepared.cpp
/// Checks the form that `PreparedKernel` promises, and words a violation for the user.
llvm::Error verifyPrepared(const llvm::Function &kernel, ThreadModel model);

} // namespace weft::prepare
