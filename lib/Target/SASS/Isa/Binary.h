//===- Binary.h - From a finished kernel to its bytes ---------------------===//
#pragma once

#include "Isa/Instruction.h"

namespace weft::sass {

constexpr unsigned instructionBytes = 16;

/// The word of the instruction at `index` in its kernel. Its slots accept its operands.
Word encode(const Architecture &architecture, const Instruction &instruction, uint32_t index);

/// An ELF file that NVIDIA's driver loads.
std::string writeCubin(const InstructionSet &set, const Kernel &kernel);

} // namespace weft::sass
