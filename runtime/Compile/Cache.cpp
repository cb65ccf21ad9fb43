//===- Cache.cpp - Compiled kernels on disk -------------------------------===//
#include "Compile/Cache.h"

#include "Compile/Eviction.h"
#include "Compile/Files.h"
#include "Compile/LockedFile.h"
#include "Core/Error.h"
#include "Core/Settings.h"

#include <atomic>
#include <cstring>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace weft::runtime {
namespace {

/// More than the files of a typical compile.
constexpr uint64_t workBytes = 1 << 20;

bool isPrivate(const fs::path &directory) {
  struct stat status{};
  return lstat(directory.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/// Creates `directory` if it is missing. Returns zero, or why it cannot be used.
int ensurePrivate(const fs::path &directory) {
  std::error_code error;
  fs::create_directories(directory.parent_path(), error);
  if (error)
    return error.value();
  if (mkdir(directory.c_str(), 0700) != 0 && errno != EEXIST)
    return errno;
  return isPrivate(directory) ? 0 : EEXIST;
}

/// Asks for the space, since a quota does not show in the file system's figures.
bool hasRoom(const fs::path &work) {
  int probe = open((work / "probe").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  int error = probe < 0 ? errno : posix_fallocate(probe, 0, workBytes);
  close(probe);
  unlink((work / "probe").c_str());
  errno = error;
  return error == 0;
}

void removeQuietly(const fs::path &path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

fs::path temporaryDirectory() {
  std::string chosen = environmentVariable("TMPDIR");
  return fs::absolute(chosen.empty() ? "/tmp" : chosen);
}

Cache openDefaultCache() {
  const uint64_t limitBytes = uint64_t{settings().cacheMebibytes} << 20;
  if (!settings().cacheDirectory.empty())
    return Cache(settings().cacheDirectory, limitBytes);
  fs::path base = environmentVariable("XDG_CACHE_HOME");
  if (base.empty())
    base = environmentVariable("HOME") + "/.cache";
  try {
    if (Cache cache(base / "weft", limitBytes); isPrivate(cache.directory))
      return cache;
  } catch (const Failure &failure) {
    if (settings().log)
      report(failure.message);
  }
  // Containers and batch jobs often have no home that they can write to. Whoever owned this parent
  // could swap the directory inside it.
  fs::path parent = temporaryDirectory() / ("weft-" + std::to_string(geteuid()));
  mkdir(parent.c_str(), 0700);
  if (struct stat status{}; lstat(parent.c_str(), &status) == 0 && status.st_uid != geteuid())
    fail(cudaErrorOperatingSystem, "cannot keep kernels in '" + parent.string() +
                                       "': it is another user's; set WEFT_CACHE_DIR");
  return Cache(parent, limitBytes);
}

} // namespace

Cache::Cache(const fs::path &parent, uint64_t limitBytes)
    : directory(fs::absolute(parent) / ("kernels-" + std::to_string(geteuid()))),
      limitBytes(limitBytes) {
  // A full or read-only disk is not the user's mistake, and the program can do without it.
  if (int error = ensurePrivate(directory); error == EEXIST || error == ENOTDIR)
    fail(cudaErrorOperatingSystem,
         "cannot keep kernels in '" + directory.string() +
             "': it is not a directory that only this user can write to; set WEFT_CACHE_DIR to "
             "another directory");
}

std::optional<Sections> Cache::find(const std::string &name) const {
  if (!isPrivate(directory))
    return std::nullopt;
  std::optional<Sections> sections = unpackEntry(readFile(fileOf(name)).value_or(""));
  if (sections)
    utimensat(AT_FDCWD, fileOf(name).c_str(), nullptr, 0);
  return sections;
}

void Cache::store(const std::string &name, const Sections &sections) const {
  storeText(name, packEntry(sections));
}

void Cache::storeText(const std::string &name, std::string_view text) const {
  int error = ensurePrivate(directory);
  if (!error) {
    makeRoom(*this, text.size());
    error = replaceFile(fileOf(name), text);
  }
  static std::atomic_flag hasWarned;
  if (error && !hasWarned.test_and_set())
    report("warning: cannot keep kernels in '" + directory.string() + "': " + std::strerror(error) +
           "; the next run will compile them again");
}

Sections Cache::buildWhereThereIsRoom(const Builder &build) const {
  // The last is in memory, so it has room when every disk is full.
  std::vector<std::string> places = {temporaryDirectory() / "weft-work-XXXXXX",
                                     "/dev/shm/weft-work-XXXXXX"};
  if (isPrivate(directory)) {
    places.insert(places.begin(), directory / "work-XXXXXX");
    makeRoom(*this, std::min(workBytes, limitBytes / 10));
  }
  int error = 0;
  for (std::string &work : places) {
    if (!mkdtemp(work.data())) {
      error = errno;
      continue;
    }
    try {
      if (hasRoom(work)) {
        Sections sections = build(work);
        removeQuietly(work);
        return sections;
      }
    } catch (...) {
      if (hasRoom(work))
        throw;
    }
    error = errno;
    removeQuietly(work);
  }
  fail(cudaErrorOperatingSystem, "cannot compile in '" + directory.string() +
                                     "' or in a temporary directory: " + std::strerror(error));
}

Sections Cache::findOrBuild(const std::string &name, const Builder &build) const {
  if (std::optional<Sections> sections = find(name))
    return *sections;
  struct BuildLock {
    fs::path file;
    LockedFile lock{file, 60s};
    ~BuildLock() { unlink(file.c_str()); }
  };
  const BuildLock lock{fileOf(name + ".lock")};
  if (std::optional<Sections> sections = find(name))
    return *sections;
  Sections sections = buildWhereThereIsRoom(build);
  store(name, sections);
  return sections;
}

const Cache &kernelCache() {
  static const Cache *const cache = new Cache(openDefaultCache());
  return *cache;
}

} // namespace weft::runtime
