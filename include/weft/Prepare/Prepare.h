//===- Prepare.h - Reduce device LLVM IR to what `simt` imports -----------===//
//
// A module goes through `finishModule` once, when its program is built; the result is what host
// objects store. Each launch variant then comes from `prepareKernel`.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Format/Assumptions.h"
#include "weft/Format/ModuleImage.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace weft {

constexpr unsigned sharedAddressSpace = 3;

/// Metadata on a variable: its offset in the data segment, as one i64.
constexpr llvm::StringLiteral dataOffsetMetadata = "weft.data_offset";
/// Metadata on an exchange that must meet its like on the other side of a branch.
constexpr llvm::StringLiteral pairedMetadata = "weft.paired";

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
///
/// For `ThreadModel::Independent`, there may also be:
///  - `callees`, in the same form. Of recursion, only a function's calls to itself are left.
///    Parameters, and a result, are pointers and scalars of 32 or 64 bits, `maxCallWords` at most;
///    a result may also be a vector of i32. A callee ends the thread with `__weft_exit_thread`.
///  - The builtins that docs/builtins.md lists for threads that run independently.
struct PreparedKernel {
  std::unique_ptr<llvm::Module> module;
  llvm::Function *function = nullptr;
  KernelSignature signature;
  /// Each comes after those that it calls.
  llvm::SmallVector<llvm::Function *, 0> callees = {};
};

constexpr unsigned maxCallWords = 16;

/// Whether it calls a function that the module defines, rather than a builtin.
inline bool isCallOfFunction(const llvm::Value &value) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(&value);
  return call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration();
}

enum class ThreadModel : uint8_t {
  /// One side of a branch runs after the other, and there are no calls.
  Lockstep,
  /// Each thread has a stack, and can wait or yield while others of its warp go on.
  Independent,
};

/// Prepares one kernel of a finished module. The replaceable functions (docs/builtins.md) whose
/// names start with one of `replaced` become builtins. Errors are `SourceError`s.
llvm::Expected<PreparedKernel> prepareKernel(const llvm::Module &module,
                                             const KernelSignature &signature,
                                             const Assumptions &assumptions,
                                             ThreadModel model = ThreadModel::Lockstep,
                                             llvm::ArrayRef<llvm::StringLiteral> replaced = {});

} // namespace weft
