//===- ImportTriton.cpp - Read anybody's Triton IR ------------------------===//
//
// Nothing here folds or reorders ops that a back end takes as they are, so the checking mode sees
// Weft's own output as Triton would.
//
//===----------------------------------------------------------------------===//

#include "weft/Conversion/ImportTriton.h"

#include "Steps.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

namespace weft::tt {

OwningOpRef<ModuleOp> importTriton(StringRef text, StringRef path, MLIRContext &context) {
  context.loadDialect<AssumeDialect, GpuIrDialect, cf::ControlFlowDialect>();
  text.consume_front("\xEF\xBB\xBF");
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, &context, path);
  // A rewrite of ops with the wrong types gives ops with the wrong types, at the same location.
  if (!module || failed(flattenControlFlow(*module)) || failed(expandFrontEndOps(*module)) ||
      failed(verify(*module)))
    return nullptr;
  // This comes first, so that it leaves `__nv_fmul_rn` alone.
  fuseProducts(*module);
  expandLibraryCalls(*module);
  if (failed(expandFloatConversions(*module)) || failed(verify(*module)))
    return nullptr;
  carryOffsets(*module);
  return module;
}

} // namespace weft::tt
