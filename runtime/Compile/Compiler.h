//===- Compiler.h - Getting the code of one variant -----------------------===//
#pragma once

#include "Compile/CompiledKernel.h"
#include "Core/Registry.h"

#include <span>

namespace weft::runtime {

/// Returns the variant from the cache, and first compiles it if it is not there.
CompiledKernel obtainKernel(const CompileTarget &target, Module &module, const std::string &kernel,
                            const Assumptions &assumptions, unsigned candidate = 0);

/// Fails if the text is damaged or comes from a later release.
Manifest readManifest(std::string_view text);

/// For the log.
std::string describeShape(const Assumptions &assumptions);

/// A kernel's name as its author wrote it.
std::string demangle(const std::string &name);

} // namespace weft::runtime
