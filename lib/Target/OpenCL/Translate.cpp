//===- Translate.cpp - The order of the steps to OpenCL C -----------------===//

#include "weft/Target/OpenCL/Translate.h"

#include "Passes.h"
#include "Print/Print.h"

#include "weft/Analysis/Tuning.h"
#include "weft/Transforms/Passes.h"

namespace weft::opencl {
namespace {

LogicalResult checkDevice(Kernel kernel) {
  OpenClTarget device = getDevice(kernel);
  auto isDouble = [](Type type) { return type.isF64(); };
  for (Operation *op : collect<Operation *>(kernel)) {
    if (!device.hasDouble && !isa<arith::ConstantOp, ub::PoisonOp>(op) &&
        (llvm::any_of(op->getOperandTypes(), isDouble) ||
         llvm::any_of(op->getResultTypes(), isDouble)))
      return emitError(op->getLoc(),
                       "this needs 'double', but the OpenCL device lacks cl_khr_fp64");
    if (!device.ptx && isa<ClockOp>(op))
      return emitError(op->getLoc(), "this reads a clock, which OpenCL C does not have");
    if (!device.hasAtomics64 && isa<AtomicOp, CompareSwapOp>(op) &&
        cast<Access>(op).getElementBytes() == 8)
      return emitError(op->getLoc(), "this needs a 64-bit atomic, but the OpenCL device lacks "
                                     "cl_khr_int64_base_atomics");
  }
  if (uint64_t bytes = kernel.get(Property::SharedBytes); bytes > device.localBytes)
    return emitError(kernel.getLoc())
           << "kernel uses " << bytes << " bytes of shared memory, but the OpenCL device's "
           << "CL_DEVICE_LOCAL_MEM_SIZE is " << device.localBytes;
  Dim3 block = kernel.getBlock().value_or(Dim3{1, 1, 1});
  if (uint32_t threads = block[0] * block[1] * block[2]; threads > device.maxWorkGroup)
    return emitError(kernel.getLoc())
           << "a block has " << threads << " threads, but the OpenCL device's "
           << "CL_DEVICE_MAX_WORK_GROUP_SIZE is " << device.maxWorkGroup;
  return success();
}

} // namespace

FailureOr<Translation> translate(Kernel kernel, const Assumptions &assumptions,
                                 const SourceNames &names) {
  if (failed(checkDevice(kernel)))
    return failure();
  // Before unrolling, which would give work-items with different trip counts different barriers.
  runPasses(kernel, {converge});
  std::string summary = optimize(kernel);
  kernel.explain(kernel.getLoc(), "this kernel runs as " + summary);
  // A tagged pointer hides that private memory differs between work-items, so tags come late.
  runPasses(kernel, {tagPointers});
  Tuning tuning = describeTuning(kernel);
  FailureOr<Translation> translation = print(kernel, assumptions, names);
  if (succeeded(translation)) {
    translation->manifest.summary = std::move(summary);
    translation->manifest.tuning = std::move(tuning);
  }
  return translation;
}

} // namespace weft::opencl
