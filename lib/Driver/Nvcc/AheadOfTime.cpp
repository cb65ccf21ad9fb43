//===- AheadOfTime.cpp - Choose and compile a kernel's variants in advance ===//
//
// With no compiler at hand, a launch has to make do with a variant that exists. So each kernel gets
// a ladder of them, and a launch takes the first whose assumptions it meets:
//
// 1. For each block shape that the source shows, one for the usual launch: its pointers lie in
//    different allocations and its integers are not negative. Only this has every level.
// 2. For each such shape, one that assumes nothing of the arguments.
// 3. If some launch's shape is not a constant, ones for any small block.
// 4. One for any launch.
//
//===----------------------------------------------------------------------===//

#include "AheadOfTime.h"

#include "weft/Driver/KernelCompiler.h"
#include "weft/Frontend/LaunchShapes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace weft::nvcc {
namespace {

/// Each operand is a kernel's name, followed by a shape if the launch has a constant one.
constexpr StringLiteral launchesNote = "weft.launches";

/// More shapes than this for one kernel come from a search for the best, which may run slowly.
constexpr size_t mostSeenShapes = 6;
/// What a shape that is not a constant most often turns out to be.
constexpr BlockShape likeliestShape = {256, 1, 1};
/// A variant for any shape always computes as many lanes as its largest block has threads.
constexpr uint32_t smallBlockThreads[] = {64, 256};

LaunchShapes readLaunches(const Module &device) {
  LaunchShapes launches;
  if (const NamedMDNode *notes = device.getNamedMetadata(launchesNote))
    for (const MDNode *note : notes->operands()) {
      std::optional<BlockShape> shape;
      if (note->getNumOperands() > 1)
        for (auto [axis, extent] : enumerate(shape.emplace()))
          extent = mdconst::extract<ConstantInt>(note->getOperand(axis + 1))->getZExtValue();
      launches[cast<MDString>(note->getOperand(0))->getString()].insert(shape);
    }
  return launches;
}

struct Rung {
  Assumptions assumptions;
  uint32_t maxThreads;
  unsigned level = 0;
};

std::vector<SlotAssumptions> assumeUsualArguments(const KernelSignature &kernel) {
  std::vector<SlotAssumptions> slots(kernel.slots.size());
  for (auto [index, slot, assumed] : enumerate(kernel.slots, slots)) {
    if (slot.kind == Slot::Kind::Pointer)
      assumed.aliasClass = index;
    // A wider one is as often a seed or a mask as a size.
    assumed.small = slot.kind == Slot::Kind::Integer && slot.sizeBytes == sizeof(int32_t);
  }
  return slots;
}

std::vector<Rung> buildLadder(const KernelSignature &kernel, const LaunchShapes &launches,
                              const CpuTarget &target) {
  std::set<std::optional<BlockShape>> seen = launches.lookup(kernel.name);
  bool hasUnknownLaunch = seen.empty() || seen.erase(std::nullopt) || seen.size() > mostSeenShapes;
  std::set<BlockShape> shapes;
  for (const std::optional<BlockShape> &shape : seen)
    if (shape && shapes.size() < mostSeenShapes)
      shapes.insert(*shape);
  if (hasUnknownLaunch && target.blocks.empty())
    shapes.insert(likeliestShape);
  if (hasUnknownLaunch)
    shapes.insert(target.blocks.begin(), target.blocks.end());

  std::vector<Rung> ladder;
  for (const BlockShape &shape : shapes) {
    if (findBlockShapeProblem(shape, kernel.maxThreadsPerBlock))
      continue;
    Assumptions shaped = {shape, {}, /*smallGrid=*/true, mediumLaunch}, usual = shaped;
    usual.slots = assumeUsualArguments(kernel);
    for (unsigned level : reverse(seq<unsigned>(target.levels.size())))
      ladder.push_back({usual, kernel.maxThreadsPerBlock, level});
    if (any_of(usual.slots, [](const SlotAssumptions &slot) { return slot != SlotAssumptions(); }))
      ladder.push_back({shaped, kernel.maxThreadsPerBlock});
  }
  for (uint32_t threads : smallBlockThreads)
    if (hasUnknownLaunch && threads < kernel.maxThreadsPerBlock)
      ladder.push_back({{}, threads});
  ladder.push_back({{}, kernel.maxThreadsPerBlock});
  return ladder;
}

/// Two objects give a variant the same name only if its code is the same.
std::string nameVariant(StringRef imageDigest, StringRef kernel, uint32_t maxThreads,
                        const KernelOptions &options) {
  const cpu::Processor &processor = options.processor;
  std::string recipe =
      formatv("{0} {1} {2} {3} {4} {5} {6} {7} {8} {9} {10}", imageDigest, maxThreads,
              toJson(options.lowering.assumptions), options.lowering.optimize, processor.name,
              processor.features, processor.vectorBits, processor.l1Bytes, processor.l2Bytes,
              processor.stripLanes, processor.lmul);
  // Debuggers and profilers show a mangled name with such a suffix as the kernel's own.
  return (kernel + ".weft." + Twine(xxh3_64bits(recipe))).str();
}

} // namespace

Error recordLaunches(CudaSource &source, Module &device) {
  LLVMContext hostContext;
  Expected<std::unique_ptr<Module>> host = source.compileHost(hostContext);
  if (!host)
    return host.takeError();
  LaunchShapes launches = findAllLaunchShapes(**host);
  LLVMContext &context = device.getContext();
  for (const KernelSignature &kernel : listKernels(device))
    for (const std::optional<BlockShape> &shape : launches.lookup(kernel.name)) {
      SmallVector<Metadata *> note = {MDString::get(context, kernel.name)};
      if (shape)
        for (uint32_t extent : *shape)
          note.push_back(
              ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), extent)));
      device.getOrInsertNamedMetadata(launchesNote)->addOperand(MDNode::get(context, note));
    }
  return Error::success();
}

Expected<cpu::Pack> precompile(const DeviceModule &module, const CpuTarget &target) {
  KernelOptions options;
  options.stage = Stage::Object;
  options.lowering.target = target.name;
  options.lowering.fpOrder = getFpOrder(*module.code);
  options.lowering.optimize = sys::Process::GetEnv("WEFT_OPT") != "0";
  std::string imageDigest = utohexstr(xxh3_64bits(serialize(module.image)));
  LaunchShapes launches = readLaunches(*module.code);

  KernelCompiler compiler;
  cpu::Pack pack{target.name.str(), target.levels, {}};
  for (const KernelSignature &kernel : module.image.kernels)
    for (const Rung &rung : buildLadder(kernel, launches, target)) {
      KernelSignature bounded = kernel;
      bounded.maxThreadsPerBlock = rung.maxThreads;
      options.lowering.assumptions = rung.assumptions;
      options.processor = target.levels[rung.level];
      options.linkName = nameVariant(imageDigest, kernel.name, rung.maxThreads, options);
      Expected<CompiledKernel> compiled = compiler.compile(module, bounded, options);
      if (!compiled)
        return compiled.takeError();
      Manifest manifest = compiled->manifest.value_or(Manifest());
      manifest.summary += formatv(", {0}-bit vectors", options.processor.vectorBits);
      pack.variants.push_back({kernel.name, rung.level, toJson(manifest), rung.maxThreads,
                               std::move(compiled->bytes), options.linkName});
    }
  return pack;
}

} // namespace weft::nvcc
