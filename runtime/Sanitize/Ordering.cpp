//===- Ordering.cpp - Which of a block's accesses happen before which -----===//
#include "Sanitize/Ordering.h"

#include <algorithm>
#include <bit>

namespace weft::runtime {
namespace {

/// Two addresses in one row only hide a race.
constexpr unsigned addressRows = 251;

void join(std::span<Ordering::Time> into, std::span<const Ordering::Time> from) {
  for (size_t index = 0; index < into.size(); ++index)
    into[index] = std::max(into[index], from[index]);
}

} // namespace

void Ordering::resize(unsigned blockThreads) {
  threads = blockThreads;
  known.resize(std::max<size_t>(known.size(), (threads + 1 + addressRows) * threads));
}

void Ordering::warpBarrier(unsigned firstThread, uint32_t lanes) {
  std::span<Time> common = row(threads);
  std::ranges::fill(common, 0);
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    unsigned thread = firstThread + std::countr_zero(rest);
    join(common, row(thread));
    common[thread] = time;
  }
  for (uint32_t rest = lanes; rest; rest &= rest - 1)
    std::ranges::copy(common, row(firstThread + std::countr_zero(rest)).begin());
  ++time;
}

void Ordering::strongAccess(unsigned thread, const char *address, bool acquires) {
  std::span<Time> location =
      row(threads + 1 + reinterpret_cast<uintptr_t>(address) / 4 % addressRows);
  join(location, row(thread));
  location[thread] = time++;
  if (acquires)
    std::ranges::copy(location, row(thread).begin());
}

} // namespace weft::runtime
