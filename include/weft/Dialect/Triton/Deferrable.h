//===- Deferrable.h - A hint that only Weft's CPU back end reads ----------===//
#pragma once

#include "llvm/ADT/StringRef.h"

namespace weft::tt {

/// On `tt.atomic_rmw`, of 32 or 64 bits: the update may be merged with others, and be made as late
/// as the kernel's end. All that touches its memory is such an update, of the same kind and type.
constexpr llvm::StringLiteral deferrableHint = "weft.deferrable";

} // namespace weft::tt
