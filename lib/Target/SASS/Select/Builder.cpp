//===- Builder.cpp - Append machine instructions, whatever their operands are -===//

#include "Select/Builder.h"

using namespace llvm;

namespace weft::sass {
namespace {

/// Constants that a loop needs in registers stay there, up to this many.
constexpr unsigned maxHoistedWords = 8;

/// The mnemonics whose first two sources can change places.
constexpr StringLiteral commutative[] = {"IADD3", "IMAD",  "IMNMX", "VIMNMX", "FADD", "FMUL",
                                         "FFMA",  "FMNMX", "DADD",  "DMUL",   "DFMA"};

uint64_t keyOf(const Operand &operand) {
  return uint64_t{operand.value} << 32 | operand.kind << 8 | operand.width << 2 |
         operand.negated << 1 | operand.absolute;
}

/// An immediate has no bits for a sign or an absolute value.
void foldModifiers(const Slot &slot, Operand &operand) {
  constexpr uint32_t signBit = 1U << 31;
  uint32_t bits = operand.absolute ? operand.value & ~signBit : operand.value;
  if (operand.negated)
    bits = slot.type != Slot::Integer ? bits ^ signBit : slot.negation == '~' ? ~bits : -bits;
  operand = Operand::immediate(bits);
}

} // namespace

std::optional<uint32_t> asNumber(const Operand &operand) {
  if (operand.kind == Operand::Immediate)
    return operand.value;
  return operand == Operand::zero() ? std::optional(0U) : std::nullopt;
}

Words split(const Operand &operand, unsigned width) {
  Words words;
  for (unsigned index = 0; index < width; ++index)
    words.push_back(operand.word(index));
  return words;
}

Instruction &Builder::append(Instruction instruction) {
  instruction.line = line;
  return machineBlock(current).code.emplace_back(std::move(instruction));
}

Operand Builder::toRegister(const Operand &operand, unsigned width) {
  Operand plain = operand;
  plain.negated = plain.absolute = false;
  // The immediate of a double is its high word.
  bool isHighWord = operand.kind == Operand::Immediate && width == 2;
  Operand result = inRegisters(isHighWord ? Words{Operand::zero(), plain} : split(plain, width));
  result.negated = operand.negated;
  result.absolute = operand.absolute;
  result.offsetBytes = operand.offsetBytes;
  return result;
}

void Builder::legalize(Instruction &instruction) {
  const Opcode &opcode = *instruction.opcode;
  MutableArrayRef<Operand> sources =
      MutableArrayRef(instruction.operands).drop_front(opcode.results);
  ArrayRef<Slot> slots = ArrayRef(opcode.slots).drop_front(opcode.results);
  if (sources.size() > 1 && sources[0].kind != Operand::Register &&
      sources[1].kind == Operand::Register &&
      is_contained(commutative, StringRef(opcode.name).split('.').first))
    std::swap(sources[0], sources[1]);

  // From the last source back, so that of two constants the 32-bit factor is the one to move.
  bool wideFieldTaken = false;
  for (auto [slot, operand] : reverse(zip_equal(slots, sources))) {
    if (operand.kind == Operand::Immediate)
      foldModifiers(slot, operand);
    bool needsWideField =
        slot.kind >= Slot::B && slot.kind <= Slot::BOrC && operand.kind != Operand::Register;
    if (!accepts(function.set.architecture, slot, operand) ||
        (needsWideField && std::exchange(wideFieldTaken, true)))
      operand = toRegister(operand, slot.width);
    assert(accepts(function.set.architecture, slot, operand));
  }
}

Instruction &Builder::emit(const Twine &mnemonic, ArrayRef<Operand> sources, unsigned results) {
  SmallString<32> name;
  Instruction instruction;
  instruction.opcode = &function.set.get(mnemonic.toStringRef(name), results + sources.size());
  for (const Slot &slot : ArrayRef(instruction.opcode->slots).take_front(results))
    instruction.operands.push_back(slot.kind == Slot::PredicateResult
                                       ? function.newPredicate()
                                       : function.newRegisters(slot.width));
  append_range(instruction.operands, sources);
  legalize(instruction);
  return append(std::move(instruction));
}

Words Builder::computeAll(const Twine &mnemonic, ArrayRef<Operand> sources, unsigned results) {
  SmallString<32> buffer;
  StringRef name = mnemonic.toStringRef(buffer);
  Key key = {reinterpret_cast<uintptr_t>(&function.set.get(name, results + sources.size()))};
  append_range(key, map_range(sources, keyOf));
  if (auto found = known.find(key); found != known.end()) {
    auto &[earlier, block] = found->second;
    // Predicates are too few to keep from one block to another.
    if (earlier.front().kind == Operand::Predicate ? block == current
                                                   : dominators.dominates(block, current))
      return earlier;
  }
  Words computed(emit(name, sources, results).results());
  known[key] = {computed, current};
  return computed;
}

Operand Builder::join(ArrayRef<Operand> words) {
  Operand first = words.front();
  if (words.size() == 1)
    return first;
  bool areConsecutive =
      first.kind != Operand::Immediate && equal(words, split(first, words.size()));
  uint32_t place = first.isVirtual() ? first.value - function.tupleOf(first.value).first
                   : first.kind == Operand::Constant ? first.value / 4
                   : first.kind == Operand::Uniform  ? first.value - firstUniform
                                                     : 0;
  bool fit = first.isVirtual() ? place + words.size() <= function.tupleOf(first.value).width
                               : words.size() <= 2 || !first.hasStorage();
  if (areConsecutive && fit && place % words.size() == 0) {
    first.width = first == Operand::zero() ? 1 : words.size();
    return first;
  }
  return copyToRegisters(words);
}

Operand Builder::inRegisters(ArrayRef<Operand> words) {
  Operand joined = join(words);
  return joined.kind == Operand::Register ? joined : copyToRegisters(words);
}

Operand Builder::copyToRegisters(ArrayRef<Operand> words) {
  Key key = {0};
  append_range(key, map_range(words, keyOf));
  const Block &block = machineBlock(current);
  bool isHoistable =
      block.loop && !block.isRare && none_of(words, std::mem_fn(&Operand::isVirtual));
  const BasicBlock *preheader = isHoistable ? block.loop->getLoopPreheader() : nullptr;
  if (auto found = known.find(key);
      found != known.end() && is_contained({current, preheader}, found->second.block))
    return found->second.results.front();

  const BasicBlock *place = current;
  if (preheader && hoistedWords[block.loop] + words.size() <= maxHoistedWords) {
    hoistedWords[block.loop] += words.size();
    place = preheader;
  }
  Operand registers = function.newRegisters(words.size());
  Block &destination = machineBlock(place);
  for (auto [index, word] : enumerate(words))
    destination.code.push_back(function.makeCopy(registers.word(index), word));
  known[key] = {{registers}, place};
  return registers;
}

Operand Builder::constant(uint32_t offsetBytes) {
  std::map<uint32_t, Reg> &uniformPairs = function.program.uniformPairs;
  Reg next = descriptorRegister + 2 * (1 + uniformPairs.size());
  uint32_t pair = alignDown(offsetBytes, 8);
  if (function.set.architecture.hasConstantOperands ||
      (!uniformPairs.contains(pair) && next + 2 > zeroUniform))
    return Operand::constant(offsetBytes);
  return {.kind = Operand::Uniform,
          .value = uniformPairs.try_emplace(pair, next).first->second + offsetBytes / 4 % 2};
}

void Builder::finish() {
  // A callee loads what it uses again, which changes nothing for its caller.
  std::map<uint32_t, Reg> uniformPairs = function.program.uniformPairs;
  if (uint32_t offsetBytes = function.set.architecture.descriptorOffset)
    uniformPairs[offsetBytes] = descriptorRegister;
  std::vector<Instruction> loads;
  loads.reserve(uniformPairs.size());
  for (auto [offsetBytes, first] : uniformPairs)
    loads.push_back(
        function.make("ULDC.64", {{.kind = Operand::Uniform, .width = 2, .value = first},
                                  Operand::constant(offsetBytes, 2)}));
  std::vector<Instruction> &entry = function.blocks.front().code;
  entry.insert(entry.begin(), loads.begin(), loads.end());
}

} // namespace weft::sass
