//===- Pipeline.cpp - The order of the passes -----------------------------===//

#include "weft/Dialect/Simt/SimtDialect.h"
#include "weft/Transforms/Passes.h"
#include "weft/Transforms/Portable.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

namespace weft::simt {
namespace {

struct PassInfo {
  StringLiteral flag;
  PassFunction run;
  StringLiteral description;
};

constexpr auto passes = std::to_array<PassInfo>({
    {"weft-simplify", simplify, "Fold, share and hoist"},
    {"weft-fuse-multiply-add", fuseMultiplyAdd, "Form fused multiply-adds"},
    {"weft-hoist-invariant-loads", hoistInvariantLoads, "Read a loop's bound once"},
    {"weft-raise-counted-loops", raiseCountedLoops, "Turn counted while loops into for loops"},
    {"weft-promote-accumulators", promoteAccumulators, "Keep sums into memory in registers"},
    {"weft-forward-accesses", forwardAccesses, "Keep what a thread has seen in registers"},
    {"weft-expose-reductions", exposeReductions, "Give each sum one plain step a trip"},
    {"weft-recover-axes", recoverAxes, "Number threads by the axes of the data"},
    {"weft-jam-loops", jamLoops, "Run several trips of an outer loop together"},
    {"weft-find-global-ids", findGlobalIds, "Recognise a thread's position in the grid"},
    {"weft-form-reductions", formReductions, "Make trees, ladders and scans one op"},
    {"weft-remove-idle-barriers", removeIdleBarriers, "Drop barriers that order nothing"},
    {"weft-remove-staging", removeStaging, "Read staged tiles from their source"},
    {"weft-place-memory", placeMemory, "Decide where shared memory lives"},
    {"weft-tile", tile, "Make threads the lanes of a tile"},
    {"weft-explain-obstacles", explainObstacles, "Say what is still slow, and why"},
    {"weft-pair-exchanges", pairExchanges, "Let the two sides of a branch meet"},
    {"weft-make-loops-uniform", makeLoopsUniform, "Give all lanes one loop counter"},
    {"weft-predicate-branches", predicateBranches, "Turn divergence into masks"},
    {"weft-merge-threads", mergeThreads, "Give each lane several neighbouring threads"},
    {"weft-combine-atomics", combineAtomics, "Update one address once for a whole tile"},
    {"weft-carry-loads", carryLoads, "Keep a sliding window in registers"},
    {"weft-unroll-loops", unrollLoops, "Unroll innermost loops for a GPU"},
    {"weft-prefetch-loads", prefetchLoads, "Start loads before the stores above them"},
    {"weft-merge-accesses", mergeAccesses, "Make wide accesses of a thread's neighbours"},
    {"weft-pipeline-loads", pipelineLoads, "Load the next trip's data during this one"},
    {"weft-insert-barriers", insertBarriers, "Order the accesses of one lane"},
    {"weft-order-programs", orderPrograms, "Decide which program runs which tile"},
    {"weft-expand-arithmetic", expandArithmetic, "Leave only arithmetic that Triton gets right"},
    {"weft-canonical-pipeline", runCanonicalPipeline, "All the passes on one thread's program"},
    {"weft-lowering-pipeline", runLoweringPipeline, "All the passes from tiling on"},
});

class KernelPass : public PassWrapper<KernelPass, OperationPass<func::FuncOp>> {
public:
  explicit KernelPass(const PassInfo &info) : info(info) {}
  StringRef getName() const override { return info.flag; }
  StringRef getArgument() const override { return info.flag; }
  StringRef getDescription() const override { return info.description; }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, math::MathDialect, scf::SCFDialect, SimtDialect>();
  }
  void runOnOperation() override { info.run(Kernel(getOperation())); }

private:
  const PassInfo &info;
};

void optimize(Kernel kernel, std::initializer_list<PassFunction> sequence) {
  if (!kernel.get(Kernel::Property::Plain))
    runPasses(kernel, sequence);
}

} // namespace

void runPasses(Kernel kernel, std::initializer_list<PassFunction> sequence) {
  for (PassFunction pass : sequence) {
    pass(kernel);
    if (failed(verify(kernel))) {
      const auto *known = std::ranges::find(passes, pass, &PassInfo::run);
      llvm::reportFatalInternalError(
          Twine(known == passes.end() ? "a back end's pass" : known->flag) + " left invalid IR");
    }
    if (pass != simplify)
      simplify(kernel);
  }
}

void runCanonicalPipeline(Kernel kernel) {
  // Global ids come before divisions are split, and before loops, whose bounds they make simple.
  runPasses(kernel, {findGlobalIds, fuseMultiplyAdd, hoistInvariantLoads, raiseCountedLoops});
  optimize(kernel, {promoteAccumulators, forwardAccesses});
}

void runLoweringPipeline(Kernel kernel) {
  optimize(kernel, {formReductions});
  runPasses(kernel, {tile});
  if (kernel.get(Kernel::Property::Explain))
    explainObstacles(kernel);
  runPasses(kernel, {pairExchanges, predicateBranches});
  // After predication a loop's body is straight code, in which accesses can move and meet.
  if (isPortable(kernel))
    optimize(kernel, {forwardAccesses});
  else
    optimize(kernel, {mergeThreads, combineAtomics, forwardAccesses, carryLoads, unrollLoops,
                      forwardAccesses, prefetchLoads, mergeAccesses, pipelineLoads});
  // Barriers come once accesses have their final places, and signs go once no range needs them.
  runPasses(kernel, {insertBarriers});
  optimize(kernel, {orderPrograms});
  runPasses(kernel, {expandArithmetic});
}

void registerPasses() {
  for (const PassInfo &info : passes)
    mlir::registerPass([&info] { return std::make_unique<KernelPass>(info); });
}

} // namespace weft::simt
