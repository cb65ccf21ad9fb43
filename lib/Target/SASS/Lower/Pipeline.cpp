//===- Pipeline.cpp - The passes between prepared LLVM IR and instruction selection -===//
//
// Preparation leaves loops as the source wrote them and accesses scalar. This adds what a GPU's own
// compiler would do, mostly with LLVM's passes.
//
//===----------------------------------------------------------------------===//

#include "Lower/Expansion.h"
#include "Lower/Lower.h"

#include "weft/Prepare/ExpandWarpProducts.h"
#include "weft/Prepare/Reduce.h"

#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/CorrelatedValuePropagation.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InferAddressSpaces.h"
#include "llvm/Transforms/Scalar/InferAlignment.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SeparateConstOffsetFromGEP.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Scalar/SpeculativeExecution.h"
#include "llvm/Transforms/Scalar/StraightLineStrengthReduce.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/FixIrreducible.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"
#include "llvm/Transforms/Vectorize/LoadStoreVectorizer.h"

using namespace llvm;

namespace weft::sass {
namespace {

class PassRunner {
public:
  PassRunner(Function &kernel, const Regions &regions) : kernel(kernel) {
    functionAnalyses.registerPass(describeTarget);
    functionAnalyses.registerPass([&] { return RegionAnalysis(regions); });
    functionAnalyses.registerPass([] {
      AAManager aliasing;
      aliasing.registerFunctionAnalysis<RegionAnalysis>();
      aliasing.registerFunctionAnalysis<BasicAA>();
      return aliasing;
    });
    PassBuilder builder;
    builder.registerModuleAnalyses(moduleAnalyses);
    builder.registerCGSCCAnalyses(callGraphAnalyses);
    builder.registerFunctionAnalyses(functionAnalyses);
    builder.registerLoopAnalyses(loopAnalyses);
    builder.crossRegisterProxies(loopAnalyses, functionAnalyses, callGraphAnalyses, moduleAnalyses);
  }

