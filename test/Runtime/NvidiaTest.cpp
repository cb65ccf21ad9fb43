//===- NvidiaTest.cpp - What reaches NVIDIA's driver ----------------------===//
#include "Failures.h"
#include "MockDriver.h"
#include "Nvidia/NvidiaDevice.h"

#include <gtest/gtest.h>

namespace weft::runtime {
namespace {

using Kind = Argument::Kind;
using Extent = std::array<unsigned, 3>;
using Words = std::vector<uint64_t>;

class Nvidia : public testing::Test {
protected:
  Nvidia() {
    mock::state() = {};
    device.activate();
    kernel.code = "\177ELF";
    kernel.triton = {"entry", 128, 0, {0, 0}};
  }

  void add(Kind kind, uint32_t index = 0, uint32_t offsetBytes = 0, uint32_t sizeBytes = 0) {
    kernel.manifest.arguments.push_back({kind, "", "", index, offsetBytes, sizeBytes});
  }

  mock::RecordedLaunch run(const Launch &launch, void *globals = nullptr) {
    if (!program)
      program = device.load(kernel);
    mock::state().argumentCount =
        kernel.manifest.arguments.size() + kernel.triton.hiddenScratchBytes.size();
    program->launch(launch, globals);
    return mock::state().launches.back();
  }

  Devices devices = openNvidiaDevices();
  Device &device = *devices.front();
  CompiledKernel kernel;
  std::unique_ptr<Program> program;
};

TEST_F(Nvidia, ArgumentsFollowTheManifestAndEndWithTritonsOwn) {
  add(Kind::Parameter, 1, 2, 2);
  add(Kind::Parameter, 0, 0, 8);
  add(Kind::GridDim, 1);
  add(Kind::BlockDim, 2);
  add(Kind::DynamicSharedBytes);
  add(Kind::Globals);
  uint64_t first = 1ULL << 40;
  std::array<uint16_t, 3> second = {7, 8, 9};
  void *parameters[] = {&first, second.data()};
  auto launch = run({{2, 3, 4}, {5, 6, 7}, parameters, 24}, reinterpret_cast<void *>(512));
  EXPECT_EQ(launch.arguments, (Words{8, first, 3, 7, 24, 512, 0, 0}));
  EXPECT_EQ(launch.grid, (Extent{2, 3, 4}));
  EXPECT_EQ(launch.block, (Extent{128, 1, 1}));
  EXPECT_EQ(launch.sharedBytes, 0U);
  EXPECT_TRUE(mock::state().allocationSizes.empty());
}

TEST_F(Nvidia, GridIsScaledThenPermuted) {
  kernel.manifest.grid = {{1, 2, 1}, {4, 1, 1}, {1, 2, 0}};
  EXPECT_EQ(run({{9, 5, 7}, 32}).grid, (Extent{7, 3, 10}));
  EXPECT_TRUE(program->plan.fits(4 * 65535, {INT_MAX, 65535, 65535}));
  EXPECT_FALSE(program->plan.fits(4 * 65535 + 1, {INT_MAX, 65535, 65535}));
}

TEST_F(Nvidia, NativeSharedMemoryFollowsTritonsAndOptsIn) {
  kernel.manifest.shared = Manifest::SharedMemory::Native;
  kernel.manifest.staticSharedBytes = 1000;
  kernel.triton.sharedBytes = 130;
  add(Kind::SharedOffset);
  auto launch = run({1, 32, nullptr, 60000});
  EXPECT_EQ(launch.arguments[0], 256U);
  EXPECT_EQ(launch.sharedBytes, 256U + 1000 + 60000);
  EXPECT_EQ(failureOf([&] { run({1, 32, nullptr, mock::optInSharedBytes - 1000}); }),
            cudaErrorLaunchOutOfResources);
}

TEST_F(Nvidia, TritonsOwnLargeSharedMemoryOptsIn) {
  kernel.triton.sharedBytes = 64 << 10;
  EXPECT_EQ(run({1, 32, nullptr, 100}).sharedBytes, 64U << 10);
}

class Persistent : public Nvidia {
protected:
  Persistent() {
    kernel.manifest.grid.persistent = true;
    kernel.manifest.shared = Manifest::SharedMemory::Scratch;
    kernel.manifest.scratchBytes = 300;
    add(Kind::Scratch);
    add(Kind::ScratchStride);
  }

