//===- VectorBuilder.h - Building vector code for one processor -----------===//
//
// Knows LLVM IR and the processor, and nothing of Triton IR. Wherever a vector is expected, a
// scalar stands for one whose lanes are all equal. Variables live in stack slots until the
// optimiser promotes them, so the IR is complete enough to analyse while it is being built.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Target/CPU/Processor.h"

#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/KnownBits.h"

#include <vector>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace weft::cpu {

/// LLVM cannot compile every operation on masks that are longer than a machine word.
constexpr unsigned mostMaskLanes = 64;

/// One for a scalar.
unsigned laneCount(llvm::Value *value);
/// A scalar type if `lanes` is one.
llvm::Type *vectorOf(llvm::Type *element, unsigned lanes);
bool isAllTrue(llvm::Value *mask);

class VectorBuilder : public llvm::IRBuilder<llvm::InstSimplifyFolder> {
public:
  VectorBuilder(llvm::Function &function, const Processor &processor,
                const llvm::TargetMachine &machine);

  llvm::Module &module() const { return *function.getParent(); }

  //===--- The processor --------------------------------------------------===//

  const Processor &processor;
  unsigned registerBits() const { return processor.vectorBits; }
  /// Whether masks have their own registers, and so cost an access nothing.
  bool hasMaskRegisters() const;
  bool hasMaskedAccess(llvm::Type *element) const;
  bool hasGather(llvm::Type *element) const;
  bool hasScatter(llvm::Type *element) const;
  bool convertsHalf() const;
  /// Whether `permute` stays in registers.
  bool permutesQuickly(llvm::Type *element) const;

  //===--- Lanes ----------------------------------------------------------===//

  llvm::Value *widen(llvm::Value *value, unsigned lanes);
  /// Lane `i` of the result is lane `sources[i]` of `value`, or zero if that is negative.
  llvm::Value *pick(llvm::Value *value, llvm::ArrayRef<int64_t> sources);
  llvm::Value *slice(llvm::Value *value, unsigned first, unsigned lanes);
  /// Joins a power-of-two number of pieces, each of `pieceLanes` lanes.
  llvm::Value *concatenate(llvm::ArrayRef<llvm::Value *> pieces, unsigned pieceLanes);
  /// As `pick`, with `sources` known only at run time. Each is in range.
  llvm::Value *permute(llvm::Value *value, llvm::Value *sources);
  llvm::Constant *constants(llvm::Type *element, llvm::ArrayRef<int64_t> values);
  llvm::KnownBits knownBits(llvm::Value *scalar) const;
  llvm::Value *any(llvm::Value *mask);
  llvm::Value *all(llvm::Value *mask);

  //===--- Memory ---------------------------------------------------------===//

  llvm::AllocaInst *stackSlot(llvm::Type *type);
  /// A new slot that holds `initial`.
  llvm::AllocaInst *variable(llvm::Value *initial);
  /// In memory an `i1` takes a byte; every other type is itself.
  llvm::Type *storedType(llvm::Type *type);
  int64_t storedBytes(llvm::Type *element);
  llvm::Value *elementAddress(llvm::Type *element, llvm::Value *array, llvm::Value *index);
  /// These are for the kernel's own arrays, whose ends may be overrun by `arrayPaddingBytes`.
  llvm::Value *readArray(llvm::Type *element, llvm::Value *first, llvm::ArrayRef<int64_t> offsets);
  llvm::Value *readArray(llvm::Type *element, llvm::Value *first, unsigned lanes);
  llvm::Value *gatherArray(llvm::Type *element, llvm::Value *array, llvm::Value *indices);
  void writeArray(llvm::Value *value, llvm::Value *first);
  /// Copies `value` to a new array on the stack.
  llvm::Value *spill(llvm::Value *value);
  static constexpr unsigned arrayPaddingBytes = 64;

  //===--- Control flow ---------------------------------------------------===//

  using Body = llvm::function_ref<void()>;
  using Arm = llvm::function_ref<llvm::Value *()>;
  using LaneBody = llvm::function_ref<llvm::Value *(llvm::ArrayRef<llvm::Value *>)>;
  enum class Odds : uint8_t { Even, Likely };

  void ifThen(llvm::Value *condition, Body body);
  /// Returns what the arm taken gave, unless the arms give null.
  llvm::Value *choose(llvm::Value *condition, Arm whenTrue, Arm whenFalse, Odds odds = Odds::Even);
  /// Runs `test` and, while what it gives is true, `body` and then `test` again.
  void loopWhile(Arm test, Body body);
  /// Calls `body` with each `i64` below `count`, which is positive.
  void repeat(int64_t count, llvm::function_ref<void(llvm::Value *)> body);
  /// Calls `body` with the position of the lowest set bit, of which there is one, until none is
  /// left. `body` gives the bits that it has dealt with, or null for just that one.
  void forEachSetBit(llvm::Value *bits, llvm::function_ref<llvm::Value *(llvm::Value *)> body);
  /// Runs `body` on the scalars in each lane of `operands` where `mask` is true. If `otherwise` is
  /// given, returns it with those lanes replaced by what `body` gave.
  llvm::Value *forEachLane(unsigned lanes, llvm::Value *mask,
                           llvm::ArrayRef<llvm::Value *> operands, llvm::Value *otherwise,
                           LaneBody body);

  /// Each body and arm above is a scope too. A value is reused only while its scope is open.
  void inNewScope(Body body);
  unsigned currentScope() const { return scope; }
  bool isOpen(unsigned someScope) const { return openScopes[someScope]; }

private:
  llvm::BasicBlock *newBlock(llvm::StringRef name);
  bool hasX86Feature(llvm::StringRef feature) const;
  llvm::Value *fromStored(llvm::Type *element, llvm::Value *stored);
  llvm::Value *forFewLanes(unsigned lanes, llvm::Constant *mask,
                           llvm::ArrayRef<llvm::Value *> operands, llvm::Value *otherwise,
                           LaneBody body);

  llvm::Function &function;
  const llvm::TargetMachine &machine;
  llvm::TargetTransformInfo target;
  std::vector<bool> openScopes = {true};
  unsigned scope = 0;
};

} // namespace weft::cpu
