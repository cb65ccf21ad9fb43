//===- Identifiers.h - Names that are free in one Python function ---------===//
#pragma once

#include "llvm/ADT/StringRef.h"

#include <set>
#include <string>

namespace weft::python {

class Identifiers {
public:
  /// An identifier that is as like `wish` as Python and the names so far allow.
  std::string claim(llvm::StringRef wish);

private:
  std::set<std::string> taken;
};

/// Whether `code` holds `name` as a whole identifier.
bool mentions(llvm::StringRef code, llvm::StringRef name);

} // namespace weft::python
