//===- Link.h - From object code to a shared object -----------------------===//
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

#include <string>

namespace weft::cpu {

/// Links the bytes of `objects` in this process. Their undefined symbols are the C library's.
llvm::Expected<std::string> linkSharedObject(llvm::ArrayRef<llvm::StringRef> objects,
                                             const llvm::Triple &triple);

/// Makes one relocatable object of several.
llvm::Expected<std::string> mergeObjects(llvm::ArrayRef<llvm::StringRef> objects);

} // namespace weft::cpu
