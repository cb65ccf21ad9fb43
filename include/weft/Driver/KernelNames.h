//===- KernelNames.h - The names that users know kernels by ---------------===//
#pragma once

#include "weft/Format/Signature.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace weft {

/// As in the source, with scopes, template arguments and parameters: `blas::scale<float>(float*)`.
std::string displayName(const KernelSignature &kernel);

/// The one kernel called `name`, which is mangled, or else is `displayName` less any of the scopes,
/// the template arguments and the parameters. Otherwise the error lists the candidates.
llvm::Expected<const KernelSignature *> findKernel(llvm::ArrayRef<KernelSignature> kernels,
                                                   llvm::StringRef name, llvm::StringRef file);

/// A file name for each kernel, with no extension: its plain name where no other has the same.
std::vector<std::string> fileStems(llvm::ArrayRef<KernelSignature> kernels);

} // namespace weft
