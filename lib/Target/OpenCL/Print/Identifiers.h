//===- Identifiers.h - Names that are legal and distinct in OpenCL C ------===//
#pragma once

#include "llvm/ADT/StringSet.h"

#include <string>
#include <vector>

namespace weft::opencl {

/// `name`, changed as little as OpenCL C allows.
std::string legalize(llvm::StringRef name);

/// The names in scope. An inner one never hides an outer one.
class Identifiers {
public:
  std::string declare(llvm::StringRef wanted);

  /// Frees the names that are declared during its life.
  class Scope {
  public:
    explicit Scope(Identifiers &owner) : owner(owner), outer(owner.declared.size()) {}
    Scope(const Scope &) = delete;
    ~Scope();

  private:
    Identifiers &owner;
    size_t outer;
  };

private:
  llvm::StringSet<> visible;
  std::vector<std::string> declared;
  llvm::StringMap<unsigned> lastSuffix;
};

} // namespace weft::opencl
