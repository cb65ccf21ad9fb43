//===- Simplifier.cpp - Run LLVM's passes on device code ------------------===//
//
// Only passes that keep the source's loops and the set of threads that reach each call.
//
//===----------------------------------------------------------------------===//

#include "Simplifier.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace weft::prepare {

// No type-based aliasing: CUDA code reads one array at several types, and nvcc lets it.
Simplifier::Simplifier()
    : PassRunner([](FunctionAnalysisManager &analyses) {
        analyses.registerPass([] {
          AAManager aliasing;
          aliasing.registerFunctionAnalysis<BasicAA>();
          return aliasing;
        });
      }) {}

void Simplifier::tidy(Function &function) {
  run(function, SROAPass(SROAOptions::ModifyCFG), EarlyCSEPass());
  simplifyControlFlow(function);
}

void Simplifier::optimize(Function &function) {
  tidy(function);
  run(function, InstCombinePass(), SROAPass(SROAOptions::ModifyCFG),
      EarlyCSEPass(/*UseMemorySSA=*/true));
  simplifyControlFlow(function);
  run(function, InstCombinePass(), ADCEPass());
}

void Simplifier::simplifyControlFlow(Function &function) {
  // LLVM's simplification of conditional branches threads jumps, which unstructures the program.
  // Of that family, only the merging of `a && b` into one branch is wanted.
  SimplifyCFGOptions options = SimplifyCFGOptions().setSimplifyCondBranch(false);
  constexpr unsigned maxSpeculatedInstructions = 4;
  for (bool merged = true; merged;) {
    run(function, SimplifyCFGPass(options));
    merged = false;
    for (BasicBlock &block : function)
      if (auto *branch = dyn_cast<BranchInst>(block.getTerminator());
          branch && block.getSinglePredecessor())
        merged |=
            foldBranchToCommonDest(branch, nullptr, nullptr, nullptr, maxSpeculatedInstructions);
  }
}

} // namespace weft::prepare
