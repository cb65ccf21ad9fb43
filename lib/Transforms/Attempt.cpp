//===- Attempt.cpp - Try a rewrite on a copy of a kernel ------------------===//

#include "Attempt.h"

using namespace mlir;

namespace weft::simt {

bool attempt(Kernel kernel, function_ref<bool(Kernel)> rewrite) {
  OwningOpRef<func::FuncOp> copy = kernel.getFunction().clone();
  std::vector<Diagnostic> remarks;
  {
    ScopedDiagnosticHandler withhold(
        kernel.getContext(), [&](Diagnostic &remark) { remarks.push_back(std::move(remark)); });
    if (!rewrite(Kernel(*copy)))
      return false;
  }
  kernel.getFunction().getBody().takeBody(copy->getBody());
  kernel.getFunction()->setDiscardableAttrs(copy.get()->getDiscardableAttrDictionary());
  for (Diagnostic &remark : remarks)
    kernel.getContext()->getDiagEngine().emit(std::move(remark));
  return true;
}

void inspect(Kernel kernel, function_ref<void(Kernel)> look) {
  attempt(kernel, [&](Kernel copy) {
    look(copy);
    return false;
  });
}

} // namespace weft::simt
