//===- PassRunner.h - Run LLVM's passes between rewrites of Weft's own ----===//
//
// There is no target machine, so results do not depend on the targets that LLVM was built with.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/Analysis/LoopAnalysisManager.h"
#include "llvm/IR/PassManager.h"

namespace weft {

class PassRunner {
public:
  /// What `registerOwn` registers takes the place of LLVM's default.
  explicit PassRunner(llvm::function_ref<void(llvm::FunctionAnalysisManager &)> registerOwn);

  template <class... Passes>
  void run(llvm::Function &function, Passes... passes) {
    llvm::FunctionPassManager manager;
    (manager.addPass(std::move(passes)), ...);
    manager.run(function, freshAnalyses());
  }

  /// Weft's own rewrites do not report what they change, so nothing is cached across them.
  llvm::FunctionAnalysisManager &freshAnalyses();

private:
  llvm::LoopAnalysisManager loopAnalyses;
  llvm::FunctionAnalysisManager functionAnalyses;
  llvm::CGSCCAnalysisManager callGraphAnalyses;
  llvm::ModuleAnalysisManager moduleAnalyses;
};

} // namespace weft
