//===- SourceNames.h - The variables that expressions were assigned to ----===//
//
// Optimisation forgets variables but keeps source positions, so names are looked up by position.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "mlir/IR/Location.h"
#include "llvm/IR/Module.h"

#include <map>

namespace weft::opencl {

class SourceNames {
public:
  SourceNames() = default;
  /// Takes Clang's unoptimised device code.
  explicit SourceNames(const llvm::Module &module);

  /// The variable that takes the value computed here, or that the loop here counts with. May be
  /// empty.
  llvm::StringRef lookup(mlir::Location location) const;

private:
  void record(const llvm::Instruction &instruction, const llvm::Value *variable);

  /// By file, line and column.
  std::map<std::tuple<std::string, unsigned, unsigned>, std::string> names;
};

} // namespace weft::opencl
