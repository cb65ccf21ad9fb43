//===- Prepare.h - Reduce device LLVM IR to what `simt` imports -----------===//
//
// A module goes through `finishModule` once, when its program is built; the result is what host
// objects store. Each launch variant then comes from `prepareKernel`.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Format/Assumptions.h"
#include "weft/Format/ModuleImage.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace weft {

/// Metadata on a variable: its offset in the data segment, as one i64.
constexpr llvm::StringLiteral dataOffsetMetadata = "weft.data_offset";

/// Takes Clang's unoptimised device code, simplifies it, lays out its data segment and describes
/// its kernels. Errors are `SourceError`s.
llvm::Expected<ModuleImage> finishModule(llvm::Module &module);

/// One kernel, alone in its module, in this form:
///  - Argument `i` is slot `i`, with the source's name: a `ptr` (`noalias` if `__restrict__`), an
///    i8, i16, i32, i64, float or double. A slot with an assumed value has no uses.
///  - Values are scalars: i1, i8, i16, i32, i64, half, bfloat, float, double and pointers. The only
///    aggregate is the result of `cmpxchg`, used by `extractvalue` alone. There are no constant
///    expressions, and no loads or stores of i1.
///  - Accesses are scalar and aligned to their size. A wider one was split, in address order.
///  - The only calls are to `__weft_*` builtins (docs/builtins.md) and to element-wise intrinsics,
///    thread ids and the block barrier. An assumed block shape is folded in.
///  - Allocas are static and in the entry block. Variables are shared (address space 3; dynamic if
///    declared only) or carry `dataOffsetMetadata`.
///  - The terminators are `br` and one `ret`. Control flow is reducible, and loops are unrotated,
///    in simplified and LCSSA form.
struct PreparedKernel {
  std::unique_ptr<llvm::Module> module;
  llvm::Function *function = nullptr;
  KernelSignature signature;
};

/// Prepares one kernel of a finished module. Errors are `SourceError`s.
llvm::Expected<PreparedKernel> prepareKernel(const llvm::Module &module,
                                             const KernelSignature &signature,
                                             const Assumptions &assumptions);

} // namespace weft
