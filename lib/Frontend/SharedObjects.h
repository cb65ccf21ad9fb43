//===- SharedObjects.h - Accept `__shared__` objects with constructors ----===//
#pragma once

#include "llvm/ADT/StringRef.h"

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace weft {

/// For a file in which Clang has refused a `__shared__` variable for its initialiser.
constexpr llvm::StringLiteral deferSharedArgument = "-D__WEFT_DEFER_SHARED";

/// Wraps the code generator of a compiler that may have been given `deferSharedArgument`.
std::unique_ptr<clang::ASTConsumer>
restoreSharedObjects(clang::CompilerInstance &compiler,
                     std::unique_ptr<clang::ASTConsumer> generator);

} // namespace weft
