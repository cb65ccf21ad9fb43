//===- TargetInfo.cpp - What LLVM's passes need to know of the GPU --------===//
//
// Weft's installed compiler leaves out LLVM's own NVPTX target, so this stands in for it.
//
//===----------------------------------------------------------------------===//

#include "Lower/Lower.h"

#include "weft/Prepare/Prepare.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfoImpl.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace weft::sass {
namespace {

/// In LLVM's units, about one for each instruction.
constexpr unsigned fullUnrollSize = 400, partialUnrollSize = 160;
constexpr unsigned maxPartialUnrollCount = 16, runtimeUnrollCount = 8;

/// This is asked once no generic pointer can be local.
bool differsByThread(const Value *value) {
  if (const auto *argument = dyn_cast<Argument>(value))
    return argument->getParent()->getCallingConv() != CallingConv::PTX_Kernel;
  if (const auto *load = dyn_cast<LoadInst>(value))
    return !load->isSimple() || load->getPointerAddressSpace() == localSpace;
  if (const auto *call = dyn_cast<CallInst>(value)) {
    StringRef name = call->getCalledFunction()->getName();
    return isCallOfFunction(*call) || name.starts_with("__weft_load_tiles") ||
           name.starts_with("llvm.nvvm.read.ptx.sreg.tid.") ||
           is_contained<StringRef>({"__weft_lane_id", "__weft_mma", "__weft_clock",
                                    "__weft_nanoseconds", "__weft_stack_is_full"},
                                   name);
  }
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(value);
}

/// Otherwise counting the iterations takes a division, and such a loop seldom has many.
bool hasConstantStep(const Loop &loop, ScalarEvolution &evolution) {
  return !SCEVExprContains(evolution.getBackedgeTakenCount(&loop), [](const SCEV *part) {
    const auto *quotient = dyn_cast<SCEVUDivExpr>(part);
    return quotient && !isa<SCEVConstant>(quotient->getRHS());
  });
}

class TargetInfo final : public TargetTransformInfoImplCRTPBase<TargetInfo> {
public:
  TargetInfo(const DataLayout &layout, Unrolling unrolling)
      : TargetTransformInfoImplCRTPBase(layout), unrolling(unrolling) {}

  bool hasBranchDivergence(const Function *) const override { return true; }
  InstructionUniformity getInstructionUniformity(const Value *value) const override {
    return differsByThread(value) ? InstructionUniformity::NeverUniform
                                  : InstructionUniformity::Default;
  }

  unsigned getFlatAddressSpace() const override { return 0; }
  bool hasVolatileVariant(llvm::Instruction *, unsigned) const override { return true; }
  bool isLegalAddressingMode(Type *, GlobalValue *, int64_t offsetBytes, bool, int64_t scale,
                             unsigned, llvm::Instruction * = nullptr, int64_t = 0) const override {
    return scale == 0 && isInt<24>(offsetBytes);
  }
  bool isLegalToVectorizeLoadChain(unsigned bytes, Align alignment, unsigned) const override {
    return isPowerOf2_32(bytes) && alignment >= bytes;
  }
  bool isLegalToVectorizeStoreChain(unsigned bytes, Align alignment, unsigned) const override {
    return isPowerOf2_32(bytes) && alignment >= bytes;
  }

  bool isLoweredToCall(const Function *callee) const override { return !callee->isDeclaration(); }
  unsigned getNumberOfRegisters(unsigned) const override { return maxRegisters; }

  /// A thread has no other way to keep several loads in flight than to unroll.
  void getUnrollingPreferences(Loop *loop, ScalarEvolution &evolution,
                               TTI::UnrollingPreferences &preferences,
                               OptimizationRemarkEmitter *) const override {
    preferences.Threshold = fullUnrollSize;
    preferences.PartialThreshold = scaled(partialUnrollSize);
    preferences.Partial = preferences.Runtime = loop->isInnermost() && unrolling != Unrolling::None;
    preferences.AllowExpensiveTripCount =
        evolution.hasLoopInvariantBackedgeTakenCount(loop) && hasConstantStep(*loop, evolution);
    preferences.MaxCount = scaled(maxPartialUnrollCount);
    preferences.DefaultUnrollRuntimeCount = scaled(runtimeUnrollCount);

    // LLVM takes any divisor of a known count, but only a multiple of four gives wide accesses.
    unsigned trips = evolution.getSmallConstantTripCount(loop), size = 0;
    for (const BasicBlock *block : loop->blocks())
      size += isRarelyEntered(*block) ? 0 : block->size();
    unsigned count = std::min({trips & -trips, preferences.MaxCount,
                               llvm::bit_floor(2 * preferences.PartialThreshold / size)});
    if (count >= 4) {
      preferences.MaxCount = count;
      preferences.PartialThreshold *= 8;
    }
  }

private:
  unsigned scaled(unsigned usual) const {
    return usual * to_underlying(unrolling) / to_underlying(Unrolling::Usual);
  }

  Unrolling unrolling;
};

} // namespace

TargetIRAnalysis describeTarget(Unrolling unrolling) {
  return {[unrolling](const Function &function) {
    return TargetTransformInfo(std::make_unique<TargetInfo>(function.getDataLayout(), unrolling));
  }};
}

SmallPtrSet<const BasicBlock *, 16> findDivergentBranches(Function &kernel) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return describeTarget(Unrolling::Usual); });
  PassBuilder().registerFunctionAnalyses(analyses);
  UniformityInfo &uniformity = analyses.getResult<UniformityInfoAnalysis>(kernel);
  SmallPtrSet<const BasicBlock *, 16> divergent;
  for (const BasicBlock &block : kernel)
    if (uniformity.hasDivergentTerminator(block))
      divergent.insert(&block);
  return divergent;
}

} // namespace weft::sass
