//===- NvidiaProgram.cpp - A kernel that Triton has compiled for a GPU ----===//
#include "Nvidia/NvidiaProgram.h"

#include "Compile/Compiler.h"

#include <algorithm>
#include <alloca.h>

namespace weft::runtime {
namespace {

/// A persistent grid with large scratch gets fewer members than would fit, to stay within this.
constexpr uint64_t maxScratchBytes = 1 << 30;

/// A kernel has to ask before it uses more shared memory than this.
constexpr uint32_t defaultSharedBytes = 48 << 10;

} // namespace

void GpuScratch::release(Buffer &buffer, cudaStream_t stream) {
  if (!buffer.start)
    return;
  check(driver().cuStreamSynchronize(stream));
  check(driver().cuMemFree(buffer.start));
  buffer = {};
}

char *GpuScratch::reserve(cudaStream_t stream, size_t bytes) {
  Buffer &buffer = buffers[StreamKey(stream)];
  if (bytes > buffer.bytes) {
    // Growing waits for the stream, so it should be rare.
    bytes = std::max(bytes, std::min(2 * buffer.bytes, maxScratchBytes));
    release(buffer, stream);
    buffer = {query(driver().cuMemAlloc, bytes), bytes};
  }
  return static_cast<char *>(buffer.start);
}

void GpuScratch::forget(cudaStream_t stream) {
  std::lock_guard lock(mutex);
  if (auto entry = buffers.extract(StreamKey(stream)))
    release(entry.mapped(), stream);
}

void *GpuScratch::sink() {
  std::lock_guard lock(mutex);
  if (!sinkStart)
    sinkStart = query(driver().cuMemAlloc, sinkBytes);
  return sinkStart;
}

NvidiaProgram::NvidiaProgram(const CompiledKernel &kernel, Device &device, GpuScratch &scratch)
    : Program(kernel.manifest), triton(kernel.triton), name(demangle(kernel.manifest.kernel)),
      multiprocessors(device.attribute(cudaDevAttrMultiProcessorCount)), scratch(scratch),
      function(kernel, triton.entry, device) {
  if (kernel.manifest.shared == Manifest::SharedMemory::Native ||
      function.staticSharedBytes + triton.sharedBytes > defaultSharedBytes)
    function.allowAllSharedMemory();

  fixedBindings.sharedOffset = roundUp(triton.sharedBytes, 128);
  if (plan.uses(Argument::Kind::Sink))
    fixedBindings.sink = scratch.sink();
}

uint32_t NvidiaProgram::sharedBytesFor(const Launch &launch) const {
  std::optional<uint64_t> nativeBytes = plan.nativeSharedBytes(launch);
  uint64_t bytes = nativeBytes ? fixedBindings.sharedOffset + *nativeBytes : triton.sharedBytes;
  if (bytes > function.maxSharedBytes)
    fail(cudaErrorLaunchOutOfResources,
         "kernel '" + name + "' needs " + std::to_string(bytes) + " bytes of shared memory, " +
             std::to_string(triton.sharedBytes) + " of them for Triton, and the GPU has " +
             std::to_string(function.maxSharedBytes));
  return bytes;
}

uint64_t NvidiaProgram::residentPrograms(uint32_t sharedBytes, uint64_t scratchStride) {
  uint64_t known = knownOccupancy.load();
  if (known == 0 || known >> 32 != sharedBytes) {
    int each = query(driver().cuOccupancyMaxActiveBlocksPerMultiprocessor, function.handle,
                     static_cast<int>(triton.threads), sharedBytes);
    knownOccupancy = known = uint64_t{sharedBytes} << 32 | each * multiprocessors;
  }
  uint64_t affordable = maxScratchBytes / std::max<uint64_t>(scratchStride, 1);
  return std::max<uint64_t>(1, std::min(known & UINT32_MAX, affordable));
}

void NvidiaProgram::launch(const Launch &launch, void *globals) {
  const uint32_t sharedBytes = sharedBytesFor(launch);
  const uint64_t stride = plan.uses(Argument::Kind::Scratch) ? plan.scratchStride(launch) : 0;
  ProgramGrid programs = plan.programs(launch.grid);
  if (plan.persistent()) {
    uint64_t resident = residentPrograms(sharedBytes, stride);
    require(!launch.cooperative || programs.total() <= resident,
            cudaErrorCooperativeLaunchTooLarge);
    programs = {{std::min(programs.total(), resident), 1, 1}};
  }

  // Weft's scratch comes first in the buffer, and then Triton's.
  auto regionBytes = [&](uint64_t each) { return roundUp(each * programs.total(), 256); };
  uint64_t scratchBytes = regionBytes(stride);
  for (uint64_t each : triton.hiddenScratchBytes)
    scratchBytes += regionBytes(each);

  auto submit = [&](char *buffer) {
    const size_t count = plan.argumentCount() + triton.hiddenScratchBytes.size();
    auto *words = static_cast<uint64_t *>(alloca(count * sizeof(uint64_t)));
    Bindings bindings = fixedBindings;
    bindings.globals = globals;
    bindings.scratch = buffer;
    plan.fillArguments(words, launch, bindings);
    uint64_t *hidden = words + plan.argumentCount();
    uint64_t next = reinterpret_cast<uintptr_t>(buffer) + regionBytes(stride);
    for (uint64_t each : triton.hiddenScratchBytes) {
      *hidden++ = each ? next : 0;
      next += regionBytes(each);
    }
    auto [x, y, z] = programs.counts;
    function.launch(launch, dim3(x, y, z), triton.threads, sharedBytes, {words, count});
  };
  if (scratchBytes)
    scratch.lend(launch.stream, scratchBytes, submit);
  else
    submit(nullptr);
}

} // namespace weft::runtime
