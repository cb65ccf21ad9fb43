//===- SourceNames.h - The variables that expressions were assigned to ----===//
//
// Optimisation forgets variables but keeps source positions, so names are looked up by position.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "mlir/IR/Location.h"
#include "llvm/IR/Module.h"

#include <map>

namespace weft {

class SourceNames {
public:
  SourceNames() = default;
  /// Takes Clang's unoptimised device code.
  explicit SourceNames(const llvm::Module &module);

  /// The variable that takes the value computed here. May be empty.
  llvm::StringRef lookup(mlir::Location location) const { return find(values, location); }
  /// The variable that the loop here counts with. May be empty.
  llvm::StringRef lookupCounter(mlir::Location location) const { return find(counters, location); }

private:
  /// By file, line and column.
  using Table = std::map<std::tuple<std::string, unsigned, unsigned>, std::string>;

  static void record(Table &names, const llvm::Instruction &instruction,
                     const llvm::Value *variable);
  static llvm::StringRef find(const Table &names, mlir::Location location);

  Table values, counters;
};

} // namespace weft
