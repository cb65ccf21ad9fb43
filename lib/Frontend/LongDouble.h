//===- LongDouble.h - Warn of `long double` on its way to a kernel --------===//
#pragma once

#include "clang/AST/ASTConsumer.h"
#include "clang/Basic/Diagnostic.h"

namespace weft {

/// Returns a consumer that checks each kernel's parameters, and does all that `generator` does.
std::unique_ptr<clang::ASTConsumer> warnOfLongDouble(clang::DiagnosticsEngine &diagnostics,
                                                     std::unique_ptr<clang::ASTConsumer> generator);

} // namespace weft
