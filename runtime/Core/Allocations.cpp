//===- Allocations.cpp - The memory that the runtime has handed out -------===//
#include "Core/Allocations.h"

#include "Core/Immortal.h"

#include <mutex>

namespace weft::runtime {

const Allocation *Allocations::Reader::find(const void *pointer) const {
  auto below = table.byStart.lower_bound(pointer);
  if (below == table.byStart.end())
    return nullptr;
  const Allocation &allocation = below->second;
  return pointer <= allocation.start + allocation.sizeBytes ? &allocation : nullptr;
}

void Allocations::add(const Allocation &allocation) {
  std::lock_guard lock(mutex);
  byStart[allocation.start] = allocation;
  if (PoolUsage *usage = allocation.usage)
    usage->peakBytes = std::max(usage->peakBytes.load(), usage->bytes += allocation.sizeBytes);
}

Allocation Allocations::extract(const void *start) {
  Allocation allocation = byStart.extract(start).mapped();
  if (allocation.usage)
    allocation.usage->bytes -= allocation.sizeBytes;
  return allocation;
}

std::optional<Allocation>
Allocations::remove(const void *start, const std::function<bool(const Allocation &)> &accept) {
  std::lock_guard lock(mutex);
  auto found = byStart.find(start);
  if (found == byStart.end() || !accept(found->second))
    return std::nullopt;
  return extract(start);
}

std::vector<Allocation> Allocations::removeAllOfProgram(int deviceOrdinal) {
  std::lock_guard lock(mutex);
  std::vector<Allocation> removed;
  for (const auto &[start, allocation] : byStart)
    if (allocation.owner == Allocation::Owner::Program && allocation.deviceOrdinal == deviceOrdinal)
      removed.push_back(allocation);
  for (const Allocation &allocation : removed)
    extract(allocation.start);
  return removed;
}

std::optional<Allocation> Allocations::containing(const void *pointer) const {
  Reader reader(*this);
  const Allocation *allocation = reader.find(pointer);
  if (!allocation || allocation->bytesFrom(pointer) == 0)
    return std::nullopt;
  return *allocation;
}

Allocations &allocations() { return immortal<Allocations>(); }

} // namespace weft::runtime
