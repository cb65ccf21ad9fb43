//===- Function.h - A function between selection and its final layout ---===//
//
// The code is not in SSA form: a register may be written in several places. Every virtual register
// is one word or one predicate. Words that an instruction needs side by side form a tuple, whose
// members have consecutive numbers and are allocated together.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Isa/Instruction.h"

#include "llvm/Analysis/LoopInfo.h"

#include <list>
#include <map>

namespace weft::sass {

struct Block {
  /// With two successors, it ends in a guarded `BRA`, which leads to the first.
  std::vector<Instruction> code;
  /// With none, the thread ends.
  llvm::SmallVector<unsigned, 2> successors;
  /// The innermost loop, which stands only for its place in the nest.
  const llvm::Loop *loop = nullptr;
  /// Whether the threads of a warp may leave by different successors.
  bool isDivergent = false;
  bool isRare = false;

  bool branches() const { return successors.size() == 2; }
  /// Where code goes that is to run last.
  auto end() { return code.end() - branches(); }
  /// Whether it has an instruction whose result depends on which threads run it together.
  bool isConvergent() const;
  /// A guess at how often it runs.
  float frequency() const;
};

struct Tuple {
  Reg first;
  uint8_t width;
  bool isPredicate;
};

/// Until registers are allocated, these stand for the moves to and from those of Calls.cpp.
enum class Transfer : uint8_t {
  /// Its sources are the arguments, and then the callee's index in the program.
  Call,
  /// Its results are the parameters and then the return address; or what the call before returned.
  Receive,
  /// Its sources are the results, and then the return address.
  Return,
  /// Its result is the most stack that may be in use if the function is to call itself.
  StackLimit,
};
std::optional<Transfer> transferOf(const Instruction &instruction);

/// What a call of a function takes, with all that it calls.
struct Footprint {
  /// It may change this many, from the first on.
  unsigned registers = 0, predicates = 0;
  /// A mask of the convergence barriers that it may change.
  unsigned barriers = 0;
  uint32_t stackBytes = 0;
};

class MachineFunction;

/// A kernel and the functions that it calls.
struct Program {
  /// Each comes after those that it calls, so the kernel is last.
  std::list<MachineFunction> functions;
  /// The pair of uniform registers that holds each pair of constant words, in all functions.
  std::map<uint32_t, Reg> uniformPairs;
  /// Its code is added last.
  Kernel kernel;
};

class MachineFunction {
public:
  MachineFunction(const InstructionSet &set, Program &program) : set(set), program(program) {}

  bool isKernel() const { return this == &program.functions.back(); }
  /// Null unless it is a `Transfer::Call`.
  const MachineFunction *calleeOf(const Instruction &instruction) const;
  /// Each as often as it is called.
  llvm::SmallVector<const MachineFunction *> callees() const;
  bool isRecursive() const { return llvm::is_contained(callees(), this); }
  Instruction makeTransfer(Transfer transfer, llvm::ArrayRef<Operand> results,
                           llvm::ArrayRef<Operand> sources);

  Operand newRegisters(unsigned width) { return Operand::reg(addTuple(width, false), width); }
  Operand newPredicate() { return Operand::predicate(addTuple(1, true)); }
  /// One more than the last virtual register.
  Reg endOfRegisters() const { return firstVirtual + tuples.size(); }
  const Tuple &tupleOf(Reg reg) const { return tuples[reg - firstVirtual]; }

  /// The operands have to fit the opcode's slots.
  Instruction make(llvm::StringRef mnemonic, llvm::ArrayRef<Operand> operands) const;
  /// For one word or one predicate.
  Instruction makeCopy(const Operand &to, const Operand &from) const;

  /// Replaces each virtual register by `replacement` of it, and drops the copies that this makes
  /// idle.
  void renameRegisters(llvm::function_ref<Reg(Reg)> replacement);
  std::vector<llvm::SmallVector<unsigned, 2>> findPredecessors() const;
  /// Erases the blocks that the entry no longer reaches.
  void dropUnreachedBlocks();

  const InstructionSet &set;
  Program &program;
  /// The entry comes first, and only a loop's back edge leads to an earlier block.
  std::vector<Block> blocks;
  /// Owns the loops that the blocks point to.
  llvm::LoopInfo loops;
  uint32_t frameBytes = 0;
  /// Known once its barriers are placed.
  Footprint footprint;

private:
  Reg addTuple(unsigned width, bool isPredicate);

  /// For each virtual register.
  std::vector<Tuple> tuples;
  /// Each transfer has one of its own, with its number of results.
  std::deque<Opcode> transfers;
};

/// The operand that `instruction` copies unchanged to its one result, if that is all it does.
const Operand *copiedOperand(const Instruction &instruction);

/// Truth tables for `LOP3` and `PLOP3` are made by combining these.
constexpr uint32_t firstInput = 0xf0, secondInput = 0xcc, thirdInput = 0xaa;

/// For the mnemonic of a load or a store.
llvm::StringRef sizeSuffix(unsigned bits, bool isSigned = false);

} // namespace weft::sass
