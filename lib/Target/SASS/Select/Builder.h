//===- Builder.h - Append machine instructions, whatever their operands are -===//
//
// Selection names a mnemonic and gives it any mix of registers and constants. The builder moves
// into registers what the encoding has no room for, and reuses a result that is already there.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Machine/Function.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

#include <map>

namespace weft::sass {

/// A value, in one-word operands from the lowest up; or one predicate.
using Words = llvm::SmallVector<Operand, 4>;

/// Zero is always the zero register.
inline Operand number(uint32_t bits) {
  return bits == 0 ? Operand::zero() : Operand::immediate(bits);
}
std::optional<uint32_t> asNumber(const Operand &operand);
Words split(const Operand &operand, unsigned width);

class Builder {
public:
  Builder(MachineFunction &function, const llvm::DominatorTree &dominators,
          const llvm::DenseMap<const llvm::BasicBlock *, unsigned> &blockIndices)
      : function(function), dominators(dominators), blockIndices(blockIndices) {}

  /// A block comes after those that dominate it.
  void startBlock(const llvm::BasicBlock &block) { current = &block; }
  /// Puts the loads of uniform registers at the start of the function.
  void finish();

  Instruction &append(Instruction instruction);
  /// Gives the instruction new registers for its results.
  Instruction &emit(const llvm::Twine &mnemonic, llvm::ArrayRef<Operand> sources, unsigned results);
  /// The result of an instruction that depends on nothing but its sources.
  Operand compute(const llvm::Twine &mnemonic, llvm::ArrayRef<Operand> sources) {
    return computeAll(mnemonic, sources, 1).front();
  }
  Words computeAll(const llvm::Twine &mnemonic, llvm::ArrayRef<Operand> sources, unsigned results);

  /// One operand for all the words. It may be a constant or a uniform register.
  Operand join(llvm::ArrayRef<Operand> words);
  /// The words, in consecutive general registers.
  Operand inRegisters(llvm::ArrayRef<Operand> words);
  /// A word of constant bank 0.
  Operand constant(uint32_t offsetBytes);

  /// Of the source line that is being translated.
  uint32_t line = 0;

private:
  using Key = llvm::SmallVector<uint64_t, 6>;
  struct Known {
    Words results;
    const llvm::BasicBlock *block;
  };

  Block &machineBlock(const llvm::BasicBlock *block) {
    return function.blocks[blockIndices.at(block)];
  }
  void legalize(Instruction &instruction);
  Operand toRegister(const Operand &operand, unsigned width);
  Operand copyToRegisters(llvm::ArrayRef<Operand> words);

  MachineFunction &function;
  const llvm::DominatorTree &dominators;
  const llvm::DenseMap<const llvm::BasicBlock *, unsigned> &blockIndices;
  const llvm::BasicBlock *current = nullptr;
  std::map<Key, Known> known;
  /// How many words of constants have been moved to before each loop.
  llvm::DenseMap<const llvm::Loop *, unsigned> hoistedWords;
};

} // namespace weft::sass