  static constexpr unsigned resident = mock::multiprocessors * mock::blocksPerMultiprocessor;
};

TEST_F(Persistent, GridIsNoLargerThanTheWorkOrTheDevice) {
  EXPECT_EQ(run({{2, 2, 2}, 32}).grid, (Extent{8, 1, 1}));
  auto launch = run({{1000, 1000}, 32, nullptr, 300});
  EXPECT_EQ(launch.grid, (Extent{resident, 1, 1}));
  EXPECT_EQ(launch.arguments[1], 768U);
  EXPECT_GE(mock::state().allocationSizes.back(), 768U * resident);
}

TEST_F(Persistent, HugeScratchShrinksTheGrid) {
  kernel.manifest.scratchBytes = 256 << 20;
  EXPECT_EQ(run({1000, 32}).grid, (Extent{4, 1, 1}));
}

TEST_F(Persistent, EachStreamHasItsOwnScratch) {
  cudaStream_t first = device.createStream({}), second = device.createStream({});
  uint64_t scratch = run({4, 32, nullptr, 0, first}).arguments[0];
  EXPECT_NE(run({4, 32, nullptr, 0, second}).arguments[0], scratch);
  EXPECT_EQ(run({2, 32, nullptr, 0, first}).arguments[0], scratch);
  EXPECT_TRUE(mock::state().synchronizedStreams.empty());

  // The old buffer is freed only once the launches that use it are over.
  run({20, 32, nullptr, 0, first});
  EXPECT_EQ(mock::state().synchronizedStreams, std::vector{first});
}

TEST_F(Persistent, CapturedLaunchOwnsItsScratch) {
  cudaStream_t stream = mock::state().capturedStream = device.createStream({});
  EXPECT_NE(run({4, 32, nullptr, 0, stream}).arguments[0], 0U);
  EXPECT_TRUE(mock::state().allocationSizes.empty());
  EXPECT_TRUE(mock::state().pooled.empty());
}

TEST_F(Persistent, TritonsScratchFollowsWefts) {
  kernel.triton.hiddenScratchBytes = {128, 0};
  Words arguments = run({4, 32}).arguments;
  EXPECT_EQ(arguments[2], arguments[0] + 4 * 512);
  EXPECT_EQ(arguments[3], 0U);
  EXPECT_EQ(mock::state().allocationSizes.back(), 4U * (512 + 128));
}

TEST_F(Persistent, CooperativeLaunchNeedsEveryBlockResident) {
  EXPECT_TRUE(run({resident, 32, nullptr, 0, nullptr, true}).cooperative);
  EXPECT_EQ(failureOf([&] { run({resident + 1, 32, nullptr, 0, nullptr, true}); }),
            cudaErrorCooperativeLaunchTooLarge);
}

TEST_F(Nvidia, SinkIsAllocatedOnce) {
  add(Kind::Sink);
  EXPECT_NE(run({1, 32}).arguments[0], 0U);
  device.load(kernel);
  EXPECT_EQ(mock::state().allocationSizes, std::vector<size_t>{sinkBytes});
}

TEST_F(Nvidia, RefusedBinaryIsAnError) {
  kernel.code = "junk";
  EXPECT_EQ(failureOf([&] { device.load(kernel); }), cudaErrorInvalidKernelImage);
}

TEST_F(Nvidia, PitchedCopyNamesEachSidesMemory) {
  static_assert(sizeof(DriverCopy) == 200 && offsetof(DriverCopy, to) == 88);
  char host = 0, onDevice = 0;
  device.copy({{&onDevice, 512}, {&host, 40}, {36, 5, 1}, cudaMemcpyHostToDevice});
  const DriverCopy &copy = mock::state().lastCopy;
  EXPECT_EQ(copy.from.memory, DriverCopy::Memory::Host);
  EXPECT_EQ(copy.from.hostAddress, &host);
  EXPECT_EQ(copy.to.memory, DriverCopy::Memory::Unified);
  EXPECT_EQ(copy.to.deviceAddress, &onDevice);
  EXPECT_EQ((Words{copy.from.pitch, copy.to.pitch, copy.to.height, copy.widthBytes, copy.height}),
            (Words{40, 512, 5, 36, 5}));
}

TEST_F(Nvidia, EachThreadNeedsActivating) {
  std::thread([&] {
    EXPECT_EQ(failureOf([&] { device.synchronize(); }), cudaErrorDeviceUninitialized);
    device.activate();
    EXPECT_EQ(failureOf([&] { device.synchronize(); }), cudaSuccess);
  }).join();
}

TEST_F(Nvidia, BusyStreamIsNotAFailure) { EXPECT_FALSE(device.isDone(device.createStream({}))); }

TEST_F(Nvidia, TargetIsTheComputeCapability) { EXPECT_EQ(device.compileTarget().name, "cuda:90"); }

} // namespace
} // namespace weft::runtime
