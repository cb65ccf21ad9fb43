//===- SharedShadow.cpp - Races on shared memory, and reads of nothing ----===//
#include "Sanitize/SharedShadow.h"

#include <algorithm>
#include <utility>

namespace weft::runtime {

using Kind = SanitizedSite::Kind;

SharedShadow::SharedShadow(const WatchedKernel &kernel, std::span<const SanitizedThread> threads,
                           std::span<const char> shared, const Bounds &bounds, Memory &memory)
    : kernel(kernel), threads(threads), shared(shared), bounds(bounds), ordering(memory.ordering),
      cells(memory.cells) {}

void SharedShadow::beginBlock() {
  if (shared.empty())
    return;
  if (ordering.now() > INT32_MAX / 2) {
    ordering = {};
    cells.clear();
  }
  ordering.resize(threads.size());
  cells.resize(std::max(cells.size(), shared.size()));
  blockStart = ordering.now();
}

bool SharedShadow::races(const Access &earlier, const Access &later) const {
  return !ordering.precedes(earlier.thread, earlier.time, later.thread) &&
         !(earlier.isStrong && later.isStrong);
}

void SharedShadow::access(unsigned thread, uint32_t number, const char *address, uint64_t bytes) {
  if (shared.empty())
    return;
  const SanitizedSite &site = kernel.sites[number];
  const Access access = {ordering.now(), number, static_cast<uint16_t>(thread), site.isStrong != 0};
  if (address >= shared.data() && address < shared.data() + shared.size()) {
    if (site.kind != Kind::Store)
      read(access, address - shared.data(), bytes);
    if (site.kind != Kind::Load)
      write(access, address - shared.data(), bytes);
  }
  if (site.isStrong)
    ordering.strongAccess(thread, address, /*acquires=*/!site.isBlind);
}

void SharedShadow::read(const Access &access, size_t firstByte, size_t bytes) {
  size_t unwritten = 0;
  bool hasRaced = false;
  for (size_t byte = firstByte; byte < firstByte + bytes; ++byte) {
    Cell &cell = cells[byte];
    unwritten += cell.write.time < blockStart;
    if (!hasRaced && races(cell.write, access) && !cell.write.isRepeated) [[unlikely]] {
      reportRace(access, cell.write, byte);
      hasRaced = true;
    }
    if (cell.reads[0].thread != access.thread)
      cell.reads[1] = cell.reads[0];
    cell.reads[0] = access;
  }
  if (unwritten == 0 || (kernel.sites[access.site].isCopy && unwritten < bytes))
    return;
  if (std::ranges::none_of(unwrittenReads,
                           [&](const auto &known) { return known.read.site == access.site; }))
    unwrittenReads.push_back({access, firstByte});
}

void SharedShadow::write(const Access &access, size_t firstByte, size_t bytes) {
  for (size_t byte = firstByte; byte < firstByte + bytes; ++byte) {
    Cell &cell = cells[byte];
    for (const Access *earlier : {&cell.write, &cell.reads[0], &cell.reads[1]})
      if (!suspect && races(*earlier, access)) [[unlikely]]
        suspect = {access,
                   *earlier,
                   firstByte,
                   byte,
                   std::string(&shared[firstByte], bytes),
                   cell.write.time < blockStart};
    cell.write = access;
  }
}

void SharedShadow::judgeSuspect() {
  const Suspect judged = *std::exchange(suspect, std::nullopt);
  if (judged.wasUnwritten ||
      !std::ranges::equal(judged.before, shared.subspan(judged.firstByte, judged.before.size())))
    return reportRace(judged.write, judged.other, judged.racingByte);
  for (Cell &cell : std::span(cells).subspan(judged.firstByte, judged.before.size()))
    cell.write.isRepeated = true;
}

void SharedShadow::reportRace(const Access &access, const Access &earlier, size_t byte) {
  if (std::ranges::find(racingSites, earlier.site) == racingSites.end())
    racingSites.push_back(earlier.site);
  if (!Finding::isNew(Finding::Kind::Race, kernel, access.site, earlier.site))
    return;
  const SanitizedThread &thread = threads[access.thread];
  bool sharesWarp = access.thread / 32 == earlier.thread / 32;
  Finding(kernel, access.site,
          "data race: " + describeAccess(kernel.sites[access.site]) + " of " +
              bounds.describeShared(thread, &shared[byte]),
          thread)
      .noteAt(earlier.site, "no " + std::string(sharesWarp ? "'__syncwarp' or " : "") +
                                "'__syncthreads' separates it from this " +
                                describeAccess(kernel.sites[earlier.site]) + " by " +
                                describeThread(threads[earlier.thread]))
      .report();
}

void SharedShadow::warpBarrier(unsigned firstThread, uint32_t lanes) {
  if (!shared.empty())
    ordering.warpBarrier(firstThread, lanes);
}

void SharedShadow::blockBarrier() {
  ordering.blockBarrier();
  for (auto [read, byte] : unwrittenReads)
    if (std::ranges::find(racingSites, read.site) == racingSites.end() &&
        Finding::isNew(Finding::Kind::UnwrittenRead, kernel, read.site, read.site))
      Finding(kernel, read.site,
              describeAccess(kernel.sites[read.site]) + " of uninitialized shared memory",
              threads[read.thread])
          .note("no thread of this block has written " +
                bounds.describeShared(threads[read.thread], &shared[byte]))
          .report();
  unwrittenReads.clear();
}

} // namespace weft::runtime
