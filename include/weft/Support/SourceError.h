//===- SourceError.h - An error in the user's CUDA code -------------------===//
#pragma once

#include "llvm/ADT/ArrayRef.h"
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

/// Debug locations name Weft's own headers under this folder, wherever they are installed.
constexpr llvm::StringLiteral builtinHeaderFolder = "<weft>";

enum class Severity : uint8_t { Error, Warning, Remark, Note };

/// Prints as Clang does, with the source line and a caret where the file can be read.
void printDiagnostic(llvm::raw_ostream &os, Severity severity, const SourceMessage &message);

/// Places `message` at the first of `frames` outside Weft's headers, with a note for each later
/// one. Frames are inlined calls, innermost first; a frame's `text` is its function's name, if
/// known.
std::vector<SourceMessage> describeInlinedCalls(llvm::ArrayRef<SourceMessage> frames,
                                                const llvm::Twine &message);

class SourceError : public llvm::ErrorInfo<SourceError> {
public:
  static char ID;

  SourceError(SourceMessage error, std::vector<SourceMessage> notes)
      : error(std::move(error)), notes(std::move(notes)) {}

  /// Prints the error and its notes with `printDiagnostic`.
  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  SourceMessage error;
  std::vector<SourceMessage> notes;
};

/// An error at the innermost line outside Weft's headers, with a note for each call on the way.
llvm::Error errorAt(const llvm::Instruction &instruction, const llvm::Twine &message);
llvm::Error errorAt(const llvm::Function &function, const llvm::Twine &message);

} // namespace weft
