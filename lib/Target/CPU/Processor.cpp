//===- Processor.cpp - Complete and check the description of a processor --===//
//
// LLVM knows each processor's instructions, but not its caches. Those of this machine come from the
// C library, and those of any other are typical ones unless flags give them.
//
//===----------------------------------------------------------------------===//

#include "weft/Target/CPU/Processor.h"

#include "Machine.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

#include <unistd.h>

using namespace llvm;

namespace weft::cpu {
namespace {

/// What a target that names only the architecture means.
struct Baseline {
  StringLiteral architecture, name, features;
  unsigned l1Bytes, l2Bytes;
};

/// In the order of `Architecture`.
constexpr Baseline baselines[] = {
    {"x86_64", "x86-64-v3", "", 32 << 10, 512 << 10},
    {"aarch64", "generic", "", 64 << 10, 512 << 10},
    {"riscv64", "generic-rv64", "+m,+a,+f,+d,+c,+v", 32 << 10, 512 << 10},
};

const Baseline &baselineOf(Architecture architecture) {
  return baselines[static_cast<size_t>(architecture)];
}

std::optional<Architecture> parseArchitecture(StringRef name) {
  for (auto [index, baseline] : enumerate(baselines))
    if (baseline.architecture == name)
      return static_cast<Architecture>(index);
  return std::nullopt;
}

/// Later features win, so those that the user gave stay last.
void prependFeatures(Processor &processor, StringRef features) {
  if (!features.empty())
    processor.features =
        processor.features.empty() ? features.str() : features.str() + "," + processor.features;
}

void describeHost(Processor &processor) {
  processor.name = sys::getHostCPUName();
  SubtargetFeatures features;
  for (const auto &feature : sys::getHostCPUFeatures())
    features.AddFeature(feature.first(), feature.second);
  prependFeatures(processor, features.getString());
  if (!processor.l1Bytes)
    processor.l1Bytes = std::max(sysconf(_SC_LEVEL1_DCACHE_SIZE), 0L);
  if (!processor.l2Bytes)
    processor.l2Bytes = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L);
}

/// LLVM only warns of a name or a feature that it does not know.
Error checkNames(const Processor &processor) {
  Processor bare;
  bare.architecture = processor.architecture;
  std::unique_ptr<MCSubtargetInfo> known = describeInstructions(bare);
  StringRef architecture = nameOf(processor.architecture);
  if (!processor.name.empty() && !known->isCPUStringValid(processor.name))
    return createStringError("unknown processor '" + processor.name + "' for " + architecture);
  SubtargetFeatures features(processor.features);
  for (const std::string &feature : features.getFeatures())
    if (!SubtargetFeatures::hasFlag(feature) ||
        none_of(known->getAllProcessorFeatures(), [&](const SubtargetFeatureKV &candidate) {
          return candidate.Key == SubtargetFeatures::StripFlag(feature);
        }))
      return createStringError("unknown feature '" + feature + "' for " + architecture +
                               "; use LLVM's names, each after '+' or '-'");
  return Error::success();
}

constexpr unsigned leastVectorBits = 128, mostVectorBits = 65536;

Error findVectorUnit(Processor &processor) {
  std::unique_ptr<MCSubtargetInfo> instructions = describeInstructions(processor);
  auto has = [&](const Twine &feature) { return hasFeature(*instructions, feature.str()); };
  // The runtime's ABI passes floating-point values in registers, and kernels use atomics.
  constexpr StringLiteral essentials[] = {"+64bit", "+neon", "+64bit,+m,+a,+d"};
  if (StringRef needed = essentials[static_cast<size_t>(processor.architecture)];
      !instructions->checkFeatures(needed))
    return createStringError("the processor '" + processor.name + "' cannot run " +
                             nameOf(processor.architecture) + " Linux programs, which need " +
                             needed);

  processor.hasRvv = processor.architecture == Architecture::RiscV && has("v");
  if (!processor.hasRvv && (processor.vectorBits || processor.lmul))
    return createStringError("'--vlen' and '--lmul' need a riscv64 processor with the V extension");
  processor.vectorRegisters = 32;
  unsigned promisedBits = 0;
  for (unsigned bits = leastVectorBits;
       processor.hasRvv && bits <= mostVectorBits && has("zvl" + Twine(bits) + "b"); bits *= 2)
    promisedBits = bits;
  // LLVM relies on the greater length, so the code would be wrong at the lesser one.
  if (processor.vectorBits && processor.vectorBits < promisedBits)
    return createStringError(formatv(
        "'--vlen {0}' is less than the {1} bits that this processor's name or features imply",
        processor.vectorBits, promisedBits));
  processor.vectorBits = std::max(processor.vectorBits, promisedBits);
  if (processor.architecture == Architecture::X86) {
    processor.vectorBits = has("avx512f") ? 512 : has("avx") ? 256 : 128;
    processor.vectorRegisters = has("avx512f") ? 32 : 16;
  }
  processor.vectorBits = std::max(processor.vectorBits, leastVectorBits);
  return Error::success();
}

Error parsePowerOfTwo(StringRef text, unsigned least, unsigned most, unsigned &result) {
  if (text.getAsInteger(10, result) || !isPowerOf2_32(result) || result < least || result > most)
    return createStringError(formatv("takes a power of two from {0} to {1}", least, most));
  return Error::success();
}

Error parseCacheSize(StringRef text, unsigned &bytes) {
  constexpr uint64_t leastBytes = 1 << 10, mostBytes = 1 << 30;
  uint64_t unit = text.consume_back_insensitive("K")   ? 1 << 10
                  : text.consume_back_insensitive("M") ? 1 << 20
                                                       : 1;
  unsigned count = 0;
  if (text.getAsInteger(10, count) || count * unit < leastBytes || count * unit > mostBytes)
    return createStringError("takes a size from 1K to 1024M, such as 32K");
  bytes = count * unit;
  return Error::success();
}

constexpr ProcessorFlag flags[] = {
    {"cpu-features", "+a,-b", "Add or remove features of the CPU, by LLVM's names",
     [](Processor &processor, StringRef value) -> Error {
       processor.features = value;
       return Error::success();
     }},
    {"vlen", "bits", "The least VLEN of the RISC-V boards that will run the code",
     [](Processor &processor, StringRef value) {
       return parsePowerOfTwo(value, leastVectorBits, mostVectorBits, processor.vectorBits);
     }},
    {"l1-cache", "size", "The size of one core's first data cache, such as 32K",
     [](Processor &processor, StringRef value) {
       return parseCacheSize(value, processor.l1Bytes);
     }},
    {"l2-cache", "size", "The size of one core's share of the second cache, such as 1M",
     [](Processor &processor, StringRef value) {
       return parseCacheSize(value, processor.l2Bytes);
     }},
    {"strip-width", "lanes", "Process tensors this many elements at a time on a CPU",
     [](Processor &processor, StringRef value) {
       return parsePowerOfTwo(value, 4, mostStripLanes, processor.stripLanes);
     }},
    {"lmul", "1|2|4|8", "Group this many RISC-V vector registers for 32-bit elements",
     [](Processor &processor, StringRef value) {
       return parsePowerOfTwo(value, 1, largestGroup, processor.lmul);
     }},
};

} // namespace

