//===- LaunchSpelling.h - Accept launches written with spaces -------------===//
#pragma once

#include "llvm/Support/VirtualFileSystem.h"

namespace weft {

/// A view of `files` in which `kernel << <grid, block >> >` reads `kernel <<< grid, block >>> `.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
joinLaunchBrackets(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files);

} // namespace weft
