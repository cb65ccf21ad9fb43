//===- Listing.h - Kernels as text ----------------------------------------===//
//
// docs/sass.md gives the syntax. What is printed is read back as the same kernel.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Isa/Instruction.h"

#include "llvm/Support/Error.h"

#include <memory>

namespace weft::sass {

constexpr unsigned listingVersion = 1;

/// Such as `R4`, `P0` or `URZ`.
std::string registerName(const Operand &operand);

std::string printListing(const Architecture &architecture, const Kernel &kernel);

struct Listing {
  std::unique_ptr<InstructionSet> set;
  Kernel kernel;
};

/// Checks the operands, but not the control codes. Errors are `SourceError`s in the file `path`.
llvm::Expected<Listing> parseListing(llvm::StringRef text, llvm::StringRef path);

} // namespace weft::sass
