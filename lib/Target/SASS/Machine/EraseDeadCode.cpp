//===- EraseDeadCode.cpp - Erase the instructions whose results nothing needs -===//
//
// Selection translates every LLVM instruction, even one that its users have folded in.
//
//===----------------------------------------------------------------------===//

#include "Machine/Passes.h"

#include "llvm/ADT/BitVector.h"

using namespace llvm;

namespace weft::sass {

void eraseDeadCode(MachineFunction &function) {
  auto hasEffect = [](const Instruction &instruction) {
    return instruction.results().empty() || instruction.access.effect > Access::Read ||
           instruction.opcode->name.starts_with("ATOM") || instruction.opcode->unit == Unit::Branch;
  };
  std::vector<SmallVector<const Instruction *, 1>> writers(function.endOfRegisters());
  SmallVector<const Instruction *> pending;
  for (const Block &block : function.blocks)
    for (const Instruction &instruction : block.code) {
      if (hasEffect(instruction))
        pending.push_back(&instruction);
      else
        instruction.forEachWritten([&](Reg reg) { writers[reg].push_back(&instruction); });
    }

  BitVector isNeeded(function.endOfRegisters());
  auto need = [&](Reg reg) {
    if (!isNeeded.test(reg))
      append_range(pending, writers[reg]);
    isNeeded.set(reg);
  };
  while (!pending.empty()) {
    const Instruction &instruction = *pending.pop_back_val();
    instruction.forEachRead(need);
    if (instruction.opcode->readsDescriptor)
      need(descriptorRegister);
  }

  for (Block &block : function.blocks)
    erase_if(block.code, [&](const Instruction &instruction) {
      bool isLive = hasEffect(instruction);
      instruction.forEachWritten([&](Reg reg) { isLive |= isNeeded.test(reg); });
      return !isLive;
    });
}

} // namespace weft::sass
