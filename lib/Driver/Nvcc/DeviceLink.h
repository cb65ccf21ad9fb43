//===- DeviceLink.h - Link relocatable device code ------------------------===//
#pragma once

#include "Request.h"

#include "weft/Driver/DeviceModule.h"

namespace weft::nvcc {

/// What a host object carries with `-rdc`: an image that holds only Clang's unfinished bitcode.
std::string relocatableImage(llvm::Module &module);

struct LinkedDeviceCode {
  DeviceModule module;
  /// The functions that the objects call at start-up, which the link must define.
  std::vector<std::string> registrationSymbols;
};

/// Links the relocatable code in `objects`, which may be archives, and in the request's static
/// libraries. Code that one of them has linked already is left out, and there may be none left.
llvm::Expected<std::optional<LinkedDeviceCode>>
linkDeviceCode(const Request &request, const Arguments &objects, llvm::LLVMContext &context);

/// C++ that holds the linked image and registers each object's kernels and variables with it.
/// Unless it is empty, `precompiledTable` is the symbol of the image's `PrecompiledKernels`.
std::string registrationSource(const LinkedDeviceCode &linked, llvm::StringRef precompiledTable);

} // namespace weft::nvcc
