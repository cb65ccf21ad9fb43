//===- DataSegment.cpp - A module's variables on one device ---------------===//
#include "Core/DataSegment.h"

#include "Core/Context.h"
#include "weft/runtime_state.h"

namespace weft::runtime {

DataSegment::DataSegment(Context &context, Module &module) : context(context), module(module) {
  uint64_t sizeBytes = module.image().dataSizeBytes;
  if (sizeBytes == 0)
    return;
  MemoryKind kind = MemoryKind::Device;
  if (module.findSymbol("__weft_managed")) {
    kind = MemoryKind::Managed;
    // Each device has its own segment, but a managed variable is the same on all.
    int owner = cudaInvalidDeviceId;
    if (!module.managingDevice.compare_exchange_strong(owner, context.ordinal) &&
        owner != context.ordinal)
      fail(cudaErrorNotSupported,
           "a file with __managed__ variables can be used on one device only");
  }
  memory = static_cast<char *>(context.allocate(kind, sizeBytes, Allocation::Owner::Runtime));
  gridLaunch = addressOf("__weft_grid_launch");
  launchQueue = addressOf("__weft_launch_queue");
  output = addressOf("__weft_output");
  failure = addressOf("__weft_failure");
  initialise();
}

char *DataSegment::addressOf(std::string_view name) const {
  const DataSymbol *symbol = module.findSymbol(name);
  return symbol ? memory + symbol->offsetBytes : nullptr;
}

void DataSegment::initialise() {
  if (!memory)
    return;
  const ModuleImage &image = module.image();
  std::string data = image.data;
  for (uint64_t offset : image.relocations) {
    uintptr_t address = 0;
    data.resize(std::max(data.size(), offset + sizeof address));
    std::memcpy(&address, &data[offset], sizeof address);
    address += reinterpret_cast<uintptr_t>(memory);
    std::memcpy(&data[offset], &address, sizeof address);
  }
  if (!data.empty())
    context.upload(memory, data.data(), data.size());
  if (data.size() < image.dataSizeBytes)
    context.clear(memory + data.size(), image.dataSizeBytes - data.size());
  applyLimits();
}

void DataSegment::resize(Buffer &buffer, size_t bytes) {
  if (buffer.bytes == bytes)
    return;
  void *start = context.allocate(MemoryKind::Device, bytes, Allocation::Owner::Runtime);
  if (buffer.start)
    context.releaseOwn(buffer.start);
  buffer = {static_cast<unsigned char *>(start), bytes};
}

void DataSegment::applyLimits() {
  if (output) {
    resize(outputBuffer,
           roundUp(context.resourceLimits[cudaLimitPrintfFifoSize], sizeof(__weft_output_record)));
    __weft_output_state state = {outputBuffer.start, outputBuffer.bytes, 0};
    context.upload(output, &state, sizeof state);
  }
  if (launchQueue) {
    constexpr size_t leastBytes = 8 << 20, typicalLaunchBytes = 512;
    size_t launches = context.resourceLimits[cudaLimitDevRuntimePendingLaunchCount];
    resize(queueBuffer, std::max(leastBytes, typicalLaunchBytes * launches));
    __weft_launch_queue_state state = {queueBuffer.start, queueBuffer.bytes, 0};
    context.upload(launchQueue, &state, sizeof state);
  }
  if (char *heapPointer = addressOf("__weft_heap")) {
    void *heap = context.heap();
    context.upload(heapPointer, &heap, sizeof heap);
  }
}

} // namespace weft::runtime
