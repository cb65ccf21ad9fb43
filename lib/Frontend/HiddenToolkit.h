//===- HiddenToolkit.h - Keep NVIDIA's headers from being found unasked ---===//
#pragma once

#include "llvm/Support/VirtualFileSystem.h"

namespace weft {

/// A view of `files` in which `systemFolder` has no links into a CUDA toolkit.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
hideToolkitLinks(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                 llvm::StringRef systemFolder);

} // namespace weft
