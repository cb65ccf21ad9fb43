//===- Checker.cpp - Find races while a checked kernel runs ---------------===//
//
// Each thread remembers the accesses that its current program has made since its last barrier, in a
// hash table of eight-byte words. A barrier empties the table by starting a new epoch.
//
// This file is linked into kernels and not into the compiler, so it may use only the C library.
//
//===----------------------------------------------------------------------===//

#include "Hooks.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace weft::cpu {
namespace {

using Kind = CheckSite::Kind;

constexpr uint32_t none = UINT32_MAX;

/// What one site did to some bytes of a word.
struct Record {
  /// Tells the executions of a write apart.
  uint64_t execution;
  int32_t site;
  /// The lowest and highest of the lanes that did it.
  uint32_t lane, lastLane;
  uint32_t next;
  uint32_t byteMask;
};

struct Word {
  uint64_t number;
  uint64_t epoch;
  uint32_t firstRecord;
};

/// The lines of one finding.
class Report {
public:
  Report &add(const char *severity, const CheckSite &site, const char *message) {
    size_t used = std::strlen(text);
    std::snprintf(text + used, sizeof text - used, "%s: %s: %s\n%s", site.location, severity,
                  message, site.callers);
    return *this;
  }

  [[noreturn]] void deliver() const {
    if (weft_check_handler)
      weft_check_handler(text);
    std::fflush(stdout);
    // Other threads that find something wait here until the process ends.
    flockfile(stderr);
    std::fputs(text, stderr);
    std::_Exit(EXIT_FAILURE);
  }

private:
  char text[16384] = "";
};

[[noreturn]] void reportRace(const Record &earlier, const Record &later) {
  auto nameOf = [](const Record &record) {
    Kind kind = weft_check_sites[record.site].kind;
    if (kind == Kind::Atomic)
      return "atomic update";
    return kind == Kind::Load ? "load" : "store";
  };
  char message[160];
  Report report;
  std::snprintf(message, sizeof message, "missing barrier: this %s, in lane %u, races with a%s %s",
                nameOf(later), later.lane, nameOf(earlier)[0] == 'a' ? "n" : "", nameOf(earlier));
  report.add("error", weft_check_sites[later.site], message);
  std::snprintf(message, sizeof message, "the other %s is here", nameOf(earlier));
  report.add("note", weft_check_sites[earlier.site], message).deliver();
}

/// Whether data flow alone puts the write after the load, in the one thread that makes both.
bool isOrdered(const Record &load, const Record &write) {
  const CheckSite &from = weft_check_sites[load.site], &to = weft_check_sites[write.site];
  // Where one tensor is larger, its further low bits number the fields of a wide access.
  unsigned shared = std::min(from.indexBits, to.indexBits);
  unsigned fieldBits = from.indexBits - shared;
  uint32_t writer = write.lane >> (to.indexBits - shared);
  // Other lanes may load the byte too: they are inactive, or else the source has a race.
  if (writer < load.lane >> fieldBits || writer > load.lastLane >> fieldBits)
    return false;
  const int32_t *listed = to.earlierLoads;
  while (*listed >= 0 && *listed != load.site)
    ++listed;
  return *listed >= 0;
}

bool races(const Record &earlier, const Record &later) {
  Kind first = weft_check_sites[earlier.site].kind, second = weft_check_sites[later.site].kind;
  if ((earlier.byteMask & later.byteMask) == 0 || (first == second && first != Kind::Store))
    return false;
  if (earlier.site == later.site && earlier.execution == later.execution)
    return false;
  return first != Kind::Load || !isOrdered(earlier, later);
}

template <typename Element>
Element *allocate(uint64_t count) {
  void *memory = std::calloc(count, sizeof(Element));
  if (!memory)
    Report()
        .add("error", {"weft", "", "", nullptr, 0, 0, Kind::Fault},
             "the checking mode ran out of memory")
        .deliver();
  return static_cast<Element *>(memory);
}

class History {
public:
  void startEpoch() {
    ++epoch;
    recordCount = 0;
  }

  void startWrite() { ++execution; }

  void add(uint64_t wordNumber, uint32_t byteMask, int32_t site, uint32_t lane) {
    if (recordCount == capacity)
      grow();
    Word &word = find(wordNumber);
    if (word.epoch != epoch)
      word = {wordNumber, epoch, none};
    Record access{execution, site, lane, lane, word.firstRecord, byteMask};
    Record *same = nullptr;
    for (uint32_t at = word.firstRecord; at != none; at = records[at].next) {
      if (races(records[at], access))
        reportRace(records[at], access);
      if (records[at].site == site && records[at].byteMask == byteMask)
        same = &records[at];
    }
    if (!same) {
      word.firstRecord = recordCount;
      records[recordCount++] = access;
    } else {
      same->lane = std::min(same->lane, lane);
      same->lastLane = std::max(same->lastLane, lane);
    }
  }

private:
  /// There are twice as many slots as records, so some are always free.
  Word &find(uint64_t number) {
    uint64_t last = (2 * uint64_t{capacity}) - 1;
    // Neighbouring words stay neighbours, for the cache's sake.
    uint64_t slot = (((number >> 3) * 0x9e3779b97f4a7c15 >> 32) << 3) + (number & 7);
    while (words[slot & last].epoch == epoch && words[slot & last].number != number)
      ++slot;
    return words[slot & last];
  }

  void grow() {
    Word *oldWords = words;
    Record *oldRecords = records;
    uint64_t oldSlots = 2 * uint64_t{capacity};
    // A process may outlive a failure to allocate, so nothing changes before both succeed.
    uint32_t larger = std::max(1024U, 2 * capacity);
    Word *newWords = allocate<Word>(2 * uint64_t{larger});
    records = allocate<Record>(larger);
    words = newWords;
    capacity = larger;
    std::copy_n(oldRecords, recordCount, records);
    for (uint64_t slot = 0; slot < oldSlots; ++slot)
      if (oldWords[slot].epoch == epoch)
        find(oldWords[slot].number) = oldWords[slot];
    std::free(oldWords);
    std::free(oldRecords);
  }

  Word *words = nullptr;
  Record *records = nullptr;
  uint32_t recordCount = 0, capacity = 0;
  uint64_t epoch = 0, execution = 0;
};

thread_local constinit History history;
thread_local void *sharedMemory = nullptr;

} // namespace

void (*weft_check_handler)(const char *text) = nullptr;

int32_t weft_check_barrier() {
  history.startEpoch();
  return 0;
}

int32_t weft_check_begin_write() {
  history.startWrite();
  return 0;
}

int32_t weft_check_access(int32_t site, uint32_t lane, const void *pointer) {
  auto address = reinterpret_cast<uintptr_t>(pointer);
  uint32_t byteMask = ((1U << weft_check_sites[site].bytes) - 1) << (address % 8);
  for (uint64_t word = address / 8; byteMask != 0; ++word, byteMask >>= 8)
    history.add(word, byteMask & 0xff, site, lane);
  return 0;
}

int32_t weft_check_fault(int32_t site) {
  Report().add("error", weft_check_sites[site], weft_check_sites[site].message).deliver();
}

void *weft_check_shared() {
  if (!sharedMemory)
    sharedMemory = allocate<char>(checkedSharedBytes);
  return sharedMemory;
}

} // namespace weft::cpu
