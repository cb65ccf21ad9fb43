//===- Kernel.cpp - One kernel on one device, and its variants ------------===//
//
// A warm launch builds a key, finds its variant and fills in arguments. It allocates nothing and
// takes only locks that launches share.
//
//===----------------------------------------------------------------------===//
#include "Core/Kernel.h"

#include "Compile/Compiler.h"
#include "Cpu/Precompiled.h"
#include "Tune/Tuner.h"

#include <algorithm>

namespace weft::runtime {

Kernel &Kernel::find(Context &context, const void *stub) {
  Registry::Entry *entry = registry().find(stub);
  require(entry != nullptr, cudaErrorInvalidDeviceFunction);
  std::atomic<Kernel *> &slot = entry->kernels[context.ordinal];
  Kernel *kernel = slot.load();
  if (kernel)
    return *kernel;
  const KernelSignature *signature = entry->module.findKernel(entry->name);
  if (!signature)
    fail(cudaErrorInvalidDeviceFunction,
         "kernel '" + demangle(entry->name) + "' has no device code");
  auto created = std::make_unique<Kernel>(context, entry->module, *signature);
  return slot.compare_exchange_strong(kernel, created.get()) ? *created.release() : *kernel;
}

Kernel::Kernel(Context &context, Module &module, const KernelSignature &signature)
    : context(context), module(module), signature(signature),
      maxDynamicSharedBytes(context.limits.sharedBytes -
                            std::min(context.limits.sharedBytes, signature.staticSharedBytes)),
      segment(context.segment(module)), specialiser(signature, allocations()),
      synchronizesGrids(module.findSymbol("__weft_grid_barrier")) {}

void Kernel::validate(const Launch &launch) const {
  const LaunchLimits &limits = context.limits;
  for (unsigned axis = 0; axis < 3; ++axis) {
    uint32_t blocks = axes(launch.grid)[axis], threads = axes(launch.block)[axis];
    require(blocks >= 1 && blocks <= limits.grid[axis] && threads >= 1,
            cudaErrorInvalidConfiguration);
    if (threads > limits.block[axis])
      refuseBlock(launch, cudaErrorInvalidConfiguration);
  }
  if (launch.blockThreads() > limits.blockThreads)
    refuseBlock(launch, cudaErrorInvalidConfiguration);
  require(launch.blockThreads() <= signature.maxThreadsPerBlock);
  if (launch.sharedBytes &&
      launch.sharedBytes + signature.staticSharedBytes > limits.sharedBytesOptIn)
    refuseBlock(launch, cudaErrorInvalidValue);
  require(launch.sharedBytes <= maxDynamicSharedBytes.load());
  require(launch.parameters || signature.parameterSizesBytes.empty());
  // A GPU then checks the variant's real occupancy.
  if (launch.cooperative)
    require(uint64_t{launch.grid.x} * launch.grid.y * launch.grid.z <=
                uint64_t{limits.multiprocessors} * limits.multiprocessorBlocks,
            cudaErrorCooperativeLaunchTooLarge);
}

void Kernel::refuseBlock(const Launch &launch, cudaError_t error) const {
  std::string limits = context.device.describeBlockLimits();
  require(!limits.empty(), error);
  fail(error, "cannot launch kernel '" + demangle(signature.name) + "' with a block of " +
                  describeAxes(axes(launch.block)) + " threads and " +
                  std::to_string(launch.sharedBytes + signature.staticSharedBytes) +
                  " bytes of shared memory\n  " + limits);
}

unsigned Kernel::residentBlocks(uint64_t blockThreads, size_t sharedBytes) const {
  if (blockThreads > signature.maxThreadsPerBlock || sharedBytes > maxDynamicSharedBytes.load())
    return 0;
  const LaunchLimits &limits = context.limits;
  uint64_t blockBytes = sharedBytes + signature.staticSharedBytes + limits.reservedSharedBytes;
  // Programs fill a cooperative grid by this answer before there is a variant to ask, and Triton's
  // use of registers is not CUDA's. Only one block is sure to fit.
  uint64_t mostBlocks = synchronizesGrids ? 1 : limits.multiprocessorBlocks;
  return std::min({mostBlocks, limits.multiprocessorThreads / roundUp(blockThreads, 32),
                   limits.multiprocessorSharedBytes / std::max<uint64_t>(blockBytes, 1)});
}

void Kernel::launch(const Launch &launch) {
  LaunchKey key = specialiser.keyFor(launch);
  Program *program = launch.fromDevice ? nullptr : variant(key, maxSpecialisedVariants, launch);
  if (!program)
    program = variant(key.shapeOnly(), maxShapedVariants, launch);
  // A variant that splits blocks or swaps axes may need a larger grid than the device has.
  if (!program || !program->plan.fits(launch.grid, context.limits.grid)) {
    program = variant(LaunchKey(), variants.size(), launch);
    if (!program->plan.fits(launch.grid, context.limits.grid))
      fail(cudaErrorInvalidConfiguration,
           "kernel '" + demangle(signature.name) + "' needs more programs than a grid can hold");
  }

  if (!launch.cooperative)
    return start(*program, launch);
  std::unique_lock<std::mutex> exclusive = context.beginCooperativeLaunch(launch.stream);
  markCooperative(true, launch.stream);
  try {
    start(*program, launch);
  } catch (...) {
    // A later plain launch must not take its grid for a cooperative one.
    markCooperative(false, launch.stream);
    throw;
  }
  markCooperative(false, launch.stream);
}

void Kernel::start(Program &program, const Launch &launch) {
  if (!segment.canReport() || !program.plan.uses(Argument::Kind::Globals))
    return program.launch(launch, segment.start());
  context.reports.watch(segment, [&] { program.launch(launch, segment.start()); });
}

void Kernel::markCooperative(bool isCooperative, cudaStream_t stream) {
  // It is the low byte of the state's first field.
  if (char *flag = segment.gridLaunchState())
    context.device.fill({{flag, 1}, 1, 1, isCooperative}, stream);
}

Program *Kernel::variant(const LaunchKey &key, unsigned limit, const Launch &launch) {
  for (unsigned index = 0;; ++index) {
    if (index == variantCount.load()) {
      if (index >= limit)
        return nullptr;
      std::lock_guard lock(compiling);
      if (index == variantCount.load()) {
        variants[index] = {key, compile(key, launch)};
        ++variantCount;
      }
    }
    if (variants[index].key == key)
      return variants[index].program.get();
  }
}

std::unique_ptr<Program> Kernel::compile(const LaunchKey &key, const Launch &launch) {
  std::unique_ptr<Program> program;
  context.compileFor(launch.stream, [&] {
    Assumptions assumptions = specialiser.assumptionsFor(key);
    Device &device = context.device;
    program = module.precompiled
                  ? device.load(findPrecompiled(*module.precompiled, device.compileTarget(),
                                                signature.name, assumptions))
                  : loadBestCandidate(*this, assumptions, launch);
  });
  return program;
}

} // namespace weft::runtime
