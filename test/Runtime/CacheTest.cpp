//===- CacheTest.cpp - Compiled kernels on disk ---------------------------===//
#include "Compile/Cache.h"
#include "Compile/Digest.h"
#include "Compile/Files.h"
#include "Failures.h"

#include <gtest/gtest.h>

#include <atomic>
#include <set>
#include <sys/wait.h>
#include <thread>

namespace fs = std::filesystem;

namespace weft::runtime {
namespace {

using Names = std::set<std::string>;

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

  Names files() const {
    Names names;
    for (const fs::path &file : fs::directory_iterator(directory))
      names.insert(file.filename());
    return names;
  }

  void age(const std::string &name, int hours) const {
    fs::last_write_time(cache.fileOf(name),
                        fs::file_time_type::clock::now() - std::chrono::hours(hours));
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
  EXPECT_EQ(files(), (Names{"entry", "usage"}));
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

TEST_F(KernelCache, SixteenProcessesShareOneBuild) {
  for (int process = 0; process < 16; ++process)
    if (fork() == 0)
      _exit(fetch() == contents ? builds.load() : 100);
  int total = 0;
  for (int status = 0; wait(&status) > 0;)
    total += WIFEXITED(status) ? WEXITSTATUS(status) : 100;
  EXPECT_EQ(total, 1);
}

TEST_F(KernelCache, KilledWriterLeavesAWholeEntry) {
  const Cache::Sections large = {std::string(1 << 20, 'x')};
  cache.store("entry", large);
  for (int round = 0; round < 20; ++round) {
    pid_t writer = fork();
    if (writer == 0)
      while (true)
        cache.store("entry", large);
    usleep(500 + 150 * round);
    kill(writer, SIGKILL);
    waitpid(writer, nullptr, 0);
    EXPECT_TRUE(cache.find("entry") == large);
  }
}

TEST_F(KernelCache, KilledBuilderHoldsNobodyUp) {
  auto die = [](const fs::path &) -> Cache::Sections { _exit(raise(SIGKILL)); };
  if (fork() == 0)
    cache.findOrBuild("entry", die);
  wait(nullptr);
  EXPECT_TRUE(files().contains("entry.lock"));
  EXPECT_EQ(fetch(), contents);
}

TEST_F(KernelCache, BuildSurvivesTheDeletionOfTheCache) {
  auto build = [&](const fs::path &work) {
    if (++builds == 1)
      fs::remove_all(parent);
    writeFile(work / "output", "x");
    return contents;
  };
  EXPECT_EQ(cache.findOrBuild("entry", build), contents);
  EXPECT_EQ(cache.find("entry"), contents);
}

TEST_F(KernelCache, LeastRecentlyUsedEntriesAreEvicted) {
  const Cache small(parent, 4500);
  const Cache::Sections kilobyte = {std::string(1000, 'x')};
  small.store("record.tuning", {"{}"});
  age("record.tuning", 100);
  small.storeText("a.ttir", "for people");
  age("a.ttir", 100);
  int hours = 10;
  for (const char *name : {"a.kernel", "b.kernel", "c.kernel", "d.kernel"}) {
    small.store(name, kilobyte);
    age(name, --hours);
  }
  small.find("a.kernel");
  small.store("e.kernel", kilobyte);
  EXPECT_EQ(files(),
            (Names{"a.kernel", "a.ttir", "d.kernel", "e.kernel", "record.tuning", "usage"}));
}

TEST_F(KernelCache, OnlyOldLeftoversAreSwept) {
  fs::create_directory(cache.fileOf("work-old"));
  fs::create_directory(cache.fileOf("work-new"));
  writeFile(cache.fileOf("part-old"), "x");
  age("work-old", 2);
  age("part-old", 2);
  fetch();
  EXPECT_EQ(files(), (Names{"entry", "usage", "work-new"}));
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
