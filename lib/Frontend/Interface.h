//===- Interface.h - A file's kernels and variables, as C++ sees them -----===//
#pragma once

#include "llvm/Support/JSON.h"

namespace clang {
class CodeGenerator;
} // namespace clang

namespace weft {

/// Describes what `generator` has emitted, and makes the variables visible to the host. Its syntax
/// tree must still be there.
llvm::json::Object describeInterface(clang::CodeGenerator &generator);

} // namespace weft
