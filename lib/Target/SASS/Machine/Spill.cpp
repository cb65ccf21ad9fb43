//===- Spill.cpp - Keep values elsewhere than in the registers that ran out -===//
//
// A spilled value is fetched before each instruction that reads it, and put back after each that
// writes it, under that instruction's guard.
//
//===----------------------------------------------------------------------===//

#include "Machine/Passes.h"

#include "llvm/ADT/DenseMap.h"

using namespace llvm;

namespace weft::sass {
namespace {

class Spiller {
public:
  Spiller(MachineFunction &function, ArrayRef<Reg> tuples) : function(function) {
    uint32_t &frameBytes = function.frameBytes;
    for (Reg first : tuples) {
      const Tuple tuple = function.tupleOf(first);
      if (tuple.isPredicate) {
        homes[first] = function.newRegisters(1);
        continue;
      }
      frameBytes = alignTo(frameBytes, 4 * tuple.width);
      homes[first] = {.value = stackPointer, .offsetBytes = static_cast<int32_t>(frameBytes)};
      frameBytes += 4 * tuple.width;
    }
  }

  void rewrite(Block &block) {
    std::vector<Instruction> code;
    for (Instruction &instruction : block.code) {
      temporaries.clear();
      auto reload = [&](Operand &operand) {
        if (std::optional<Operand> home = moveToTemporary(operand))
          code.push_back(makeReload(plain(operand), *home));
      };
      reload(instruction.guard);
      for_each(drop_begin(instruction.operands, instruction.opcode->results), reload);

      // Predicates are allocated first, so a carry may have been given the guard's register.
      bool losesGuard = any_of(instruction.results(), [&](const Operand &result) {
        return result.overlaps(instruction.guard);
      });
      SmallVector<Instruction, 2> saves;
      unsigned word = 0;
      for (Operand &result :
           MutableArrayRef(instruction.operands).take_front(instruction.opcode->results)) {
        unsigned mask = maskTrailingOnes<unsigned>(result.width) << word;
        word += result.width;
        if (std::optional<Operand> home = moveToTemporary(result)) {
          Instruction &save = saves.emplace_back(makeSave(result, *home));
          if (losesGuard) {
            code.push_back(makeReload(result, *home));
            instruction.keptWords |= mask;
            continue;
          }
          save.guard = instruction.guard;
          save.keptWords = !save.results().empty() && (instruction.keptWords & mask);
          instruction.keptWords &= ~mask;
        }
      }
      code.push_back(std::move(instruction));
      append_range(code, saves);
    }
    block.code = std::move(code);
  }

private:
  static Operand plain(const Operand &operand) {
    return {.kind = operand.kind, .width = operand.width, .value = operand.value};
  }

  /// If the operand is spilled, renames it and returns where its value is kept.
  std::optional<Operand> moveToTemporary(Operand &operand) {
    if (!operand.isVirtual())
      return std::nullopt;
    const Tuple tuple = function.tupleOf(operand.value);
    auto home = homes.find(tuple.first);
    if (home == homes.end())
      return std::nullopt;
    // The temporary has the whole tuple's shape, since two operands may have to stay side by side.
    Reg &temporary = temporaries[tuple.first];
    if (temporary == 0)
      temporary =
          (tuple.isPredicate ? function.newPredicate() : function.newRegisters(tuple.width)).value;
    unsigned word = operand.value - tuple.first;
    operand.value = temporary + word;
    Operand place = home->second;
    place.offsetBytes += static_cast<int32_t>(4 * word);
    return place;
  }

  Instruction makeReload(const Operand &value, const Operand &home) const {
    if (value.kind == Operand::Predicate)
      return function.make("ISETP.NE.AND", {value, home, Operand::zero(), Operand::always()});
    return function.make(("LDL" + sizeSuffix(32 * value.width)).str(), {value, home});
  }

  Instruction makeSave(const Operand &value, const Operand &home) const {
    if (value.kind == Operand::Predicate)
      return function.make("SEL", {home, Operand::zero(), Operand::immediate(1), -value});
    return function.make(("STL" + sizeSuffix(32 * value.width)).str(), {home, value});
  }

  MachineFunction &function;
  /// By a tuple's first register: an address in the frame, or a predicate's word.
  DenseMap<Reg, Operand> homes;
  /// Those of the current instruction.
  SmallDenseMap<Reg, Reg> temporaries;
};

} // namespace

void spill(MachineFunction &function, ArrayRef<Reg> tuples) {
  Spiller spiller(function, tuples);
  for (Block &block : function.blocks)
    spiller.rewrite(block);
}

} // namespace weft::sass
