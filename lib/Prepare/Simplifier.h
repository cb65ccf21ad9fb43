//===- Simplifier.h - Run LLVM's passes on device code --------------------===//
#pragma once

#include "weft/Prepare/PassRunner.h"

namespace weft::prepare {

class Simplifier : public PassRunner {
public:
  Simplifier();

  /// Promotes locals to values and removes redundancy, but keeps the types in address arithmetic.
  void tidy(llvm::Function &function);
  /// `tidy`, with instcombine and the forwarding of loads across unrelated stores.
  void optimize(llvm::Function &function);

private:
  void simplifyControlFlow(llvm::Function &function);
};

} // namespace weft::prepare