Architecture hostArchitecture() {
  return parseArchitecture(Triple(sys::getProcessTriple()).getArchName())
      .value_or(Architecture::X86);
}

StringRef nameOf(Architecture architecture) { return baselineOf(architecture).architecture; }

std::string tripleOf(Architecture architecture) {
  return (nameOf(architecture) + "-linux-gnu").str();
}

void Processor::setTarget(const Target &target) {
  auto [first, rest] = StringRef(target.architecture).split(':');
  std::optional<Architecture> named = parseArchitecture(first);
  architecture = named.value_or(hostArchitecture());
  name = named ? rest : target.architecture;
  isHost = target.architecture.empty();
}

Expected<Processor> Processor::complete() const {
  if (vectorRegisters)
    return *this;
  if (Error error = checkNames(*this))
    return error;
  Processor result = *this;
  const Baseline &baseline = baselineOf(architecture);
  if (isHost) {
    describeHost(result);
  } else if (name.empty()) {
    result.name = baseline.name;
    prependFeatures(result, baseline.features);
  }
  result.l1Bytes = result.l1Bytes ? result.l1Bytes : baseline.l1Bytes;
  result.l2Bytes = result.l2Bytes ? result.l2Bytes : baseline.l2Bytes;
  if (Error error = findVectorUnit(result))
    return error;
  return result;
}

Error ProcessorFlag::applyTo(Processor &processor, StringRef value) const {
  if (Error error = parse(processor, value))
    return createStringError("'--" + name + "' " + toString(std::move(error)));
  return Error::success();
}

ArrayRef<ProcessorFlag> processorFlags() { return flags; }

} // namespace weft::cpu
