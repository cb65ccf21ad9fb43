//===- Installation.h - Where Weft's own files are ------------------------===//
#pragma once

#include "llvm/ADT/Twine.h"

#include <string>

namespace weft {

/// The absolute path of a file such as `lib/libweftrt.so` in the installation, or the build tree,
/// that holds the running program.
std::string installedPath(const llvm::Twine &relativePath);

} // namespace weft
