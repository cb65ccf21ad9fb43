//===- ParseListing.cpp - Read a listing back into a kernel ---------------===//
//
// A line is a directive, a label or an instruction. Each piece of text stays a slice of the file,
// so that an error can point at it.
//
//===----------------------------------------------------------------------===//

#include "Isa/Listing.h"

#include "weft/Support/SourceError.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <charconv>

using namespace llvm;

namespace weft::sass {
namespace {

constexpr uint32_t maxStaticSharedBytes = 48 << 10;

std::optional<uint32_t> parseInteger(StringRef text) {
  int64_t value = 0;
  if (text.getAsInteger(0, value) || !(isInt<32>(value) || isUInt<32>(value)))
    return std::nullopt;
  return static_cast<uint32_t>(value);
}

template <class Real>
std::optional<Real> parseReal(StringRef text) {
  Real value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<uint32_t> parseImmediate(const Slot &slot, StringRef text) {
  if (slot.kind == Slot::ConvergenceBarrier)
    return text.consume_front("B") ? parseInteger(text) : std::nullopt;
  if (slot.kind == Slot::SpecialRegister) {
    const auto *found =
        find_if(specialRegisters(), [&](auto &entry) { return entry.name == text; });
    return found == specialRegisters().end() ? std::nullopt : std::optional(found->number);
  }
  if (slot.type == Slot::Integer || text.starts_with("0x"))
    return parseInteger(text);
  if (slot.type == Slot::Float) {
    std::optional<float> value = parseReal<float>(text);
    return value ? std::optional(bit_cast<uint32_t>(*value)) : std::nullopt;
  }
  std::optional<double> value = parseReal<double>(text);
  if (!value || Lo_32(bit_cast<uint64_t>(*value)) != 0)
    return std::nullopt;
  return Hi_32(bit_cast<uint64_t>(*value));
}

std::optional<Operand> parseRegister(StringRef text, uint8_t width) {
  struct File {
    StringLiteral prefix, fixedName;
    Operand::Kind kind;
    Reg first, fixed;
    unsigned count;
  };
  constexpr File files[] = {
      {"R", "Z", Operand::Register, 0, zeroRegister, maxRegisters - reservedRegisters},
      {"P", "T", Operand::Predicate, firstPredicate, truePredicate, predicateCount},
      {"UR", "Z", Operand::Uniform, firstUniform, zeroUniform, zeroUniform - firstUniform}};
  for (const File &file : files) {
    if (!text.consume_front(file.prefix))
      continue;
    uint8_t number = 0;
    if (text == file.fixedName)
      return Operand{.kind = file.kind, .value = file.fixed};
    if (text.getAsInteger(10, number) || number + width > file.count)
      return std::nullopt;
    return Operand{.kind = file.kind, .width = width, .value = file.first + number};
  }
  return std::nullopt;
}

std::optional<Operand> parseAddress(const Slot &slot, StringRef text) {
  if (!text.consume_front("[") || !text.consume_back("]"))
    return std::nullopt;
  auto [base, offset] = text.split('+');
  if (slot.width == 2 && !base.consume_back(".64"))
    return std::nullopt;
  std::optional<Operand> address = parseRegister(base, slot.width);
  std::optional<uint32_t> offsetBytes = text.contains('+') ? parseInteger(offset) : 0;
  if (!address || !offsetBytes)
    return std::nullopt;
  address->offsetBytes = static_cast<int32_t>(*offsetBytes);
  return address;
}

std::optional<Operand> parseOperand(const Slot &slot, StringRef text) {
  if (slot.kind == Slot::Address)
    return parseAddress(slot, text);
  if (std::optional<uint32_t> bits = parseImmediate(slot, text))
    return Operand::immediate(*bits);
  bool reused = text.consume_back(".reuse");
  bool negated = slot.negation && text.consume_front(StringRef(&slot.negation, 1));
  bool absolute = text.consume_front("|");
  if ((absolute && !text.consume_back("|")) || !text.consume_back(slot.text))
    return std::nullopt;
  std::optional<Operand> operand = parseRegister(text, slot.width);
  if (text.consume_front("c[0x0][") && text.consume_back("]"))
    if (std::optional<uint32_t> offsetBytes = parseInteger(text))
      operand = Operand::constant(*offsetBytes, slot.width);
  if (operand) {
    operand->reused = reused;
    operand->negated = negated;
    operand->absolute = absolute;
  }
  return operand;
}

std::string describe(const Slot &slot) {
  std::string registers = slot.width == 1
                              ? "a register"
                              : "a register whose number is a multiple of " + utostr(slot.width);
  switch (slot.kind) {
  case Slot::B:
  case Slot::C:
  case Slot::BOrC:
    return registers + " or a constant";
  case Slot::PredicateResult:
  case Slot::Predicate:
    return "a predicate";
  case Slot::UniformResult:
    return "a uniform register";
  case Slot::Number:
  case Slot::SplitNumber:
    return "a number of " + utostr(slot.width) + " bits";
  case Slot::Address:
    return slot.width == 2 ? "an address like [R2.64+0x10]" : "an address like [R2+0x10]";
  case Slot::Constant:
    return "a constant like c[0x0][0x28]";
  case Slot::SpecialRegister:
    return "a special register like SR_TID.X";
  case Slot::ConvergenceBarrier:
    return "a barrier from B0 to B15";
  case Slot::Literal:
    return std::string("'") + slot.text + "'";
  default:
    return registers + (*slot.text ? std::string(" with '") + slot.text + "'" : "");
  }
}

class Parser {
public:
  explicit Parser(StringRef path) : path(path) {}

  Expected<Listing> parse(StringRef text) {
    text.consume_front("\xEF\xBB\xBF");
    for (StringRef each : split(text, '\n')) {
      line = each;
      ++lineNumber;
      if (Error error = parseLine(line.split("//").first.trim()))
        return error;
    }
    std::vector<Instruction> &code = listing.kernel.code;
    if (listing.kernel.name.empty() || code.empty())
      return error({path.str(), 0, 0, "a listing needs '.target', '.kernel' and instructions"});
    for (auto &[index, label, place] : references) {
      uint32_t target = labels.lookup_or(label, code.size());
      if (target == code.size())
        return error(place);
      code[index].operands.back().value = target;
    }
    return std::move(listing);
  }

private:
  static Error error(SourceMessage message) {
    return make_error<SourceError>(std::move(message), std::vector<SourceMessage>());
  }
  SourceMessage messageAt(StringRef piece, const Twine &text) const {
    unsigned column = piece.empty() ? 0 : piece.data() - line.data() + 1;
    return {path.str(), lineNumber, column, text.str()};
  }
  Error error(StringRef piece, const Twine &text) const { return error(messageAt(piece, text)); }

  Error parseLine(StringRef text) {
    if (text.empty())
      return Error::success();
    if (text.consume_back(":")) {
      if (!labels.try_emplace(text, listing.kernel.code.size()).second)
        return error(text, "redefinition of label '" + text + "'");
      return Error::success();
    }
    if (!text.starts_with("."))
      return parseInstruction(text);
    auto [directive, value] = getToken(text);
    return parseDirective(directive, value.trim());
  }

  Error parseDirective(StringRef directive, StringRef value) {
    Kernel &kernel = listing.kernel;
    auto readSize = [&](uint32_t &sizeBytes, uint32_t limit) {
      if (value.getAsInteger(0, sizeBytes) || sizeBytes > limit)
        return error(value, "expected a size of at most " + Twine(limit) + " bytes");
      return Error(Error::success());
    };
    if (directive == ".target")
      return parseTarget(value);
    if (directive == ".shared")
      return readSize(kernel.staticSharedBytes, maxStaticSharedBytes);
    if (directive == ".frame")
      return readSize(kernel.frameBytes, maxFrameBytes);
    if (directive == ".version") {
      if (value != utostr(listingVersion))
        return error(value, "this release reads listings of version " + Twine(listingVersion));
    } else if (directive == ".kernel") {
      if (!kernel.name.empty() || value.empty() || any_of(value, isSpace))
        return error(directive, "a listing has one '.kernel', with a name");
      kernel.name = value;
    } else if (directive == ".parameter") {
      if (value != "4" && value != "8")
        return error(value, "a parameter has 4 or 8 bytes");
      kernel.parameterSizesBytes.push_back(value[0] - '0');
      parameterBytes = alignTo(parameterBytes, value[0] - '0') + value[0] - '0';
      uint32_t limit = listing.set ? listing.set->architecture.maxParameterBytes()
                                   : Architecture::maxSmallParameterBytes;
      if (parameterBytes > limit)
        return error(value, "parameters take more than " + Twine(limit) + " bytes");
    } else {
      return error(directive, "unknown directive '" + directive + "'");
    }
    return Error::success();
  }

  Error parseTarget(StringRef name) {
    if (listing.set)
      return error(name, "a listing has one '.target'");
    unsigned sm = 0;
    if (!name.starts_with("sm_") || name.drop_front(3).getAsInteger(10, sm) ||
        !findArchitecture(sm))
      return error(name, "unsupported architecture '" + name + "'; the SASS back end has " +
                             architectureNames);
    listing.set = std::make_unique<InstructionSet>(*findArchitecture(sm));
    return Error::success();
  }

  Error parseControl(StringRef text, Control &control) const {
    SmallVector<StringRef> fields;
    if (!controlPattern.match(text, &fields))
      return error(text, "expected a control code like [B0-----:R-:W1:Y:S04]");
    for (auto [scoreboard, digit] : enumerate(fields[1]))
      control.waitMask |= (digit != '-') << scoreboard;
    auto scoreboard = [](StringRef digit) {
      return digit == "-" ? Control::noScoreboard : digit[0] - '0';
    };
    control.readScoreboard = scoreboard(fields[2]);
    control.writeScoreboard = scoreboard(fields[3]);
    control.yields = fields[4] == "Y";
    control.stallCycles = 10 * (fields[5][0] - '0') + fields[5][1] - '0';
    return Error::success();
  }

  Error parseInstruction(StringRef text) {
    if (!listing.set)
      return error(text, "expected '.target' before the first instruction");
    Instruction instruction;
    instruction.line = lineNumber;
    text.consume_back(";");
    auto next = [&] {
      StringRef token;
      std::tie(token, text) = getToken(text);
      return token;
    };
    if (Error failure = parseControl(next(), instruction.control))
      return failure;
    StringRef name = next();
    if (name.consume_front("@")) {
      std::optional<Operand> guard = parseOperand({.kind = Slot::Predicate, .negation = '!'}, name);
      if (!guard || guard->kind != Operand::Predicate || guard->absolute || guard->reused)
        return error(name, "expected a predicate");
      instruction.guard = *guard;
      name = next();
    }

    SmallVector<StringRef> pieces;
    if (!text.trim().empty())
      text.split(pieces, ',');
    ArrayRef<const Opcode *> forms = listing.set->forms(name);
    if (forms.empty())
      return error(name, "unsupported instruction '" + name + "' for sm_" +
                             Twine(listing.set->architecture.sm));
    const auto *form =
        find_if(forms, [&](auto *opcode) { return opcode->syntax.size() == pieces.size(); });
    if (form == forms.end())
      return error(name, "'" + name + "' takes " + Twine(forms[0]->syntax.size()) + " operands");
    instruction.opcode = *form;
    if (Error failure = parseOperands(pieces, instruction))
      return failure;
    listing.kernel.code.push_back(std::move(instruction));
    return Error::success();
  }

  Error parseOperands(ArrayRef<StringRef> pieces, Instruction &instruction) {
    bool wideFieldTaken = false;
    for (auto [slot, untrimmed] : zip_equal(instruction.opcode->syntax, pieces)) {
      StringRef piece = untrimmed.trim();
      if (slot.kind == Slot::Literal && piece == slot.text)
        continue;
      if (slot.kind == Slot::Target) {
        references.push_back({listing.kernel.code.size(), piece,
                              messageAt(piece, "no instruction has the label '" + piece + "'")});
        instruction.operands.push_back(Operand::immediate(0));
        continue;
      }
      std::optional<Operand> operand = parseOperand(slot, piece);
      if (slot.kind == Slot::Literal || !operand ||
          !accepts(listing.set->architecture, slot, *operand))
        return error(piece, "invalid operand '" + piece + "'; expected " + describe(slot));
      if ((slot.kind == Slot::B || slot.kind == Slot::C) && operand->kind != Operand::Register &&
          std::exchange(wideFieldTaken, true))
        return error(piece, "only one source can be other than a register");
      instruction.operands.push_back(*operand);
    }
    return Error::success();
  }

  /// A use of a label, and the error if it is never defined.
  struct Reference {
    size_t index;
    StringRef label;
    SourceMessage undefined;
  };

  const Regex controlPattern{
      R"(^\[B([-0][-1][-2][-3][-4][-5]):R([-0-5]):W([-0-5]):([-Y]):S(0[0-9]|1[0-5])]$)"};
  StringRef path, line;
  unsigned lineNumber = 0;
  uint32_t parameterBytes = 0;
  Listing listing;
  DenseMap<StringRef, uint32_t> labels;
  std::vector<Reference> references;
};

} // namespace

Expected<Listing> parseListing(StringRef text, StringRef path) { return Parser(path).parse(text); }

} // namespace weft::sass
