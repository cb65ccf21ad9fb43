//===- Function.cpp - A function between selection and its final layout -===//

#include "Machine/Function.h"

#include <cmath>

using namespace llvm;

namespace weft::sass {
namespace {

constexpr StringLiteral transferNames[] = {"<call>", "<receive>", "<return>", "<stack limit>"};

} // namespace

std::optional<Transfer> transferOf(const Instruction &instruction) {
  if (instruction.opcode->name.front() != '<')
    return std::nullopt;
  return static_cast<Transfer>(find(transferNames, instruction.opcode->name) - transferNames);
}

Instruction MachineFunction::makeTransfer(Transfer transfer, ArrayRef<Operand> results,
                                          ArrayRef<Operand> sources) {
  Opcode &opcode = transfers.emplace_back();
  opcode.name = transferNames[to_underlying(transfer)];
  opcode.unit = transfer == Transfer::StackLimit ? Unit::Alu : Unit::Branch;
  opcode.results = results.size();
  Instruction instruction{.opcode = &opcode, .operands = SmallVector<Operand, 5>(results)};
  append_range(instruction.operands, sources);
  return instruction;
}

const MachineFunction *MachineFunction::calleeOf(const Instruction &instruction) const {
  if (transferOf(instruction) != Transfer::Call)
    return nullptr;
  return &*std::next(program.functions.begin(), instruction.operands.back().value);
}

SmallVector<const MachineFunction *> MachineFunction::callees() const {
  SmallVector<const MachineFunction *> found;
  for (const Block &block : blocks)
    for (const Instruction &instruction : block.code)
      if (const MachineFunction *callee = calleeOf(instruction))
        found.push_back(callee);
  return found;
}

bool Block::isConvergent() const {
  return any_of(code, [](const Instruction &instruction) {
    const Opcode &opcode = *instruction.opcode;
    return is_contained({Unit::Vote, Unit::Tensor, Unit::Fence}, opcode.unit) ||
           opcode.name.starts_with("SHFL") || opcode.name.starts_with("LDSM") ||
           instruction.is("NOP") || instruction.is("WARPSYNC");
  });
}

float Block::frequency() const {
  constexpr float iterations = 8, rarity = 1.0F / 64;
  constexpr unsigned deepest = 8;
  return std::pow(iterations,
                  static_cast<float>(loop ? std::min(loop->getLoopDepth(), deepest) : 0)) *
         (isRare ? rarity : 1);
}

Reg MachineFunction::addTuple(unsigned width, bool isPredicate) {
  Reg first = endOfRegisters();
  tuples.insert(tuples.end(), width, {first, static_cast<uint8_t>(width), isPredicate});
  return first;
}

Instruction MachineFunction::make(StringRef mnemonic, ArrayRef<Operand> operands) const {
  return {.opcode = &set.get(mnemonic, operands.size()),
          .operands = SmallVector<Operand, 5>(operands)};
}

Instruction MachineFunction::makeCopy(const Operand &to, const Operand &from) const {
  if (to.kind != Operand::Predicate)
    return make(from.kind == Operand::Constant && !set.architecture.hasConstantOperands ? "LDC"
                                                                                        : "MOV",
                {to, from});
  return make("PLOP3.LUT",
              {to, from, Operand::always(), Operand::always(), Operand::immediate(firstInput)});
}

const Operand *copiedOperand(const Instruction &instruction) {
  bool isCopy = instruction.is("MOV") ||
                (instruction.is("PLOP3.LUT") && instruction.operands.back().value == firstInput);
  return isCopy && !instruction.operands[1].negated ? &instruction.operands[1] : nullptr;
}

void MachineFunction::renameRegisters(function_ref<Reg(Reg)> replacement) {
  auto rename = [&](Operand &operand) {
    if (operand.isVirtual())
      operand.value = replacement(operand.value);
  };
  for (Block &block : blocks) {
    for (Instruction &instruction : block.code) {
      for_each(instruction.operands, rename);
      rename(instruction.guard);
    }
    erase_if(block.code, [](const Instruction &instruction) {
      const Operand *source = copiedOperand(instruction);
      return source && *source == instruction.operands[0];
    });
  }
}

std::vector<SmallVector<unsigned, 2>> MachineFunction::findPredecessors() const {
  std::vector<SmallVector<unsigned, 2>> predecessors(blocks.size());
  for (auto [index, block] : enumerate(blocks))
    for (unsigned successor : block.successors)
      predecessors[successor].push_back(index);
  return predecessors;
}

void MachineFunction::dropUnreachedBlocks() {
  std::vector<bool> isReached(blocks.size());
  std::vector<unsigned> newIndices(blocks.size());
  std::vector<Block> kept;
  for (auto [index, block] : enumerate(blocks)) {
    if (index != 0 && !isReached[index])
      continue;
    for (unsigned successor : block.successors)
      isReached[successor] = true;
    newIndices[index] = kept.size();
    kept.push_back(std::move(block));
  }
  for (Block &block : kept)
    for (unsigned &successor : block.successors)
      successor = newIndices[successor];
  blocks = std::move(kept);
}

StringRef sizeSuffix(unsigned bits, bool isSigned) {
  switch (bits) {
  case 8:
    return isSigned ? ".S8" : ".U8";
  case 16:
    return isSigned ? ".S16" : ".U16";
  case 64:
    return ".64";
  case 128:
    return ".128";
  default:
    return "";
  }
}

} // namespace weft::sass
