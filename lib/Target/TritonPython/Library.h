//===- Library.h - The definitions that a module needs around its kernel --===//
#pragma once

#include "weft/Dialect/Triton/NativeShared.h"

#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>

namespace weft::python {

class Library {
public:
  /// Whether a module may have a definition of this name.
  static bool defines(llvm::StringRef name);

  /// These return the name to call.
  std::string useShared(const NativeSharedOp &op);
  std::string useCombiner(llvm::StringRef name, llvm::StringRef body);
  /// Empty if Triton has no name for this function of the target's math library.
  std::string useMath(llvm::StringRef symbol);

  /// Puts the imports that `code` needs before it, and the definitions after it.
  std::string complete(llvm::StringRef code) const;

private:
  /// By name. These are made to order, unlike those in Library.py.in.
  std::map<std::string, std::string> generated;
  /// What the interpreter calls in place of each function of the math library.
  std::map<std::string, std::string> hostFunctions;
};

} // namespace weft::python
