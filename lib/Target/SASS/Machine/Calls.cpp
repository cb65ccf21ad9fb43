//===- Calls.cpp - Frames, and the moves around calls and returns ---------===//
//
// R1 is the stack pointer, and the stack grows down in steps of 16 bytes. The return address, an
// offset from the kernel's start, is in R2 and R3. Arguments and results start at R4.
//
// Callees are compiled first, so a caller keeps its values, predicates and convergence barriers
// where they do not reach. A recursive function cannot: it spills, and saves the barriers that it
// changes.
//
//===----------------------------------------------------------------------===//

#include "Machine/Passes.h"

using namespace llvm;

namespace weft::sass {
namespace {

constexpr Reg scratchRegister = 0, returnAddress = 2, firstArgument = 4;
constexpr unsigned stackAlignment = 16;
/// A recursive function has room for `minFrames` frames, and at least `minStackBytes`.
constexpr uint32_t minStackBytes = 8192, minFrames = 32;

struct Move {
  Operand to, from;
};

/// As if all were made at once.
void appendMoves(const MachineFunction &function, SmallVector<Move> moves,
                 std::vector<Instruction> &code) {
  while (true) {
    erase_if(moves, [](const Move &move) { return move.to == move.from; });
    if (moves.empty())
      return;
    auto *ready = find_if(moves, [&](const Move &move) {
      return none_of(moves, [&](const Move &other) { return other.from == move.to; });
    });
    if (ready != moves.end()) {
      code.push_back(function.makeCopy(ready->to, ready->from));
      moves.erase(ready);
      continue;
    }
    // Only cycles are left, and no register is known to be free.
    auto [first, second] = moves.pop_back_val();
    for (const Operand &result : {first, second, first})
      code.push_back(function.make("LOP3.LUT", {result, first, second, Operand::zero(),
                                                Operand::immediate(firstInput ^ secondInput)}));
    for (Move &move : moves)
      if (move.from == first)
        move.from = second;
  }
}

/// The moves of `words` into the registers of the convention. The last may be a return address.
SmallVector<Move> placeWords(ArrayRef<Operand> words, bool endsInAddress) {
  SmallVector<Move> moves;
  for (auto [index, word] : enumerate(words))
    moves.push_back({Operand::reg(firstArgument + index), word});
  if (endsInAddress)
    moves.back().to = Operand::reg(returnAddress);
  return moves;
}

Instruction moveStackPointer(const MachineFunction &function, uint32_t bytes) {
  Operand pointer = Operand::reg(stackPointer);
  return function.make("IADD3", {pointer, pointer, Operand::immediate(bytes), Operand::zero()});
}

uint32_t stackOfOtherCallees(const MachineFunction &function) {
  uint32_t bytes = 0;
  for (const MachineFunction *callee : function.callees())
    if (callee != &function)
      bytes = std::max(bytes, callee->footprint.stackBytes);
  return bytes;
}

void includeRegisters(const Instruction &instruction, Footprint &footprint) {
  instruction.forEachWritten([&](Reg reg) {
    if (reg < firstPredicate)
      footprint.registers = std::max(footprint.registers, reg + 1);
    else if (reg < firstUniform)
      footprint.predicates = std::max(footprint.predicates, reg - firstPredicate + 1);
  });
  // The callee or the caller may have made no use of what it is given.
  if (transferOf(instruction))
    footprint.registers =
        std::max<unsigned>(footprint.registers, firstArgument + instruction.operands.size() - 1);
}

} // namespace

void finishFrame(MachineFunction &function, unsigned barrierMask) {
  Footprint footprint{.barriers = barrierMask};
  for (const Block &block : function.blocks)
    for (const Instruction &instruction : block.code)
      includeRegisters(instruction, footprint);
  for (const MachineFunction *callee : function.callees()) {
    footprint.registers = std::max(footprint.registers, callee->footprint.registers);
    footprint.predicates = std::max(footprint.predicates, callee->footprint.predicates);
    footprint.barriers |= callee->footprint.barriers;
  }

  std::vector<Instruction> entering, leaving;
  const bool isRecursive = function.isRecursive();
  uint32_t &frameBytes = function.frameBytes;
  for (unsigned number = 0; isRecursive && number < convergenceBarrierCount; ++number) {
    if (!(footprint.barriers >> number & 1))
      continue;
    frameBytes = alignTo(frameBytes, 4) + 4;
    Operand barrier = Operand::immediate(number), scratch = Operand::reg(scratchRegister);
    Operand home = {.value = stackPointer, .offsetBytes = static_cast<int32_t>(frameBytes - 4)};
    append_values(entering, function.make("BMOV.32.CLEAR", {scratch, barrier}),
                  function.make("STL", {home, scratch}));
    append_values(leaving, function.make("LDL", {scratch, home}),
                  function.make("BMOV.32", {barrier, scratch}));
  }
  frameBytes = alignTo(frameBytes, stackAlignment);
  footprint.stackBytes = frameBytes + stackOfOtherCallees(function);
  if (isRecursive) {
    footprint.barriers = 0;
    footprint.stackBytes += std::max(minStackBytes, minFrames * frameBytes);
  }
  function.footprint = footprint;

  if (frameBytes != 0) {
    entering.insert(entering.begin(), moveStackPointer(function, -frameBytes));
    leaving.push_back(moveStackPointer(function, frameBytes));
  }
  if (function.isKernel() && footprint.stackBytes != 0)
    entering.insert(entering.begin(), function.makeCopy(Operand::reg(stackPointer),
                                                        Operand::constant(stackTopOffset)));
  std::vector<Instruction> &entry = function.blocks.front().code;
  entry.insert(entry.begin(), entering.begin(), entering.end());
  for (Block &block : function.blocks) {
    if (block.code.empty() || transferOf(block.code.back()) != Transfer::Return)
      continue;
    // The results leave their registers first, since one of those may be the scratch register.
    Instruction transfer = std::move(block.code.back());
    block.code.pop_back();
    SmallVector<Move> moves = placeWords(transfer.operands, /*endsInAddress=*/true);
    moves.push_back({Operand::reg(returnAddress + 1), Operand::zero()});
    appendMoves(function, moves, block.code);
    append_range(block.code, leaving);
    block.code.push_back(
        function.make("RET.REL.NODEC", {Operand::reg(returnAddress, 2), Operand::immediate(0)}));
  }
}

void expandTransfers(MachineFunction &function) {
  const uint32_t stackLimit =
      function.program.kernel.frameBytes - function.frameBytes - stackOfOtherCallees(function);
  // The first transfer of a callee receives its parameters.
  bool isAtStart = !function.isKernel();
  for (Block &block : function.blocks) {
    std::vector<Instruction> code;
    for (Instruction &instruction : block.code) {
      std::optional<Transfer> transfer = transferOf(instruction);
      ArrayRef<Operand> operands = instruction.operands;
      const size_t first = code.size();
      if (!transfer) {
        code.push_back(instruction);
      } else if (transfer == Transfer::StackLimit) {
        code.push_back(function.makeCopy(operands[0], Operand::immediate(stackLimit)));
      } else if (transfer == Transfer::Call) {
        appendMoves(function, placeWords(operands.drop_back(), /*endsInAddress=*/false), code);
        code.push_back(
            function.make("MOV.LABEL", {Operand::reg(returnAddress), Operand::immediate(0)}));
        code.push_back(function.make("CALL.REL.NOINC", operands.back()));
      } else {
        SmallVector<Move> moves =
            placeWords(operands, /*endsInAddress=*/std::exchange(isAtStart, false));
        for (Move &move : moves)
          std::swap(move.to, move.from);
        appendMoves(function, moves, code);
      }
      for (Instruction &added : drop_begin(code, first))
        added.line = instruction.line;
    }
    block.code = std::move(code);
  }
}

} // namespace weft::sass
