//===- ClangCommand.h - The command lines that Clang is run with ----------===//
#pragma once

#include "weft/Frontend/CudaSource.h"

namespace weft {

/// The file, which exists only in memory, from which the host side reads the device image.
constexpr llvm::StringLiteral imagePath = "/<weft>/module.weftmod";

struct ClangCommands {
  std::vector<std::string> device;
  std::vector<std::string> host;
};

llvm::Expected<ClangCommands> buildClangCommands(llvm::StringRef path,
                                                 const FrontendOptions &options);

} // namespace weft
