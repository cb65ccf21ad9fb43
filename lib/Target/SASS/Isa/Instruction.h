//===- Instruction.h - SASS instructions, and finished kernels ------------===//
//
// One form serves from instruction selection to encoding. Only the registers change, from virtual
// to physical.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Isa/Opcodes.h"

#include <optional>
#include <vector>

namespace weft::sass {

/// One 32-bit register or one predicate. All files share one numbering, and the virtual registers
/// follow the physical ones.
using Reg = uint32_t;
constexpr Reg zeroRegister = 255;
constexpr Reg firstPredicate = 256, truePredicate = firstPredicate + predicateCount;
constexpr Reg firstUniform = truePredicate + 1, zeroUniform = firstUniform + 63;
constexpr Reg firstVirtual = zeroUniform + 1;
constexpr Reg stackPointer = 1, descriptorRegister = firstUniform + 4;

struct Operand {
  enum Kind : uint8_t { Register, Predicate, Uniform, Immediate, Constant };

  Kind kind = Register;
  /// This many consecutive registers, aligned to their number.
  uint8_t width = 1;
  bool negated = false, absolute = false;
  /// Asks the hardware to keep the register for the next instruction.
  bool reused = false;
  /// The first `Reg`, the immediate's bits, or the byte offset in constant bank 0. Barriers,
  /// special registers and the indices of branch targets are immediates.
  uint32_t value = zeroRegister;
  /// Added to a register that is an address.
  int32_t offsetBytes = 0;

  static Operand reg(Reg first, uint8_t width = 1) { return {.width = width, .value = first}; }
  static Operand predicate(Reg reg) { return {.kind = Predicate, .value = reg}; }
  static Operand immediate(uint32_t bits) { return {.kind = Immediate, .value = bits}; }
  static Operand constant(uint32_t offsetBytes, uint8_t width = 1) {
    return {.kind = Constant, .width = width, .value = offsetBytes};
  }
  static Operand zero() { return {}; }
  static Operand always() { return predicate(truePredicate); }

  /// Arithmetic, bitwise or logical negation, as its slot has it.
  Operand operator-() const {
    Operand result = *this;
    result.negated = !negated;
    return result;
  }
  /// One word of a wider register or constant.
  Operand word(unsigned index) const {
    Operand result = *this;
    result.width = 1;
    if (kind == Constant)
      result.value += 4 * index;
    else if (hasStorage())
      result.value += index;
    return result;
  }
  /// Whether it names registers that can change.
  bool hasStorage() const {
    return kind <= Uniform && value != zeroRegister && value != truePredicate &&
           value != zeroUniform;
  }
  bool isVirtual() const { return kind <= Uniform && value >= firstVirtual; }
  bool overlaps(const Operand &other) const {
    return hasStorage() && other.hasStorage() && value < other.value + other.width &&
           other.value < value + width;
  }
  bool operator==(const Operand &) const = default;
};

/// What the hardware relies on instead of checking dependences itself.
struct Control {
  static constexpr uint8_t noScoreboard = 7;
  /// Longer stalls than the first can be encoded only with `yields`.
  static constexpr unsigned maxStallWithoutYield = 11, maxStall = 15;

  /// Cycles until the next instruction may issue. Zero, with `yields`, drains the pipelines.
  uint8_t stallCycles = 1;
  bool yields = false;
  /// These count the instruction until it has written its results, or read its operands.
  uint8_t writeScoreboard = noScoreboard, readScoreboard = noScoreboard;
  /// The scoreboards that must be zero before the instruction issues.
  uint8_t waitMask = 0;
};

/// What an instruction does to memory, for the scheduler.
struct Access {
  enum Effect : uint8_t { None, Read, Write, Ordered };
  static constexpr uint8_t anySize = 0;

  Effect effect = None;
  uint8_t sizeBytes = 0;
  /// A set of regions. Accesses with none in common touch different memory.
  uint32_t regions = ~0U;
};

struct Instruction {
  const Opcode *opcode = nullptr;
  llvm::SmallVector<Operand, 5> operands;
  Operand guard = Operand::always();
  Control control = {};
  Access access = {};
  /// With a guard, one bit for each word of the results whose old value is still needed.
  uint8_t keptWords = 0;
  /// In the CUDA source or the listing; 0 if there is none.
  uint32_t line = 0;

  bool is(llvm::StringRef name) const { return opcode->name == name; }
  bool isGuarded() const { return guard != Operand::always(); }
  bool fallsThrough() const { return isGuarded() || !(is("BRA") || is("EXIT") || isReturn()); }
  bool isCall() const { return is("CALL.REL.NOINC"); }
  bool isReturn() const { return is("RET.REL.NODEC"); }
  /// Whether the warp may go on with any of its other threads.
  bool givesWay() const { return is("EXIT") || is("WARPSYNC") || is("YIELD"); }
  /// Whether a register or a predicate changes.
  bool writes() const { return llvm::any_of(results(), std::mem_fn(&Operand::hasStorage)); }
  llvm::ArrayRef<Operand> results() const {
    return llvm::ArrayRef(operands).take_front(opcode->results);
  }
  llvm::ArrayRef<Operand> sources() const {
    return llvm::ArrayRef(operands).drop_front(opcode->results);
  }

  void forEachWritten(auto visit) const {
    for (const Operand &operand : results())
      visitWords(operand, visit);
  }
  /// Leaves out the guard and the descriptor, which are read as the instruction issues.
  void forEachSource(auto visit) const {
    for (const Operand &operand : sources())
      visitWords(operand, visit);
  }
  void forEachRead(auto visit) const {
    forEachSource(visit);
    visitWords(guard, visit);
  }

private:
  static void visitWords(const Operand &operand, auto &visit) {
    if (operand.hasStorage())
      for (Reg reg = operand.value; reg < operand.value + operand.width; ++reg)
        visit(reg);
  }
};

/// A kernel with physical registers and control codes: what a listing and a cubin both hold.
struct Kernel {
  std::string name;
  /// 4 or 8 each, and aligned to that.
  std::vector<uint32_t> parameterSizesBytes;
  uint32_t staticSharedBytes = 0, frameBytes = 0;
  std::vector<Instruction> code;

  /// As the driver counts them, with those that the hardware takes.
  unsigned countRegisters() const;
};

/// The offset of each parameter from the first, and then their total size.
std::vector<uint32_t> layOutParameters(llvm::ArrayRef<uint32_t> sizesBytes);

/// The index of the instruction that a label names.
std::optional<uint32_t> targetOf(const Instruction &instruction);

/// Whether the slot can encode the operand, whatever the other operands are.
bool accepts(const Architecture &architecture, const Slot &slot, const Operand &operand);

} // namespace weft::sass
