//===- Cache.cpp - Compiled kernels on disk -------------------------------===//
#include "Compile/Cache.h"

#include "Compile/Digest.h"
#include "Compile/Files.h"
#include "Core/Error.h"
#include "Core/Settings.h"

#include <cstring>
#include <fcntl.h>
#include <ranges>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace weft::runtime {
namespace {

void appendNumber(std::string &bytes, uint64_t number) {
  bytes.append(reinterpret_cast<const char *>(&number), sizeof number);
}

uint64_t takeLastNumber(std::string_view &bytes) {
  uint64_t number = 0;
  std::memcpy(&number, bytes.end() - sizeof number, sizeof number);
  bytes.remove_suffix(sizeof number);
  return number;
}

std::string pack(const Cache::Sections &sections) {
  std::string bytes;
  for (const std::string &section : sections)
    bytes += section;
  // Sizes are read from the end, so the first section's comes last.
  for (const std::string &section : std::views::reverse(sections))
    appendNumber(bytes, section.size());
  appendNumber(bytes, sections.size());
  return bytes + digestOf({bytes});
}

std::optional<Cache::Sections> unpack(std::string_view file) {
  if (file.size() < digestLength + sizeof(uint64_t))
    return std::nullopt;
  std::string_view bytes = file.substr(0, file.size() - digestLength);
  if (!file.ends_with(digestOf({bytes})))
    return std::nullopt;
  Cache::Sections sections(takeLastNumber(bytes));
  for (std::string &section : sections) {
    uint64_t size = takeLastNumber(bytes);
    section = bytes.substr(0, size);
    bytes.remove_prefix(size);
  }
  return sections;
}

/// Only saves work: where a file system has no locks, processes build the same entry side by side.
class BuildLock {
public:
  explicit BuildLock(fs::path lockFile)
      : file(std::move(lockFile)),
        descriptor(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
    flock(descriptor, LOCK_EX);
  }
  BuildLock(const BuildLock &) = delete;
  ~BuildLock() {
    unlink(file.c_str());
    flock(descriptor, LOCK_UN); // Closing is not enough if the program has forked meanwhile.
    close(descriptor);
  }

private:
  fs::path file;
  int descriptor;
};

Cache openDefaultCache() {
  if (!settings().cacheDirectory.empty())
    return Cache(settings().cacheDirectory);
  fs::path base = environmentVariable("XDG_CACHE_HOME");
  if (base.empty())
    base = environmentVariable("HOME") + "/.cache";
  try {
    return Cache(base / "weft");
  } catch (const Failure &) {
    // Containers and batch jobs often have no home that they can write to.
    return Cache(fs::temp_directory_path() / ("weft-" + std::to_string(geteuid())));
  }
}

} // namespace

Cache::Cache(const fs::path &parent)
    : directory(fs::absolute(parent) / ("kernels-" + std::to_string(geteuid()))) {
  auto refuse = [&](const std::string &reason) {
    fail(cudaErrorOperatingSystem, "cannot keep kernels in '" + directory.string() + "': " +
                                       reason + "; set WEFT_CACHE_DIR to another directory");
  };
  std::error_code error;
  fs::create_directories(parent, error);
  if (error)
    refuse(error.message());
  struct stat status{};
  if ((mkdir(directory.c_str(), 0700) != 0 && errno != EEXIST) ||
      lstat(directory.c_str(), &status) != 0)
    refuse(std::strerror(errno));
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
      status.st_mode & (S_IWGRP | S_IWOTH))
    refuse("it is not a directory that only this user can write to");
}

fs::path Cache::createWorkDirectory() const {
  std::string name = directory / "work-XXXXXX";
  if (!mkdtemp(name.data()))
    fail(cudaErrorOperatingSystem, "cannot create '" + name + "': " + std::strerror(errno));
  return name;
}

std::optional<Cache::Sections> Cache::find(const std::string &name) const {
  return unpack(readFile(fileOf(name)).value_or(""));
}

void Cache::store(const std::string &name, const Sections &sections) const {
  fs::path work = createWorkDirectory();
  writeFile(work / name, pack(sections));
  fs::rename(work / name, fileOf(name));
  fs::remove(work);
}

Cache::Sections Cache::findOrBuild(const std::string &name, const Builder &build) const {
  if (std::optional<Sections> sections = find(name))
    return *sections;
  BuildLock lock(fileOf(name + ".lock"));
  if (std::optional<Sections> sections = find(name))
    return *sections;
  fs::path work = createWorkDirectory();
  Sections sections = build(work);
  store(name, sections);
  fs::remove_all(work);
  return sections;
}

const Cache &kernelCache() {
  static const Cache *const cache = new Cache(openDefaultCache());
  return *cache;
}

} // namespace weft::runtime