  /// The rewrites between two calls do not report what they change, so nothing stays cached.
  void operator()(auto... passes) {
    FunctionPassManager manager;
    (manager.addPass(std::move(passes)), ...);
    manager.run(kernel, functionAnalyses);
    functionAnalyses.clear();
  }

private:
  Function &kernel;
  LoopAnalysisManager loopAnalyses;
  FunctionAnalysisManager functionAnalyses;
  CGSCCAnalysisManager callGraphAnalyses;
  ModuleAnalysisManager moduleAnalyses;
};

auto hoistInvariants() {
  return createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true);
}

/// Threading jumps would change which threads reach a warp operation together.
SimplifyCFGPass tidyBranches() {
  return SimplifyCFGPass(SimplifyCFGOptions().setSimplifyCondBranch(false));
}

LoopUnrollOptions unrolling(bool partially) {
  return LoopUnrollOptions()
      .setPeeling(false)
      .setUpperBound(false)
      .setPartial(partially)
      .setRuntime(partially);
}

/// In a prepared kernel these saturate, which LLVM's passes do not assume of the plain
/// instructions.
Value *protectConversion(IRBuilder<> &builder, llvm::Instruction &instruction) {
  if (!isa<FPToSIInst, FPToUIInst>(instruction))
    return nullptr;
  return builder.CreateIntrinsic(instruction.getType(),
                                 isa<FPToSIInst>(instruction) ? Intrinsic::fptosi_sat
                                                              : Intrinsic::fptoui_sat,
                                 {instruction.getOperand(0)});
}

/// Alignment lets accesses be merged, and a count that is a multiple needs no loop for the rest.
void stateAssumptions(Function &kernel, const Assumptions &assumptions) {
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (auto [argument, slot] : zip(kernel.args(), assumptions.slots)) {
    if (argument.getType()->isPointerTy()) {
      argument.addAttr(Attribute::getWithAlignment(kernel.getContext(), Align(slot.divisibility)));
    } else if (argument.getType()->isIntegerTy()) {
      unsigned bits = argument.getType()->getIntegerBitWidth();
      if (slot.small && bits >= 32)
        argument.addAttr(
            Attribute::get(kernel.getContext(), Attribute::Range,
                           ConstantRange(APInt(bits, 0), APInt(bits, smallLimit + 1))));
      if (slot.divisibility > 1 && isUIntN(bits, slot.divisibility))
        builder.CreateAssumption(
            builder.CreateIsNull(builder.CreateAnd(&argument, slot.divisibility - 1)));
    }
  }
}

/// sm_75 multiplies only halves, whose number as a type is 0.
bool hasTensorCoresFor(const Module &module, const InstructionSet &set) {
  const Function *product = module.getFunction("__weft_mma");
  if (!product || set.has("HMMA.16816.F32"))
    return true;
  return set.has("HMMA.1688.F32") && all_of(product->users(), [](const User *call) {
           const auto *type = dyn_cast<ConstantInt>(call->getOperand(0));
           return type && type->isZero();
         });
}

void optimizeLoops(PassRunner &run) {
  run(InstCombinePass(), createFunctionToLoopPassAdaptor(LoopRotatePass()),
      LoopUnrollPass(unrolling(/*partially=*/false)), tidyBranches(),
      SROAPass(SROAOptions::PreserveCFG), InferAddressSpacesPass(),
      CorrelatedValuePropagationPass(), EarlyCSEPass(/*UseMemorySSA=*/true), InstCombinePass());
}

void optimizeExpanded(PassRunner &run) {
  run(EarlyCSEPass(), InstCombinePass(), hoistInvariants(), tidyBranches(),
      LoopUnrollPass(unrolling(/*partially=*/true)), tidyBranches(), InstCombinePass());
  // These undo some of instcombine's canonical forms, so that addresses share their arithmetic.
  run(InferAlignmentPass(), SeparateConstOffsetFromGEPPass(), SpeculativeExecutionPass(),
      EarlyCSEPass(), StraightLineStrengthReducePass(), EarlyCSEPass(/*UseMemorySSA=*/true),
      hoistInvariants(), tidyBranches());
}

void expandArithmetic(Function &kernel, const InstructionSet &set) {
  expandIntegerDivisions(kernel);
  expandDivisionsAndRoots(kernel);
  expandIntegerOperations(kernel);
  expandFloatOperations(kernel, set);
}

} // namespace

Error lowerKernel(Function &kernel, const InstructionSet &set, const Regions &regions,
                  const Assumptions &assumptions, bool optimize) {
  Module &module = *kernel.getParent();
  if (!hasTensorCoresFor(module, set))
    expandWarpProducts(kernel, /*keepsFloats=*/false);
  module.setDataLayout(module.getDataLayoutStr() + "-p3:32:32-p5:32:32");
  PassRunner run(kernel, regions);
  expandEach(kernel, protectConversion);
  placeVariables(kernel);
  stateAssumptions(kernel, assumptions);
  run(InferAddressSpacesPass());
  // Full unrolling comes before the expansions, since it makes divisors constant.
  if (optimize)
    optimizeLoops(run);
  fuseMultiplyAdds(kernel);
  if (Error error = expandMathCalls(kernel))
    return error;
  if (optimize) {
    expandIntegerDivisions(kernel);
    expandDivisionsAndRoots(kernel);
    optimizeExpanded(run);
  }

  // Instcombine must not run from here on: it would narrow operations back to what is missing.
  reduceToScalars(kernel);
  expandArithmetic(kernel, set);
  expandGenericAccesses(kernel, regions);
  expandMissingAtomics(kernel);
  run(LowerSwitchPass(), FixIrreduciblePass(), LoadStoreVectorizerPass(), ADCEPass(),
      LoopSimplifyPass());
  removeUnreachableBlocks(kernel);
  for (BasicBlock &block : kernel)
    if (block.getSinglePredecessor())
      FoldSingleEntryPHINodes(&block);
  SplitAllCriticalEdges(kernel);
  return Error::success();
}

} // namespace weft::sass
