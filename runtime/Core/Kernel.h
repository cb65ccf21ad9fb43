//===- Kernel.h - One kernel on one device, and its variants --------------===//
#pragma once

#include "Core/Context.h"
#include "Core/Specialisation.h"

namespace weft::runtime {

class Kernel {
public:
  /// Past these counts, new variants assume only the block's shape, and then nothing at all.
  static constexpr unsigned maxSpecialisedVariants = 24;
  static constexpr unsigned maxShapedVariants = 32;

  /// The kernel whose host stub is `stub`.
  static Kernel &find(Context &context, const void *stub);

  Kernel(Context &context, Module &module, const KernelSignature &signature);

  /// Fails as CUDA does on a launch that is impossible.
  void validate(const Launch &launch) const;
  /// Runs a valid launch, and first compiles a variant for it if there is none.
  void launch(const Launch &launch);

  /// How many such blocks one multiprocessor holds, by their threads and shared memory.
  unsigned residentBlocks(uint64_t blockThreads, size_t sharedBytes) const;

  Context &context;
  Module &module;
  const KernelSignature &signature;
  std::atomic<size_t> maxDynamicSharedBytes;
  std::atomic<int> preferredCarveout = cudaSharedmemCarveoutDefault;
  DataSegment &segment;

private:
  struct Variant {
    LaunchKey key;
    std::unique_ptr<Program> program;
  };

  [[noreturn]] void refuseBlock(const Launch &launch, cudaError_t error) const;
  /// The variant with this key. If there is none, adds one unless there are `limit` already.
  Program *variant(const LaunchKey &key, unsigned limit, const Launch &launch);
  std::unique_ptr<Program> compile(const LaunchKey &key, const Launch &launch);
  void start(Program &program, const Launch &launch);
  /// Tells `grid.sync()` whether the kernels that follow in `stream` may wait.
  void markCooperative(bool isCooperative, cudaStream_t stream);

  Specialiser specialiser;
  const bool synchronizesGrids;
  /// Variants are only appended, so they can be read without the lock.
  std::array<Variant, maxShapedVariants + 1> variants;
  std::atomic<unsigned> variantCount = 0;
  std::mutex compiling;
};

} // namespace weft::runtime
