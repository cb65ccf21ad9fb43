//===- Check.h - Instrument Triton IR to find what only a GPU would show --===//
//
// A CPU runs a program's ops in order and takes no notice of hints, so Triton IR that is wrong for
// a GPU can give right answers there. The checks are added as Triton IR, and compiled like the
// rest.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <cstdint>
#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

namespace weft::tt {
class FuncOp;
} // namespace weft::tt

namespace weft::cpu {

/// Adds every check to `function`, and the table that describes them to `module`.
void instrument(tt::FuncOp function, uint32_t warps, llvm::Module &module);

/// The object code that an instrumented kernel must be linked with.
std::string_view checkerObject();

} // namespace weft::cpu
