//===- Pipeline.cpp - The passes between prepared LLVM IR and instruction selection -===//
//
// Preparation leaves loops as the source wrote them and accesses scalar. This adds what a GPU's own
// compiler would do, mostly with LLVM's passes.
//
//===----------------------------------------------------------------------===//

#include "Lower/Expansion.h"
#include "Lower/Lower.h"

#include "weft/Prepare/ExpandWarpProducts.h"
#include "weft/Prepare/PassRunner.h"
#include "weft/Prepare/Reduce.h"

#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/CorrelatedValuePropagation.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InferAddressSpaces.h"
#include "llvm/Transforms/Scalar/InferAlignment.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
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

void registerAnalyses(FunctionAnalysisManager &analyses, const Regions &regions,
                      Unrolling unrolling) {
  analyses.registerPass([&] { return describeTarget(unrolling); });
  analyses.registerPass([&] { return RegionAnalysis(regions); });
  analyses.registerPass([] {
    AAManager aliasing;
    aliasing.registerFunctionAnalysis<RegionAnalysis>();
    aliasing.registerFunctionAnalysis<BasicAA>();
    return aliasing;
  });
}

auto hoistInvariants() {
  return createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true);
}

/// Threading jumps would change which threads reach a warp operation together.
SimplifyCFGPass tidyBranches() {
  return SimplifyCFGPass(SimplifyCFGOptions().setSimplifyCondBranch(false));
}

LoopUnrollOptions unrollOptions(bool partially) {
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

void optimizeLoops(Function &function, PassRunner &passes) {
  passes.run(function, InstCombinePass(), createFunctionToLoopPassAdaptor(LoopRotatePass()),
             LoopUnrollPass(unrollOptions(/*partially=*/false)), tidyBranches(),
             SROAPass(SROAOptions::PreserveCFG), InferAddressSpacesPass(),
             CorrelatedValuePropagationPass(), EarlyCSEPass(/*UseMemorySSA=*/true),
             InstCombinePass());
}

void optimizeExpanded(Function &function, PassRunner &passes) {
  passes.run(function, EarlyCSEPass(), InstCombinePass(), hoistInvariants(), tidyBranches(),
             LoopUnrollPass(unrollOptions(/*partially=*/true)), tidyBranches(), InstCombinePass());
  // These undo some of instcombine's canonical forms, so that addresses share their arithmetic.
  passes.run(function, InferAlignmentPass(), SeparateConstOffsetFromGEPPass(),
             SpeculativeExecutionPass());
  hoistIndicesFromArms(function);
  // This pass takes time that grows with the square of the blocks, and saves a few additions.
  constexpr size_t maxReducedBlocks = 1000;
  if (function.size() <= maxReducedBlocks)
    passes.run(function, EarlyCSEPass(), StraightLineStrengthReducePass());
  passes.run(function, EarlyCSEPass(/*UseMemorySSA=*/true), hoistInvariants(), tidyBranches());
}

void expandArithmetic(Function &kernel) {
  expandIntegerDivisions(kernel);
  expandDivisionsAndRoots(kernel);
  expandIntegerOperations(kernel);
}

/// Leaves the types and the intrinsics of a prepared kernel, less those that the machine lacks.
Error optimizeAndExpand(Function &function, PassRunner &passes, bool optimize) {
  passes.run(function, InferAddressSpacesPass());
  // Full unrolling comes before the expansions, since it makes divisors constant.
  if (optimize)
    optimizeLoops(function, passes);
  fuseMultiplyAdds(function);
  if (Error error = expandMathCalls(function))
    return error;
  if (optimize) {
    expandIntegerDivisions(function);
    expandDivisionsAndRoots(function);
    optimizeExpanded(function, passes);
  }

  // Instcombine must not run from here on: it would narrow operations back to what is missing.
  reduceToScalars(function);
  expandArithmetic(function);
  return Error::success();
}

void finishAccessesAndBlocks(Function &function, PassRunner &passes, const InstructionSet &set) {
  expandMissingAtomics(function);
  gatherAccesses(function, passes.freshAnalyses().getResult<AAManager>(function));
  passes.run(function, LoadStoreVectorizerPass());
  pairHalves(function, set);
  expandFloatOperations(function, set);
  passes.run(function, LowerSwitchPass(), FixIrreduciblePass(), ADCEPass(), LoopSimplifyPass());
  removeUnreachableBlocks(function);
  for (BasicBlock &block : function)
    if (block.getSinglePredecessor())
      FoldSingleEntryPHINodes(&block);
  SplitAllCriticalEdges(function);
}

} // namespace

Error lowerFunctions(SmallVectorImpl<Function *> &functions, const InstructionSet &set,
                     const Regions &regions, const Assumptions &assumptions, bool optimize,
                     Unrolling unrolling) {
  Function &kernel = *functions.back();
  Module &module = *kernel.getParent();
  if (!hasTensorCoresFor(module, set))
    expandWarpProducts(kernel, /*keepsFloats=*/false);
  module.setDataLayout(module.getDataLayoutStr() + "-p3:32:32-p5:32:32");
  PassRunner passes(
      [&](FunctionAnalysisManager &each) { registerAnalyses(each, regions, unrolling); });
  for (Function *function : functions) {
    expandEach(*function, protectConversion);
    placeVariables(*function);
    if (function == &kernel)
      stateAssumptions(kernel, assumptions);
    else
      stateParameterSpaces(*function, regions);
    if (Error error = optimizeAndExpand(*function, passes, optimize))
      return error;
  }
  // Only now is it known which spaces have pointers that could not be traced.
  for (Function *function : functions)
    expandGenericAccesses(*function, regions);
  if (optimize)
    aggregateAtomics(kernel, passes.freshAnalyses());
  SmallVector<Function *> routines = expandExchanges(kernel);
  functions.insert(functions.begin(), routines.begin(), routines.end());
  for (Function *function : functions)
    finishAccessesAndBlocks(*function, passes, set);
  return Error::success();
}

} // namespace weft::sass
