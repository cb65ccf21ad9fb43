//===- InputFiles.h - Read a whole file -----------------------------------===//
#pragma once

#include "llvm/Support/Error.h"

#include <string>

namespace weft {

/// An error names the file.
llvm::Expected<std::string> readFile(llvm::StringRef path);

/// Leaves out the byte order mark that some editors write.
llvm::Expected<std::string> readTextFile(llvm::StringRef path);

} // namespace weft
