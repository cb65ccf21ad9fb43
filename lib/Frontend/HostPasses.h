//===- HostPasses.h - Make Clang's host code behave as nvcc's -------------===//
#pragma once

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

namespace weft {

/// Tells the runtime of the file's kernels and variables.
constexpr llvm::StringLiteral registrationFunction = "__cuda_register_globals";

/// The host's stub for each kernel, by the kernel's name.
llvm::StringMap<llvm::Function *> findStubs(llvm::Module &host);

/// Takes Clang's unoptimised output. No other file can link with the stubs of `omittedKernels`.
void adaptHostCode(llvm::Module &host, llvm::ArrayRef<std::string> omittedKernels);

/// Points the wrapper around the module's image, if there is one, to the symbol `table`.
void attachPrecompiled(llvm::Module &host, llvm::StringRef table);

} // namespace weft
