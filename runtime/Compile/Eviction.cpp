//===- Eviction.cpp - Keeping the cache within its limit ------------------===//
//
// Listing a full cache takes longer than a compile, so the file `usage` holds an upper bound on its
// size. The directory is listed only when that passes the limit, or is missing.
//
//===----------------------------------------------------------------------===//
#include "Compile/Eviction.h"

#include "Compile/LockedFile.h"
#include "Core/Error.h"

#include <algorithm>
#include <cinttypes>
#include <map>
#include <unistd.h>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace weft::runtime {
namespace {

constexpr std::string_view usageFile = "usage";

/// An entry with the files that share its key, or what one compile has left behind.
struct Item {
  enum class Kind : uint8_t { Code, Tuning, Leftover };

  Kind kind = Kind::Leftover;
  std::vector<fs::path> files;
  uint64_t bytes = 0;
  fs::file_time_type lastUse = fs::file_time_type::min();

  void remove() const {
    std::error_code ignored; // Another process may be removing it too.
    for (const fs::path &file : files)
      fs::remove_all(file, ignored);
  }
};

/// Zero for what has just vanished.
uint64_t bytesUnder(const fs::path &path) {
  std::error_code error;
  uint64_t bytes = fs::file_size(path, error);
  if (!error)
    return bytes;
  bytes = 0;
  for (fs::directory_iterator file(path, error), end; file != end; file.increment(error))
    bytes += bytesUnder(*file);
  return bytes;
}

/// The least recently used comes first.
std::vector<Item> listItems(const Cache &cache) {
  std::map<fs::path, Item> byKey;
  std::error_code error;
  for (fs::directory_iterator file(cache.directory, error), end; file != end;
       file.increment(error)) {
    const fs::path &path = file->path();
    if (path.filename() == usageFile)
      continue;
    Item &item = byKey[path.stem().stem()];
    if (path.extension() == ".tuning")
      item.kind = Item::Kind::Tuning;
    else if (path.has_extension() && path.extension() != ".lock")
      item.kind = Item::Kind::Code;
    item.files.push_back(path);
    item.bytes += bytesUnder(path);
    item.lastUse = std::max(item.lastUse, fs::last_write_time(path, error));
  }
  std::vector<Item> items;
  items.reserve(byKey.size());
  for (auto &[key, item] : byKey)
    items.push_back(std::move(item));
  std::ranges::sort(items, {}, &Item::lastUse);
  return items;
}

/// Returns the bytes that are left.
uint64_t evictDownTo(const Cache &cache, uint64_t targetBytes) {
  std::vector<Item> items = listItems(cache);
  std::erase_if(items, [](const Item &item) { return item.kind == Item::Kind::Tuning; });
  uint64_t bytes = 0;
  for (const Item &item : items)
    bytes += item.bytes;
  const auto now = fs::file_time_type::clock::now();
  for (const Item &item : items) {
    // A recent leftover may belong to a compile that is still running.
    if (item.kind == Item::Kind::Leftover ? item.lastUse > now - 1h : bytes <= targetBytes)
      continue;
    item.remove();
    bytes -= item.bytes;
  }
  return bytes;
}

void printItems(const char *label, const std::vector<Item> &items, Item::Kind kind) {
  uint64_t count = 0, bytes = 0;
  for (const Item &item : items)
    if (item.kind == kind) {
      ++count;
      bytes += item.bytes;
    }
  std::printf("%-16s%" PRIu64 " (%.1f MiB)\n", label, count,
              static_cast<double>(bytes) / (1 << 20));
}

} // namespace

void makeRoom(const Cache &cache, uint64_t bytes) {
  const LockedFile usage(cache.directory / usageFile, 2s);
  if (usage.descriptor < 0)
    return;
  uint64_t bound = 0;
  if (pread(usage.descriptor, &bound, sizeof bound, 0) != sizeof bound ||
      bound > cache.limitBytes || bound + bytes > cache.limitBytes) {
    // The spare fifth puts off the next listing.
    uint64_t targetBytes = cache.limitBytes / 5 * 4;
    bound = evictDownTo(cache, targetBytes - std::min(bytes, targetBytes));
  }
  bound += bytes;
  std::ignore = pwrite(usage.descriptor, &bound, sizeof bound, 0);
}

/// For `weft cache`: removes what it is asked to, and prints what is left.
extern "C" __attribute__((visibility("default"))) cudaError_t weft_manageCache(bool clearsCode,
                                                                               bool clearsTuning) {
  return apiCall([&] {
    const Cache &cache = kernelCache();
    for (const Item &item : listItems(cache))
      if (item.kind == Item::Kind::Tuning ? clearsTuning : clearsCode)
        for (const fs::path &file : item.files)
          fs::remove_all(file);
    std::vector<Item> items = listItems(cache);
    std::printf("%-16s%s\n", "directory", cache.directory.c_str());
    std::printf("%-16s%" PRIu64 " MiB\n", "limit", cache.limitBytes >> 20);
    printItems("entries", items, Item::Kind::Code);
    printItems("tuning records", items, Item::Kind::Tuning);
    printItems("unfinished", items, Item::Kind::Leftover);
    std::fflush(stdout);
  });
}

} // namespace weft::runtime
