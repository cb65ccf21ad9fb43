//===- Attempt.h - Try a rewrite on a copy of a kernel --------------------===//
#pragma once

#include "weft/Dialect/Simt/Kernel.h"

namespace weft::simt {

/// Runs `rewrite` on a copy, which replaces the kernel if it returns true. Only then are its
/// remarks shown. No op of the kernel survives that.
bool attempt(Kernel kernel, llvm::function_ref<bool(Kernel)> rewrite);

/// Runs `look` on a copy that is then thrown away.
void inspect(Kernel kernel, llvm::function_ref<void(Kernel)> look);

} // namespace weft::simt
