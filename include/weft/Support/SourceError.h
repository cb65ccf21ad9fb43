//===- SourceError.h - An error in the user's CUDA code -------------------===//
#pragma once

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace weft {

struct SourceMessage {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string text;
};

class SourceError : public llvm::ErrorInfo<SourceError> {
public:
  static char ID;

  SourceError(SourceMessage error, std::vector<SourceMessage> notes)
      : error(std::move(error)), notes(std::move(notes)) {}

  /// Prints as Clang does, with the source line and a caret where the file can be read.
  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  SourceMessage error;
  std::vector<SourceMessage> notes;
};

/// An error at the innermost line outside Weft's headers, with a note for each inlined call.
llvm::Error errorAt(const llvm::Instruction &instruction, const llvm::Twine &message);
llvm::Error errorAt(const llvm::Function &function, const llvm::Twine &message);

} // namespace weft
