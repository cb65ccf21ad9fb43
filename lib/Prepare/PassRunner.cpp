//===- PassRunner.cpp - Run LLVM's passes between rewrites of Weft's own --===//

#include "weft/Prepare/PassRunner.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace weft {

PassRunner::PassRunner(function_ref<void(FunctionAnalysisManager &)> registerOwn) {
  registerOwn(functionAnalyses);
  PassBuilder builder;
  builder.registerModuleAnalyses(moduleAnalyses);
  builder.registerCGSCCAnalyses(callGraphAnalyses);
  builder.registerFunctionAnalyses(functionAnalyses);
  builder.registerLoopAnalyses(loopAnalyses);
  builder.crossRegisterProxies(loopAnalyses, functionAnalyses, callGraphAnalyses, moduleAnalyses);
}

FunctionAnalysisManager &PassRunner::freshAnalyses() {
  functionAnalyses.clear();
  return functionAnalyses;
}

} // namespace weft
