//===- Options.h - The table of nvcc's options ----------------------------===//
#pragma once

#include "Request.h"

namespace weft::nvcc {

/// A request while its command line is read, with the values that are checked or combined later.
struct Draft : Request {
  Arguments architectures;
  Arguments optionFiles;
  std::string language;
  std::optional<std::string> fpOrderName;
  std::optional<std::string> targetName;
  Arguments blocks;
  /// The values of `cpu::processorFlags`, by name.
  llvm::StringMap<std::string> board;
  bool forwardUnknown = false;
  /// The long name of the option that is being applied.
  llvm::StringRef option;
  /// Why the last option cannot be honoured.
  std::string refusal;
};

struct Option {
  enum class Takes : uint8_t {
    Nothing,
    Value,
    /// Values separated by commas; `apply` runs for each.
    List,
    /// `true` or `false`.
    Boolean,
  };

  /// Without their dashes: nvcc writes two before the first and one before the second.
  llvm::StringLiteral longName;
  llvm::StringLiteral shortName;
  Takes takes;
  void (*apply)(Draft &draft, llvm::StringRef value);
  /// Empty for an option that `--help` leaves out.
  llvm::StringLiteral help = "";
};

llvm::ArrayRef<Option> allOptions();

/// Sets `draft.target` from `--target` and the options that go with it.
llvm::Error resolveTarget(Draft &draft);

} // namespace weft::nvcc
