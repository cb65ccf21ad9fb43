//===- Launch.cpp - From a CUDA launch to a compiled function's arguments -===//
//
// The rules here are those that weft/Format/Manifest.h states.
//
//===----------------------------------------------------------------------===//
#include "Core/Launch.h"

namespace weft::runtime {

LaunchPlan::LaunchPlan(const Manifest &manifest)
    : mapping(manifest.grid), shared(manifest.shared),
      staticSharedBytes(manifest.staticSharedBytes), scratchBytes(manifest.scratchBytes) {
  for (const Argument &argument : manifest.arguments) {
    sources.push_back({argument.kind, argument.index, argument.offsetBytes, argument.sizeBytes});
    kindsUsed |= 1U << static_cast<unsigned>(argument.kind);
  }
}

ProgramGrid LaunchPlan::programs(dim3 grid) const {
  ProgramGrid programs;
  for (unsigned axis = 0; axis < 3; ++axis)
    programs.counts[mapping.programAxis[axis]] =
        divideUp(uint64_t{axes(grid)[axis]} * mapping.multiply[axis], mapping.divide[axis]);
  return programs;
}

bool LaunchPlan::fits(dim3 grid, const std::array<uint32_t, 3> &limits) const {
  if (persistent())
    return true;
  auto counts = programs(grid).counts;
  return counts[0] <= limits[0] && counts[1] <= limits[1] && counts[2] <= limits[2];
}

uint64_t LaunchPlan::scratchStride(const Launch &launch) const {
  bool holdsShared = shared == Manifest::SharedMemory::Scratch;
  return roundUp(scratchBytes + (holdsShared ? launch.sharedBytes : 0), 256);
}

std::optional<uint64_t> LaunchPlan::nativeSharedBytes(const Launch &launch) const {
  if (shared != Manifest::SharedMemory::Native)
    return std::nullopt;
  return staticSharedBytes + launch.sharedBytes;
}

void LaunchPlan::fillArguments(uint64_t *words, const Launch &launch,
                               const Bindings &bindings) const {
  auto valueOf = [&](const Source &source) -> uint64_t {
    switch (source.kind) {
    case Argument::Kind::Parameter:
      return launch.read(source.index, source.offsetBytes, source.sizeBytes);
    case Argument::Kind::GridDim:
      return axes(launch.grid)[source.index];
    case Argument::Kind::BlockDim:
      return axes(launch.block)[source.index];
    case Argument::Kind::Globals:
      return reinterpret_cast<uintptr_t>(bindings.globals);
    case Argument::Kind::DynamicSharedBytes:
      return launch.sharedBytes;
    case Argument::Kind::Scratch:
      return reinterpret_cast<uintptr_t>(bindings.scratch);
    case Argument::Kind::ScratchStride:
      return scratchStride(launch);
    case Argument::Kind::SharedOffset:
      return bindings.sharedOffset;
    case Argument::Kind::Sink:
      return reinterpret_cast<uintptr_t>(bindings.sink);
    case Argument::Kind::Window:
      return bindings.windows[source.index];
    }
    __builtin_unreachable();
  };
  for (const Source &source : sources)
    *words++ = valueOf(source);
}

std::string describeAxes(std::span<const uint32_t, 3> axes) {
  return std::to_string(axes[0]) + "," + std::to_string(axes[1]) + "," + std::to_string(axes[2]);
}

} // namespace weft::runtime
