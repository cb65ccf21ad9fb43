//===- Lowering.cpp - From a prepared kernel to Triton IR -----------------===//

#include "weft/Driver/Lowering.h"
#include "weft/Analysis/Waiting.h"

#include "weft/Analysis/Tuning.h"
#include "weft/Conversion/ImportLLVM.h"
#include "weft/Conversion/SimtToTriton.h"
#include "weft/Dialect/Simt/SimtDialect.h"
#include "weft/Dialect/Triton/TritonDialect.h"
#include "weft/Target/Portable/Profile.h"
#include "weft/Transforms/Passes.h"
#include "weft/Transforms/Portable.h"

using namespace mlir;

namespace weft {

using Property = simt::Kernel::Property;

static std::string summarize(simt::Kernel kernel, const Manifest &manifest) {
  simt::TileShape tile = kernel.getTile();
  std::string text =
      llvm::formatv("tile {0}x{1}x{2}", tile[simt::AxisX], tile[simt::AxisY], tile[simt::AxisZ]);
  if (!kernel.isForCpu())
    text += llvm::formatv(" on {0} warp{1}", manifest.warps, manifest.warps == 1 ? "" : "s");
  if (kernel.hasSpreadLoops())
    text += llvm::formatv(", loops {0} trips at a time", tile[simt::AxisDepth]);
  else if (simt::contains<simt::DotOp>(kernel))
    text += llvm::formatv(", matrix product {0} deep", tile[simt::AxisDepth]);
  if (manifest.shared == Manifest::SharedMemory::Native)
    text += ", native shared memory";
  if (manifest.scratchBytes)
    text += llvm::formatv(", {0} bytes of scratch", manifest.scratchBytes);
  return text;
}

void registerDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, func::FuncDialect, math::MathDialect, scf::SCFDialect,
                  ub::UBDialect, simt::SimtDialect, tt::TritonDialect>();
}

OwningOpRef<ModuleOp> buildSimt(const PreparedKernel &kernel, MLIRContext &context,
                                const LoweringOptions &options) {
  context.loadAllAvailableDialects();
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&context));
  std::optional<simt::Kernel> imported = simt::importKernel(kernel, options.assumptions, *module);
  if (!imported)
    return nullptr;
  imported->setTarget(options.target);
  if (options.profile != Profile::Full)
    imported->getFunction()->setAttr(simt::portableAttr, UnitAttr::get(&context));
  imported->set(Property::Plain, !options.optimize);
  imported->set(Property::StrictSums, options.fpOrder == FpOrder::Strict);
  imported->set(Property::FastSums, options.fpOrder == FpOrder::Fast);
  imported->set(Property::Explain, options.explain);
  imported->set(Property::Candidate, options.candidate);
  simt::runCanonicalPipeline(*imported);
  return module;
}

FailureOr<LoweredKernel> lowerToTriton(OwningOpRef<ModuleOp> simt, const LoweringOptions &options) {
  simt::Kernel kernel(*simt->getOps<func::FuncOp>().begin());
  simt::runLoweringPipeline(kernel);
  OwningOpRef<ModuleOp> ttir = ModuleOp::create(kernel.getLoc());
  std::optional<Manifest> manifest = simt::convertToTriton(kernel, *ttir);
  if (!manifest)
    return failure();
  if (options.profile != Profile::Full) {
    bool hasBarriers = options.profile == Profile::PortableWithBarriers;
    portable::legalize(*ttir, *manifest, hasBarriers);
    if (failed(portable::check(*ttir, hasBarriers)))
      return failure();
    manifest->target = hasBarriers ? "portable:cuda" : "portable";
  }
  manifest->assumptions = options.assumptions;
  manifest->tuning = simt::describeTuning(kernel);
  manifest->waitsForBlocks = simt::mayWaitForBlocks(kernel);
  manifest->summary = summarize(kernel, *manifest);
  kernel.explain(kernel.getLoc(), "this kernel runs as a " + manifest->summary);
  return LoweredKernel{std::move(ttir), std::move(*manifest)};
}

} // namespace weft
