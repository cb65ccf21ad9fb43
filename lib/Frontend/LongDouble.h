//===- LongDouble.h - Warn of `long double` on its way to a kernel --------===//
#pragma once

#include "clang/AST/ASTConsumer.h"
#include "clang/Basic/Diagnostic.h"

namespace weft {

/// Returns a consumer that checks each kernel's parameters.
std::unique_ptr<clang::ASTConsumer> warnOfLongDouble(clang::DiagnosticsEngine &diagnostics);

} // namespace weft
