//===- NvccSpelling.h - Accept text that only nvcc's lexer takes ----------===//
#pragma once

#include "llvm/Support/VirtualFileSystem.h"

namespace weft {

/// A view of `files` in which, for one, `kernel << <grid, block >> >` is a launch. A lone `%`
/// before a register in inline PTX becomes a backquote.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
correctNvccSpelling(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files);

} // namespace weft
