//===- Syntax.h - The statements of an inline PTX string ------------------===//
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace weft::prepare::ptx {

struct Operand {
  enum class Kind : uint8_t {
    /// A register, a label or `_`. The operands of the `asm` statement are named `$0`, `$1`, ...
    Name,
    /// Or the bits of a floating-point number that was written in hexadecimal.
    Integer,
    Real,
    /// `{a, b}`
    List,
    /// `a|b`
    Pair,
    /// `[a + b]`, the sum of its elements.
    Address,
  };

  Kind kind = Kind::Name;
  std::string name;
  /// By `!` or `-`.
  bool isNegated = false;
  uint64_t integer = 0;
  double real = 0;
  /// For a hexadecimal floating-point number, 32 or 64.
  unsigned floatBits = 0;
  std::vector<Operand> elements;
};

struct Statement {
  enum class Kind : uint8_t { OpenScope, CloseScope, Label, Instruction };

  Kind kind = Kind::Instruction;
  /// A label, or an opcode with its modifiers. A declaration is an instruction such as `.reg.b32`.
  std::string name;
  std::optional<Operand> guard;
  std::vector<Operand> operands;
};

/// Parses the text of an LLVM inline assembly call. The error has no location.
llvm::Expected<std::vector<Statement>> parse(llvm::StringRef text);

} // namespace weft::prepare::ptx
