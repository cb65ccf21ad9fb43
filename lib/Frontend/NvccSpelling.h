//===- NvccSpelling.h - Accept text that only nvcc's lexer takes ----------===//
#pragma once

#include "llvm/Support/VirtualFileSystem.h"

namespace weft {

/// A view of `files` in which `kernel << <grid, block >> >` reads `kernel <<< grid, block >>> `,
/// and a lone `%` before a register in inline PTX reads as a backquote.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
correctNvccSpelling(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files);

} // namespace weft
