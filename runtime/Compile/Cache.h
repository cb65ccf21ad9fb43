//===- Cache.h - Compiled kernels on disk ---------------------------------===//
//
// Entries appear by renaming and carry a checksum (CacheEntry.h), so processes can share a cache
// and may be killed at any moment. The cache only saves time: whatever cannot be read is built
// again, and whatever cannot be written is used from memory.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Compile/CacheEntry.h"

#include <filesystem>
#include <functional>

namespace weft::runtime {

class Cache {
public:
  using Sections = runtime::Sections;
  /// Makes an entry, and may use the empty directory that it is given. If it fails, the directory
  /// is left for the user to look at. If the disk was full, it is called again with another.
  using Builder = std::function<Sections(const std::filesystem::path &workDirectory)>;

  static constexpr uint64_t defaultLimitBytes = uint64_t{1} << 30;

  /// Keeps entries in a directory under `parent` that only this user can open. They hold code that
  /// will be run, so this fails if anyone else could have written them.
  explicit Cache(const std::filesystem::path &parent, uint64_t limitBytes = defaultLimitBytes);

  std::filesystem::path fileOf(const std::string &name) const { return directory / name; }

  /// Nothing if the entry is missing or damaged.
  std::optional<Sections> find(const std::string &name) const;
  /// Warns, once in a process, if it cannot be written.
  void store(const std::string &name, const Sections &sections) const;
  /// Likewise for a plain file, which is for people to read.
  void storeText(const std::string &name, std::string_view text) const;
  /// While one process builds an entry, others that want it wait.
  Sections findOrBuild(const std::string &name, const Builder &build) const;

  const std::filesystem::path directory;
  const uint64_t limitBytes;

private:
  Sections buildWhereThereIsRoom(const Builder &build) const;
};

/// The cache in `WEFT_CACHE_DIR`, or in the default place.
const Cache &kernelCache();

} // namespace weft::runtime
