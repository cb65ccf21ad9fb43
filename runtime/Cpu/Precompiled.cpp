//===- Precompiled.cpp - Check the processor, and pick a variant ----------===//
//
// The check runs when an object registers its kernels, which is before `main` and, in a program
// that holds the runtime itself, before the runtime's own static constructors.
//
//===----------------------------------------------------------------------===//
#include "Cpu/Precompiled.h"

#include "Compile/Compiler.h"
#include "Core/Error.h"
#include "Core/Immortal.h"
#include "Core/Settings.h"

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <map>
#include <mutex>
#include <span>
#include <unistd.h>

namespace weft::runtime {
namespace {

sigjmp_buf escapeFromProbe;

bool runProbe(const ProcessorRequirement &requirement) {
  if (sigsetjmp(escapeFromProbe, /*savemask=*/1) != 0)
    return false;
  return requirement.probe() >= requirement.least;
}

/// Each feature is probed once, however many objects need it.
class Features {
public:
  bool has(const ProcessorRequirement &requirement) {
    std::lock_guard lock(mutex);
    auto [entry, isNew] = known.try_emplace(requirement.name);
    if (isNew) {
      struct sigaction action{}, programAction{};
      action.sa_handler = [](int) { siglongjmp(escapeFromProbe, 1); };
      sigaction(SIGILL, &action, &programAction);
      entry->second = runProbe(requirement);
      sigaction(SIGILL, &programAction, nullptr);
    }
    return entry->second;
  }

private:
  std::mutex mutex;
  std::map<std::string, bool> known;
};

std::atomic<bool> anyPrecompiled = false;

/// Names what code of this level needs and the processor lacks.
std::string listMissing(const PrecompiledKernels &kernels, uint64_t level) {
  std::string names;
  for (const auto &requirement : std::span(kernels.requirements, kernels.requirementCount))
    if (requirement.level <= level && !immortal<Features>().has(requirement))
      names += (names.empty() ? "" : ", ") + std::string(requirement.name);
  return names;
}

bool implies(const Assumptions &facts, const Assumptions &assumed) {
  if ((assumed.block && assumed.block != facts.block) || assumed.smallGrid > facts.smallGrid)
    return false;
  // For each class of the launch, the one assumed class that may lie in it.
  std::map<uint32_t, uint32_t> classes;
  for (size_t index = 0; index < assumed.slots.size(); ++index) {
    const SlotAssumptions &slot = assumed.slots[index];
    SlotAssumptions fact = index < facts.slots.size() ? facts.slots[index] : SlotAssumptions();
    if (slot.divisibility > fact.divisibility || slot.small > fact.small ||
        (slot.value && slot.value != fact.value))
      return false;
    if (slot.aliasClass &&
        (!fact.aliasClass ||
         classes.try_emplace(*fact.aliasClass, *slot.aliasClass).first->second != *slot.aliasClass))
      return false;
  }
  return true;
}

std::string describe(const PrecompiledVariant &variant, const Assumptions &assumed) {
  if (!assumed.block)
    return "any block of up to " + std::to_string(variant.maxThreads) + " threads";
  return describeShape(assumed) + (assumed.slots.empty() ? " and any arguments" : "");
}

[[noreturn]] void refuseToStart(const std::string &reason) {
  report("error: " + reason);
  _exit(EXIT_FAILURE);
}

} // namespace

void requireProcessorFor(const PrecompiledKernels &kernels) {
  anyPrecompiled = true;
  if (kernels.formatVersion > PrecompiledKernels::newestFormatVersion)
    refuseToStart("this program's kernels need a later release of Weft's runtime");
  if (std::string missing = listMissing(kernels, 0); !missing.empty())
    refuseToStart("this program was built with '--target " + std::string(kernels.target) +
                  "' for instructions that this processor lacks: " + missing);
}

bool hasPrecompiledKernels() { return anyPrecompiled; }

CompiledKernel findPrecompiled(const PrecompiledKernels &kernels, const CompileTarget &target,
                               const std::string &kernel, const Assumptions &facts) {
  if (target.product != CompileTarget::Product::CpuLibrary)
    fail(cudaErrorNoKernelImageForDevice,
         "kernel '" + demangle(kernel) + "' was built with '--target " + kernels.target +
             "', so it runs only on the CPU back end, and without checks");
  // Facts with no shape are those of any launch, which only the last variant serves.
  uint64_t threads = UINT64_MAX;
  if (facts.block)
    threads = uint64_t{(*facts.block)[0]} * (*facts.block)[1] * (*facts.block)[2];

  std::vector<const PrecompiledVariant *> ladder;
  for (const PrecompiledVariant &variant : std::span(kernels.variants, kernels.variantCount))
    if (variant.kernel == kernel && listMissing(kernels, variant.level).empty())
      ladder.push_back(&variant);
  for (const PrecompiledVariant *variant : ladder) {
    Manifest manifest = readManifest(variant->manifest);
    if (variant != ladder.back() &&
        (threads > variant->maxThreads || !implies(facts, manifest.assumptions)))
      continue;
    if (settings().log)
      report("found " + demangle(kernel) + " built for " + kernels.target + ", " +
             describe(*variant, manifest.assumptions) + ": " + manifest.summary);
    CompiledKernel found;
    found.manifest = std::move(manifest);
    found.precompiled = variant;
    return found;
  }
  fail(cudaErrorInvalidKernelImage, "kernel '" + demangle(kernel) + "' has no code");
}

} // namespace weft::runtime
