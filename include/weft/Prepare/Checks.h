//===- Checks.h - Preparing kernels for --sanitize ------------------------===//
#pragma once

#include "weft/Format/SanitizedKernel.h"
#include "weft/Prepare/Prepare.h"

namespace weft {

/// The choice travels in the bitcode. `finishModule` then keeps every access of the source.
void setSanitized(llvm::Module &module);
bool isSanitized(const llvm::Module &module);

/// `void (ptr address, i64 bytes, i32 kind, i32 isStrong, i32 isCopy, i32 alignment)`, which comes
/// before an access. The last four are constants, and fields of `SanitizedSite`.
constexpr llvm::StringLiteral accessCheck = "__weft_check_access";
/// `void ()`, which comes before a `return` statement of the kernel, or another early exit.
constexpr llvm::StringLiteral returnCheck = "__weft_check_return";

/// As `prepareKernel` with no assumptions, but with those calls, and with nothing done for the sake
/// of lockstep: control flow may be any, and the `_among` builtins stay.
llvm::Expected<PreparedKernel> prepareCheckedKernel(const llvm::Module &module,
                                                    const KernelSignature &signature);

} // namespace weft
