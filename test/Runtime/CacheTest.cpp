//===- CacheTest.cpp - Compiled kernels on disk ---------------------------===//
#include "Compile/Cache.h"
#include "Compile/Digest.h"
#include "Compile/Files.h"
#include "Failures.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace fs = std::filesystem;

namespace weft::runtime {
namespace {

class KernelCache : public testing::Test {
protected:
  ~KernelCache() override { fs::remove_all(parent); }

  Cache::Sections fetch() {
    return cache.findOrBuild("entry", [&](const fs::path &work) {
      ++builds;
      writeFile(work / "litter", "x");
      return contents;
    });
  }

  const fs::path parent = fs::path(testing::TempDir()) / ("weft cache " + std::to_string(getpid()));
  const Cache cache{parent};
  const fs::path directory = cache.fileOf("entry").parent_path();
  const Cache::Sections contents = {std::string("code\0!", 6), "", "manifest"};
  std::atomic<int> builds = 0;
};

TEST_F(KernelCache, EntryIsBuiltOnceAndNothingElseIsLeft) {
  EXPECT_EQ(fetch(), contents);
  EXPECT_EQ(fetch(), contents);
  EXPECT_EQ(builds, 1);
  EXPECT_EQ(std::distance(fs::directory_iterator(directory), {}), 1);
  EXPECT_TRUE(readFile(cache.fileOf("entry"))->starts_with(contents[0]));
}

TEST_F(KernelCache, DamagedEntriesAreRebuilt) {
  fetch();
  std::string intact = *readFile(cache.fileOf("entry")), flipped = intact;
  flipped[1] ^= 1;
  for (const std::string &damaged : {flipped, intact.substr(0, intact.size() - 1), std::string()}) {
    writeFile(cache.fileOf("entry"), damaged);
    EXPECT_EQ(fetch(), contents);
  }
  EXPECT_EQ(builds, 4);
}

TEST_F(KernelCache, FailedBuildStoresNothing) {
  auto broken = [](const fs::path &) -> Cache::Sections { fail(cudaErrorUnknown); };
  EXPECT_EQ(failureOf([&] { cache.findOrBuild("entry", broken); }), cudaErrorUnknown);
  EXPECT_FALSE(cache.find("entry"));
  EXPECT_EQ(fetch(), contents);
}

TEST_F(KernelCache, ConcurrentMissesShareOneBuild) {
  {
    std::vector<std::jthread> threads(6);
    for (std::jthread &thread : threads)
      thread = std::jthread([&] { EXPECT_EQ(fetch(), contents); });
  }
  EXPECT_EQ(builds, 1);
}

TEST_F(KernelCache, DirectoryIsPrivate) {
  EXPECT_EQ(fs::status(directory).permissions(), fs::perms::owner_all);
  fs::permissions(directory, fs::perms::all);
  EXPECT_EQ(failureOf([&] { return Cache(parent); }), cudaErrorOperatingSystem);
}

TEST_F(KernelCache, FileInPlaceOfTheDirectoryIsRefused) {
  writeFile(parent / "file", "");
  EXPECT_EQ(failureOf([&] { return Cache(parent / "file"); }), cudaErrorOperatingSystem);
}

TEST(Digest, DependsOnWherePartsEnd) { EXPECT_NE(digestOf({"ab", "c"}), digestOf({"a", "bc"})); }

} // namespace
} // namespace weft::runtime
