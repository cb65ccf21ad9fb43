//===- Estimate.cpp - Price a launch's work on a processor ----------------===//
//
// The prices are round numbers that fit the sweeps of docs/triton-cpu.md on an AVX-512 core and on
// LLVM's model of the SpacemiT X60. That model has no caches, so their prices for RVV are guesses.
//
//===----------------------------------------------------------------------===//

#include "../CpuOps.h"
#include "../LowerTritonOps.h"
#include "../Optimize.h"
#include "../Supported.h"
#include "Work.h"

#include "mlir/IR/OwningOpRef.h"

using namespace mlir;

namespace weft::cpu {
namespace {

struct Price {
  Work work;
  double Estimate::*account;
  /// Cycles on a wide core that runs out of order, and on a RISC-V core with a vector unit.
  double wide, rvv;
};

// clang-format off
constexpr Price prices[] = {
    {Work::Arithmetic, &Estimate::arithmetic, 0.5,  2},
    {Work::Product,    &Estimate::arithmetic, 0.7,  1.5},
    {Work::Wait,       &Estimate::overhead,   0,    6},
    {Work::Access,     &Estimate::arithmetic, 0.7,  1},
    {Work::Lane,       &Estimate::arithmetic, 0.3,  4},
    {Work::Pattern,    &Estimate::overhead,   0.5,  0.5},
    {Work::Scalar,     &Estimate::overhead,   0.15, 0.25},
    {Work::Address,    &Estimate::overhead,   0.25, 1},
    {Work::Program,    &Estimate::overhead,   3,    40},
    {Work::Strip,      &Estimate::overhead,   1,    1},
    {Work::Loop,       &Estimate::overhead,   6,    20},
    {Work::Mask,       &Estimate::overhead,   2,    12},
    {Work::Masked,     &Estimate::overhead,   1,    2},
    {Work::Shuffle,    &Estimate::overhead,   0.7,  4},
    {Work::Fold,       &Estimate::overhead,   8,    16},
    {Work::Move,       &Estimate::spills,     0.5,  2},
    {Work::Spill,      &Estimate::spills,     0.7,  4},
    {Work::NearLine,   &Estimate::caches,     0.7,  0.5},
    {Work::FarLine,    &Estimate::caches,     3,    4},
    {Work::DataLine,   &Estimate::caches,     2,    2},
    {Work::RowJump,    &Estimate::caches,     1,    0.5},
};
// clang-format on

} // namespace

FailureOr<Estimate> estimateLaunch(const SizedLaunch &launch, const Processor &processor,
                                   unsigned threads) {
  tt::FuncOp original = launch.function;
  original.getContext()->loadDialect<CpuDialect>();
  if (failed(verifySupported(original)))
    return failure();
  OwningOpRef<ModuleOp> module = ModuleOp::create(original.getLoc());
  tt::FuncOp copy = original.clone();
  module->push_back(copy);
  lowerTritonOps(copy);
  optimizeKernel(copy, processor);
  Census census = countWork({copy, launch.grid, launch.arguments}, processor);

  Estimate estimate;
  estimate.stripLanes = census.stripLanes;
  estimate.liveRegisters = census.liveRegisters;
  estimate.workspaceBytes = census.workspaceBytes;
  for (const Price &price : prices)
    estimate.*price.account +=
        census.counts[price.work] * (processor.hasRvv ? price.rvv : price.wide) / threads;

  // Threads finish up to a program apart, even when the programs divide evenly among them.
  constexpr double unevenness = 0.25;
  double programs = 1;
  for (int64_t size : launch.grid)
    programs *= static_cast<double>(std::max<int64_t>(size, 1));
  double rounds = threads == 1 ? programs : std::ceil(programs / threads) + unevenness;
  estimate.idle = estimate.total() * (rounds * threads / programs - 1);
  return estimate;
}

} // namespace weft::cpu
