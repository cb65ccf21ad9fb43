//===- Bounds.cpp - Whether an access lies inside one object --------------===//
//
// Where the compiler saw which variable an address came from, the access must stay inside that one.
// Otherwise any variable, allocation or array of an interpreter's will do, and the gaps between
// them catch an overrun.
//
//===----------------------------------------------------------------------===//
#include "Sanitize/Bounds.h"

#include "Core/Allocations.h"
#include "Sanitize/GuardedHeap.h"

#include <sstream>

namespace weft::runtime {
namespace {

using Bytes = std::span<const char>;
using Space = SanitizedVariable::Space;

int64_t offsetIn(Bytes object, const char *address) {
  return static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) -
                              reinterpret_cast<uintptr_t>(object.data()));
}

bool contains(Bytes object, Bytes access) {
  uint64_t offset = offsetIn(object, access.data());
  return offset <= object.size() && access.size() <= object.size() - offset;
}

uint64_t distance(Bytes object, const char *address) {
  int64_t offset = offsetIn(object, address);
  return offset < 0 ? -offset : offset - std::min<uint64_t>(offset, object.size());
}

std::string locate(const char *address, Bytes object, const std::string &name) {
  int64_t offset = offsetIn(object, address);
  bool isInside = contains(object, {address, 1});
  const char *where = isInside ? " into " : offset < 0 ? " before " : " past the end of ";
  return "the address is " + countBytes(isInside ? offset : distance(object, address)) + where +
         name + " of " + countBytes(object.size());
}

std::string hexadecimal(const char *address) {
  return "0x" + (std::ostringstream() << std::hex << reinterpret_cast<uintptr_t>(address)).str();
}

bool isNearNull(Bytes access) { return reinterpret_cast<uintptr_t>(access.data()) < (1 << 20); }

/// For an access that is near no allocation.
const char *explainStray(Bytes access) {
  const auto address = reinterpret_cast<uintptr_t>(access.data());
  if (isNearNull(access))
    return "comes from a null pointer";
  if (guardedHeap().near(reinterpret_cast<const char *>(address - (access.size() << 32))))
    return "is about 2^32 elements into an allocation; has an unsigned index gone below zero?";
  return "is far from any CUDA allocation; is it the host's memory?";
}

} // namespace

Bytes Bounds::extentOf(const SanitizedVariable &variable, const SanitizedThread &thread) const {
  const char *base = variable.space == Space::Global  ? thread.globals
                     : variable.space == Space::Local ? thread.frame
                                                      : thread.shared;
  return {base + variable.offsetBytes,
          variable.space == Space::DynamicShared ? thread.dynamicSharedBytes : variable.sizeBytes};
}

const SanitizedVariable *Bounds::nearestVariable(const SanitizedThread &thread,
                                                 const char *address) const {
  bool isLocal = contains(frames, {address, 1});
  if (!isLocal && !contains(shared, {address, 1}))
    return nullptr;
  const SanitizedVariable *nearest = nullptr;
  uint64_t least = UINT64_MAX;
  for (const SanitizedVariable &variable : std::span(kernel.variables, kernel.variableCount)) {
    if (variable.space == Space::Global || (variable.space == Space::Local) != isLocal)
      continue;
    if (uint64_t away = distance(extentOf(variable, thread), address); away < least) {
      least = away;
      nearest = &variable;
    }
  }
  return nearest;
}

std::string Bounds::describe(const SanitizedVariable &variable) const {
  constexpr std::array spaces = {"device variable", "local variable", "shared variable",
                                 "dynamic shared memory"};
  std::string name = kernel.text + variable.name;
  return spaces[static_cast<size_t>(variable.space)] + (name.empty() ? "" : " '" + name + "'");
}

std::string Bounds::describeShared(const SanitizedThread &thread, const char *address) const {
  const SanitizedVariable &variable = *nearestVariable(thread, address);
  return "byte " + std::to_string(offsetIn(extentOf(variable, thread), address)) + " of " +
         describe(variable);
}

bool Bounds::isAllocated(Bytes access) {
  for (Bytes allocation : recent)
    if (contains(allocation, access))
      return true;
  for (const __weft_extent &array : arrays)
    if (contains({array.start, array.bytes}, access))
      return true;
  std::optional<Allocation> allocation = allocations().containing(access.data());
  if (!allocation)
    return false;
  Bytes &extent = recent[nextRecent++ % recent.size()];
  extent = {allocation->start, allocation->sizeBytes};
  return contains(extent, access);
}

void Bounds::reportGlobal(const SanitizedThread &thread, uint32_t site, Bytes access) const {
  std::string what = describeAccess(kernel.sites[site]) + " of " + countBytes(access.size());
  auto away = [&](const __weft_extent &array) {
    return distance({array.start, array.bytes}, access.data());
  };
  if (auto array = std::ranges::min_element(arrays, {}, away);
      array != arrays.end() && !isNearNull(access))
    return Finding(kernel, site, "out-of-bounds " + what, thread)
        .note(locate(access.data(), {array->start, array->bytes},
                     "array '" + std::string(array->name) + "'"))
        .reportFatal();
  std::optional<GuardedHeap::Block> block = guardedHeap().near(access.data());
  if (!block)
    return Finding(kernel, site, "out-of-bounds " + what, thread)
        .note("the address " + hexadecimal(access.data()) + " " + explainStray(access))
        .reportFatal();
  Bytes extent = {block->start, block->sizeBytes - Allocations::paddingBytes};
  Finding(kernel, site, block->isFreed ? "use after free: " + what : "out-of-bounds " + what,
          thread)
      .note(locate(access.data(), extent, block->isFreed ? "a freed allocation" : "an allocation"))
      .reportFatal();
}

void Bounds::check(const SanitizedThread &thread, uint32_t number, const char *address,
                   uint64_t bytes) {
  const SanitizedSite &site = kernel.sites[number];
  const SanitizedVariable *variable = site.variable == SanitizedSite::unknownVariable
                                          ? nearestVariable(thread, address)
                                          : &kernel.variables[site.variable];
  auto finding = [&](const char *problem) {
    return Finding(kernel, number, problem + describeAccess(site) + " of " + countBytes(bytes),
                   thread);
  };
  if (variable && !contains(extentOf(*variable, thread), {address, bytes})) [[unlikely]]
    return finding("out-of-bounds ")
        .note(locate(address, extentOf(*variable, thread), describe(*variable)))
        .reportFatal();
  if (!variable && !isAllocated({address, bytes})) [[unlikely]]
    return reportGlobal(thread, number, {address, bytes});
  if (reinterpret_cast<uintptr_t>(address) & (site.alignment - 1)) [[unlikely]]
    return finding("misaligned ")
        .note("the address " + hexadecimal(address) + " is not a multiple of " +
              std::to_string(site.alignment))
        .reportFatal();
}

} // namespace weft::runtime
