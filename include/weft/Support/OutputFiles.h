//===- OutputFiles.h - Write results whole or not at all ------------------===//
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace weft {

struct OutputFile {
  std::string path;
  std::string bytes;
};

/// Whether `path` is `-`, a device or a pipe, which is written to and never replaced.
bool isStream(llvm::StringRef path);

/// No reader sees part of a file, and no file appears unless all could be written.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> files);

/// Fails if writing `output` would destroy `input`.
llvm::Error checkKeepsInput(llvm::StringRef output, llvm::StringRef input);

} // namespace weft
