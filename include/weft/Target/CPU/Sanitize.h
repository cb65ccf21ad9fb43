//===- Sanitize.h - Code for one CUDA thread that the runtime watches -----===//
#pragma once

#include "weft/Format/Manifest.h"
#include "weft/Prepare/Prepare.h"
#include "weft/Target/CPU/Compile.h"

namespace weft::cpu {

/// Takes the result of `prepareCheckedKernel`, with its warp products expanded, and uses it up. The
/// code exports what Format/SanitizedKernel.h describes.
llvm::Expected<std::string> compileSanitized(PreparedKernel &kernel, const CompileOptions &options);

/// Its arguments are the kernel's slots.
Manifest describeSanitized(const KernelSignature &signature);

} // namespace weft::cpu
