//===- CastAlignment.h - Let a cast's type say how an access is aligned ---===//
#pragma once

#include "clang/AST/ASTConsumer.h"

namespace weft {

/// Must see each declaration before code is generated for it.
std::unique_ptr<clang::ASTConsumer> alignByCasts();

} // namespace weft
