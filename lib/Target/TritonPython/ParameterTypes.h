//===- ParameterTypes.h - What a launcher may be given for each slot ------===//
#pragma once

#include "weft/Target/TritonPython/Translate.h"

namespace weft::python {

/// A number, or what a pointer points to.
struct NumberType {
  /// As in `Source::scalarTypes`, and in a demangled name.
  llvm::StringLiteral name, cName;
  /// The tensors that hold it, and the type that Triton gives a pointer to any of them.
  llvm::StringLiteral dtypes, tritonType;
  /// What `_integer` takes for `signed`. Empty for a float.
  llvm::StringLiteral isSigned = "";
};

struct SlotType {
  /// Null if it is unknown, or if a pointer's struct mixes several.
  const NumberType *number = nullptr;
  /// Whether a pointer also takes a tensor of raw bytes.
  bool takesBytes = true;
};

/// The slot's "name" or "type" in the source. Empty if that is not known.
llvm::StringRef describeSlot(const Source &source, const Slot &slot, llvm::StringRef key);

SlotType findSlotType(const Source &source, const Slot &slot);

/// The tensors that a pointer takes, as Python. Empty means any. `accessed` is its type in the
/// manifest, which has to serve if the source's is unknown.
std::string listTensors(SlotType type, llvm::StringRef accessed);

} // namespace weft::python
