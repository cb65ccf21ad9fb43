//===- Pack.h - Put compiled kernels into a program's object file ---------===//
#pragma once

#include "weft/Target/CPU/Processor.h"

#include <vector>

namespace weft::cpu {

/// The complete processors to compile for, least first: several if only the architecture is named.
llvm::Expected<std::vector<Processor>> chooseLevels(const Processor &processor);

/// Its fields are those of `PrecompiledVariant`.
struct PackedVariant {
  std::string kernel;
  unsigned level = 0;
  std::string manifest;
  uint32_t maxThreads = 0;
  /// What `compile` made, and its `CompileOptions::linkName`.
  std::string object, linkName;
};

struct Pack {
  /// As `--target` spelled it.
  std::string target;
  std::vector<Processor> levels;
  std::vector<PackedVariant> variants;

  /// The symbol of the `PrecompiledKernels`. Only a pack with the same contents shares it.
  std::string tableSymbol() const;
  /// One relocatable object that holds the variants, their table and `hostObject`.
  llvm::Expected<std::string> mergeWith(llvm::StringRef hostObject) const;
};

} // namespace weft::cpu
