//===- ReportedError.h - A failure that the user has been told about ------===//
#pragma once

#include "llvm/Support/Error.h"

namespace weft {

/// Stands for errors that Clang, MLIR or a child process has printed already.
class ReportedError : public llvm::ErrorInfo<ReportedError> {
public:
  static inline char ID;

  void log(llvm::raw_ostream &os) const override { os << "compilation failed"; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }
};

} // namespace weft
