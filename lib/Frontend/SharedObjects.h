//===- SharedObjects.h - Accept `__shared__` objects with constructors ----===//
#pragma once

#include "clang/AST/ASTConsumer.h"
#include "clang/Basic/Diagnostic.h"

namespace weft {

/// For a file in which Clang has refused a `__shared__` variable for its initialiser.
constexpr llvm::StringLiteral deferSharedArgument = "-D__WEFT_DEFER_SHARED";

/// Must come before the code generator in a compiler that was given `deferSharedArgument`.
std::unique_ptr<clang::ASTConsumer> restoreSharedObjects(clang::DiagnosticsEngine &diagnostics);

} // namespace weft
