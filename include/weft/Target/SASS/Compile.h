//===- Compile.h - The SASS back end: NVIDIA's machine code with no ptxas -===//
#pragma once

#include "weft/Format/Manifest.h"
#include "weft/Prepare/Prepare.h"
#include "weft/Target/SASS/Options.h"

namespace weft::sass {

struct CompiledCode {
  std::string bytes;
  /// Complete but for `globals`, which belongs to the module.
  Manifest manifest;
};

/// The `replaced` functions for `prepareKernel`.
llvm::SmallVector<llvm::StringLiteral> replacedFunctions(unsigned sm);

/// Consumes the kernel, which was prepared for `ThreadModel::Independent`. Errors in it are
/// `SourceError`s.
llvm::Expected<CompiledCode> compile(PreparedKernel &kernel, const Assumptions &assumptions,
                                     const Options &options);

/// Checks a listing, and returns it in the form `output`. Errors are `SourceError`s in `path`.
llvm::Expected<std::string> assemble(llvm::StringRef listing, llvm::StringRef path, Output output);

} // namespace weft::sass
