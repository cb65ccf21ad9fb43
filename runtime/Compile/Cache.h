//===- Cache.h - Compiled kernels on disk ---------------------------------===//
//
// An entry is one file: its sections, their sizes, their count, and a checksum of all that. The
// first section starts the file, so a shared object can be loaded in place. Entries appear by
// renaming, so processes can share a cache, and it can be deleted at any time between runs.
//
//===----------------------------------------------------------------------===//
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace weft::runtime {

class Cache {
public:
  using Sections = std::vector<std::string>;
  /// Makes an entry, and may use the empty directory that it is given. If it fails, the directory
  /// is left for the user to look at.
  using Builder = std::function<Sections(const std::filesystem::path &workDirectory)>;

  /// Keeps entries in a directory under `parent` that only this user can open. They hold code that
  /// will be run, so this fails if anyone else could have written them.
  explicit Cache(const std::filesystem::path &parent);

  std::filesystem::path fileOf(const std::string &name) const { return directory / name; }

  /// Nothing if the entry is missing or damaged.
  std::optional<Sections> find(const std::string &name) const;
  void store(const std::string &name, const Sections &sections) const;
  /// While one process builds an entry, others that want it wait.
  Sections findOrBuild(const std::string &name, const Builder &build) const;

private:
  std::filesystem::path createWorkDirectory() const;

  std::filesystem::path directory;
};

/// The cache in `WEFT_CACHE_DIR`, or in the default place.
const Cache &kernelCache();

} // namespace weft::runtime
