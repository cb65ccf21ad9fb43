//===- SharedObjects.h - Accept `__shared__` objects with constructors ----===//
#pragma once

#include "llvm/ADT/StringRef.h"

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace weft {

/// Makes `compiler` set `refused`, and print nothing more, if it refuses a `__shared__` variable
/// for its initialiser. The file should then be compiled again with `deferSharedArgument`.
void watchForSharedObjects(clang::CompilerInstance &compiler, bool &refused);

constexpr llvm::StringLiteral deferSharedArgument = "-D__WEFT_DEFER_SHARED";

/// Wraps the code generator of a compiler that may have been given `deferSharedArgument`.
std::unique_ptr<clang::ASTConsumer>
restoreSharedObjects(clang::CompilerInstance &compiler,
                     std::unique_ptr<clang::ASTConsumer> generator);

} // namespace weft
