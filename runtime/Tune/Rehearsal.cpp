//===- Rehearsal.cpp - A launch that the program cannot observe -----------===//
#include "Tune/Rehearsal.h"

#include "Compile/Digest.h"

#include <algorithm>

namespace weft::runtime {
namespace {

char *readPointer(const Launch &launch, uint32_t parameter, uint32_t offsetBytes) {
  return reinterpret_cast<char *>(launch.read(parameter, offsetBytes, sizeof(char *)));
}

/// The caller's array that starts at `pointer`, unless a different one overlaps it.
std::optional<Allocation> findArray(std::span<const __weft_extent> arrays, const void *pointer) {
  auto found = std::ranges::find(arrays, pointer, &__weft_extent::start);
  if (found == arrays.end())
    return std::nullopt;
  for (const __weft_extent &array : arrays) {
    bool isApart =
        array.start + array.bytes <= found->start || found->start + found->bytes <= array.start;
    if (array.start == found->start ? array.bytes != found->bytes : !isApart)
      return std::nullopt;
  }
  return Allocation{const_cast<char *>(found->start), found->bytes};
}

/// These run in destructors. A device that has faulted says so at the program's own next call.
void ignoreFailure(const std::function<void()> &cleanUp) {
  try {
    cleanUp();
  } catch (const Failure &) {
    return;
  }
}

} // namespace

Rehearsal::Rehearsal(Kernel &kernel, const Manifest &manifest, const Launch &real)
    : context(kernel.context), launch(real), globals(context.segment(kernel.module).start()),
      start(createEvent()), end(createEvent()) {
  if (!manifest.tuning.obstacle.empty())
    fail(cudaErrorNotSupported, manifest.tuning.obstacle);
  if (real.cooperative || real.fromDevice)
    fail(cudaErrorNotSupported, "its launch is cooperative or comes from a kernel");
  for (auto [index, offsetBytes] : manifest.tuning.writtenPointers)
    duplicate(readPointer(real, index, offsetBytes));
  if (LaunchPlan(manifest).uses(Argument::Kind::Globals))
    duplicate(globals);
  globals = redirect(globals);

  const KernelSignature &signature = kernel.signature;
  for (size_t index = 0; index < signature.parameterSizesBytes.size(); ++index)
    parameters.emplace_back(static_cast<const char *>(real.parameters[index]),
                            signature.parameterSizesBytes[index]);
  // A pointer that is only read through must see the writes through another.
  for (const Slot &slot : signature.slots)
    if (slot.kind == Slot::Kind::Pointer) {
      char *pointer = redirect(readPointer(real, slot.parameter, slot.offsetBytes));
      std::memcpy(&parameters[slot.parameter][slot.offsetBytes], static_cast<void *>(&pointer),
                  sizeof pointer);
    }
  for (std::string &parameter : parameters)
    parameterAddresses.push_back(parameter.data());
  launch.parameters = parameterAddresses.data();
}

Rehearsal::Owned<cudaEvent_t> Rehearsal::createEvent() {
  return {context.device.createEvent(cudaEventDefault), [&device = context.device](auto event) {
            ignoreFailure([&] { device.destroyEvent(event); });
          }};
}

void Rehearsal::duplicate(const void *pointer) {
  if (!pointer)
    return;
  std::optional<Allocation> original;
  {
    Allocations::Reader reader(allocations());
    if (const Allocation *found = reader.find(pointer))
      original = *found;
  }
  const bool isCallers = !original;
  if (isCallers)
    original = findArray(launch.arrays, pointer);
  if (!original || original->kind == MemoryKind::RegisteredHost)
    fail(cudaErrorNotSupported, "it writes memory that this runtime did not allocate");
  if (std::ranges::any_of(duplicates, [&](const Duplicate &known) {
        return known.original.start == original->start;
      }))
    return;
  // Managed memory ends up on the device that uses it.
  MemoryKind kind = original->kind == MemoryKind::Managed ? MemoryKind::Device : original->kind;
  void *copy = context.allocate(kind, original->sizeBytes, Allocation::Owner::Runtime);
  auto release = [&owner = context](char *own) { ignoreFailure([&] { owner.releaseOwn(own); }); };
  duplicates.push_back({*original, {static_cast<char *>(copy), release}, isCallers});
}

char *Rehearsal::redirect(char *pointer) const {
  // Where one of the caller's arrays ends, the next may start.
  for (const auto &[original, copy, isCallers] : duplicates)
    if (pointer >= original.start &&
        pointer <= original.start + (isCallers ? 0 : original.sizeBytes))
      return copy.get() + (pointer - original.start);
  return pointer;
}

float Rehearsal::run(Program &program) {
  Device &device = context.device;
  for (const auto &[original, copy, isCallers] : duplicates)
    device.copyAsync(linearCopy(copy.get(), original.start, original.sizeBytes, cudaMemcpyDefault),
                     launch.stream);
  device.recordEvent(start.get(), launch.stream);
  program.launch(launch, globals);
  device.recordEvent(end.get(), launch.stream);
  device.synchronize(end.get());
  return device.elapsedMilliseconds(start.get(), end.get());
}

std::string Rehearsal::digestResults() {
  constexpr size_t chunkBytes = 16 << 20;
  std::string digest;
  std::string chunk;
  for (const auto &[original, copy, isCallers] : duplicates)
    for (size_t done = 0; done < original.sizeBytes; done += chunk.size()) {
      chunk.resize(std::min(chunkBytes, original.sizeBytes - done));
      context.download(chunk.data(), copy.get() + done, chunk.size());
      digest = digestOf({digest, chunk});
    }
  return digest;
}

} // namespace weft::runtime
