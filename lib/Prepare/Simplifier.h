//===- Simplifier.h - Run LLVM's passes on device code --------------------===//
//
// There is no target machine, so results do not depend on the targets that LLVM was built with.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/Analysis/LoopAnalysisManager.h"
#include "llvm/IR/PassManager.h"

namespace weft::prepare {

class Simplifier {
public:
  Simplifier();

  /// Promotes locals to values and removes redundancy, but keeps the types in address arithmetic.
  void tidy(llvm::Function &function);
  /// `tidy`, with instcombine and the forwarding of loads across unrelated stores.
  void optimize(llvm::Function &function);

  template <class... Passes>
  void run(llvm::Function &function, Passes... passes) {
    llvm::FunctionPassManager manager;
    (manager.addPass(std::move(passes)), ...);
    manager.run(function, freshAnalyses());
  }

  /// Weft's own rewrites do not report what they change, so nothing is cached across them.
  llvm::FunctionAnalysisManager &freshAnalyses();

private:
  void simplifyControlFlow(llvm::Function &function);

  llvm::LoopAnalysisManager loopAnalyses;
  llvm::FunctionAnalysisManager functionAnalyses;
  llvm::CGSCCAnalysisManager callGraphAnalyses;
  llvm::ModuleAnalysisManager moduleAnalyses;
};

} // namespace weft::prepare
