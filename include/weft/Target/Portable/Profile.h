//===- Profile.h - Triton IR that NPU and linalg back ends accept ---------===//
//
// The profile is what triton-shared, triton-linalg and triton-ascend have in common.
// docs/triton.md lists its rules.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Format/Manifest.h"

#include "mlir/IR/BuiltinOps.h"

namespace weft::portable {

/// Rewrites what the conversion of a portable `simt` kernel leaves outside the profile, as far as
/// that can be done. Barriers stay only for a GPU, where a program is many hardware threads.
void legalize(mlir::ModuleOp module, Manifest &manifest, bool keepsBarriers);

/// Reports an error at each op of any Triton IR that is outside the profile.
mlir::LogicalResult check(mlir::ModuleOp module, bool allowsBarriers);

} // namespace weft::portable
