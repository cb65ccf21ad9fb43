//===- Opcodes.h - The instructions that an architecture has --------------===//
//
// An opcode here is a mnemonic with all its suffixes, spelled as nvdisasm spells it.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Isa/Architecture.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"

#include <deque>

namespace weft::sass {

/// What executes an instruction, as far as its timing goes.
enum class Unit : uint8_t {
  // Results take a fixed number of cycles.
  Alu,
  Fma,
  WideProduct,
  Half,
  Double,
  Tensor,
  Uniform,
  Vote,
  // Results take a time that only a scoreboard can tell.
  Transcendental,
  Special,
  Shared,
  Global,
  // No results.
  Branch,
  Fence,
};

/// One place in an instruction's text and in its word.
struct Slot {
  enum Kind : uint8_t {
    Result,
    PredicateResult,
    UniformResult,
    /// Arithmetic's three sources. One of B and C may be other than a register.
    A,
    B,
    C,
    /// B if it is a register, and otherwise C.
    BOrC,
    Register,
    Predicate,
    Number,
    /// A truth table, in two pieces.
    SplitNumber,
    Address,
    Constant,
    SpecialRegister,
    ConvergenceBarrier,
    Target,
    /// Text that never varies. It has no operand.
    Literal,
  };
  /// How the bits of an immediate are read. A double's are its high word.
  enum Type : uint8_t { Integer, Float, Double, NoImmediate };

  Kind kind;
  uint8_t position = 0;
  /// In registers, or in bits for a number. In the table, 0 stands for the size in the mnemonic.
  uint8_t width = 1;
  Type type = Integer;
  /// The prefix that negates the operand, if it can be negated.
  char negation = 0;
  bool takesAbsolute = false;
  /// A literal, or the suffix of a register.
  const char *text = "";
  /// The field of an address's offset.
  uint8_t offsetPosition = 40, offsetBits = 24;
};

struct Word {
  uint64_t low = 0, high = 0;

  void set(unsigned position, unsigned bits, uint64_t value);
};

struct Opcode {
  std::string name;
  Word bits;
  Unit unit;
  /// As written, and without the literals: one for each operand.
  llvm::SmallVector<Slot, 6> syntax, slots;
  /// This many operands, the first ones, are written.
  unsigned results = 0;
  bool readsDescriptor = false;
};

class InstructionSet {
public:
  explicit InstructionSet(const Architecture &architecture);

  /// Some mnemonics have forms with different numbers of operands.
  llvm::ArrayRef<const Opcode *> forms(llvm::StringRef name) const;
  bool has(llvm::StringRef name) const { return !forms(name).empty(); }
  /// The opcode has to exist.
  const Opcode &get(llvm::StringRef name, unsigned operands) const;
  const std::deque<Opcode> &all() const { return opcodes; }

  const Architecture &architecture;

private:
  std::deque<Opcode> opcodes;
  llvm::StringMap<llvm::SmallVector<const Opcode *, 2>> byName;
};

struct SpecialRegister {
  llvm::StringLiteral name;
  uint8_t number;
};
constexpr uint8_t laneIdRegister = 0, threadIdxRegister = 0x21, blockIdxRegister = 0x25,
                  clockRegister = 0x50, nanosecondsRegister = 0x52;
llvm::ArrayRef<SpecialRegister> specialRegisters();

} // namespace weft::sass
