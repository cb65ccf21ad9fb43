//===- CpuTest.cpp - The thread pool, and kernels that run on it ----------===//
#include "Cpu/CpuProgram.h"
#include "Cpu/Pages.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>
#include <latch>
#include <set>
#include <sys/mman.h>

namespace weft::runtime {
namespace {

TEST(ThreadPool, EveryIndexRunsOnce) {
  ThreadPool pool(5);
  for (int repeat = 0; repeat < 20; ++repeat)
    for (uint64_t count : {0, 1, 2, 5, 6, 161, 10007}) {
      std::vector<int> runs(count);
      pool.run(count, [&](uint64_t begin, uint64_t end) {
        while (begin < end)
          ++runs[begin++];
      });
      ASSERT_EQ(runs, std::vector<int>(count, 1));
    }
}

TEST(ThreadPool, AsManyChunksAsThreadsRunAtOnce) {
  ThreadPool pool(4);
  std::latch arrived(4);
  pool.run(4, [&](uint64_t begin, uint64_t end) {
    EXPECT_EQ(end - begin, 1U);
    arrived.arrive_and_wait();
  });
}

TEST(ThreadPool, SeveralCallersShareIt) {
  ThreadPool pool(3);
  std::atomic<uint64_t> total = 0;
  {
    std::vector<std::jthread> callers(3);
    for (std::jthread &caller : callers)
      caller = std::jthread([&] {
        for (int job = 0; job < 50; ++job)
          pool.run(100, [&](uint64_t begin, uint64_t end) { total += end - begin; });
      });
  }
  EXPECT_EQ(total, 3U * 50 * 100);
}

TEST(Pages, AreAlignedZeroedAndHaveMargins) {
  for (size_t bytes : {1, 4096, (2 << 20) - 1, 2 << 20, 5 << 20}) {
    auto *start = static_cast<char *>(allocatePages(bytes));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(start) % 256, 0U);
    EXPECT_TRUE(std::all_of(start - 256, start + bytes + 256, [](char byte) { return byte == 0; }));
    std::memset(start - 256, 1, bytes + 512);
    freePages(start, bytes);
  }
  EXPECT_EQ(allocatePages(size_t{1} << 60), nullptr);
}

/// Stands in for a compiled kernel.
class CpuKernel : public testing::Test {
protected:
  using Body = std::function<void(const uint64_t *arguments, const uint32_t *grid, uint64_t program,
                                  void *workspace)>;

  void run(CpuEngine &engine, const Launch &launch, Body body, int launches = 1) {
    static Body current;
    current = std::move(body);
    auto entry = [](const uint64_t *arguments, const uint32_t *grid, uint64_t begin, uint64_t end,
                    void *workspace) {
      for (; begin < end; ++begin)
        current(arguments, grid, begin, workspace);
    };
    CpuProgram program(manifest, entry, workspaceBytes, engine);
    while (launches--)
      program.launch(launch, nullptr);
  }

  void add(Argument::Kind kind) { manifest.arguments.push_back({kind, "", ""}); }

  static constexpr uint64_t workspaceBytes = 1000;
  Manifest manifest;
};

TEST_F(CpuKernel, EveryProgramRunsOnceWhetherOrNotTheLaunchIsTiny) {
  CpuEngine engine(3, false);
  manifest.grid.divide = {4, 1, 1};
  std::vector<int> runs(3 * 2);
  run(
      engine, {{9, 2}, 32},
      [&](auto, const uint32_t *grid, uint64_t program, auto) { runs.at(program) += grid[0]; },
      100);
  EXPECT_EQ(runs, std::vector<int>(3 * 2, 3 * 100));
}

TEST_F(CpuKernel, EachThreadHasItsOwnScratchAndWorkspace) {
  CpuEngine engine(3, false);
  manifest.scratchBytes = 100;
  manifest.shared = Manifest::SharedMemory::Scratch;
  add(Argument::Kind::Scratch);
  std::latch filled(3);
  run(engine, {3, 32, nullptr, 400, nullptr, /*cooperative=*/true},
      [&](const uint64_t *arguments, auto, uint64_t program, void *workspace) {
        auto *scratch = reinterpret_cast<char *>(arguments[0]);
        EXPECT_EQ(arguments[0] % 256, 0U);
        std::memset(scratch, static_cast<int>(program), 500);
        std::memset(workspace, 9, workspaceBytes);
        filled.arrive_and_wait();
        EXPECT_EQ(std::count(scratch, scratch + 500, program), 500);
      });
}

TEST_F(CpuKernel, CheckedPersistentGridSharesOneScratch) {
  CpuEngine engine(1, /*checking=*/true);
  manifest.grid.persistent = true;
  manifest.scratchBytes = 4096;
  add(Argument::Kind::Scratch);
  add(Argument::Kind::SharedOffset);
  add(Argument::Kind::Sink);
  std::set<uint64_t> programs;
  run(engine, {{50, 50}, 32},
      [&](const uint64_t *arguments, const uint32_t *grid, uint64_t program, auto) {
        EXPECT_EQ(grid[1], 1U);
        EXPECT_EQ(arguments[1], 0U);
        EXPECT_GE(arguments[2] - arguments[0], grid[0] * 4096U);
        programs.insert(program);
      });
  EXPECT_EQ(programs, (std::set<uint64_t>{0, 1, 2}));
}

TEST_F(CpuKernel, HostsFloatingPointModeDoesNotReachIt) {
  CpuEngine engine(1, false);
  std::fesetround(FE_UPWARD);
  int inKernel = -1;
  run(engine, {1, 1}, [&](auto...) { inKernel = std::fegetround(); });
  EXPECT_EQ(inKernel, FE_TONEAREST);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
}

volatile char *unreadablePage() {
  return static_cast<char *>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

TEST_F(CpuKernel, BadAccessBecomesAnErrorAndStopsLaterKernels) {
  CpuEngine engine(2, false);
  volatile char *page = unreadablePage();
  run(engine, {8, 32}, [&](auto, auto, uint64_t program, auto) { page[program] = 1; });
  EXPECT_EQ(engine.fault, cudaErrorIllegalAddress);
  run(engine, {8, 32}, [&](auto...) { ADD_FAILURE(); });
}

TEST_F(CpuKernel, BadAccessByTheHostStillCrashes) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  CpuEngine engine(1, false);
  run(engine, {1, 1}, [](auto...) {});
  EXPECT_EXIT(*unreadablePage() = 1, testing::KilledBySignal(SIGSEGV), "");
}

} // namespace
} // namespace weft::runtime
