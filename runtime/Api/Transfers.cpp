//===- Transfers.cpp - The API for copies and fills -----------------------===//
#include "Api/Transfers.h"

#include "Api/Array.h"
#include "Graph/Capture.h"
#include "cuda_runtime_api.h"

using namespace weft::runtime;

namespace {

bool isEmpty(cudaExtent extent) { return !extent.width || !extent.height || !extent.depth; }

/// Returns whether the memory is the runtime's, and so could be checked.
bool checkBounds(const Pitched &memory, cudaExtent extent) {
  bool severalRows = extent.height > 1 || extent.depth > 1;
  require(!severalRows || memory.rowPitch >= extent.width, cudaErrorInvalidPitchValue);
  require(memory.start && (extent.depth == 1 || memory.rowsPerSlice >= extent.height));
  std::optional<Allocation> allocation = allocations().containing(memory.start);
  if (!allocation)
    return false;
  using Wide = unsigned __int128;
  Wide lastRow = Wide{extent.depth - 1} * memory.rowsPerSlice + extent.height - 1;
  require(lastRow <= SIZE_MAX &&
          lastRow * memory.rowPitch + extent.width <= allocation->bytesFrom(memory.start));
  return true;
}

/// Only a device that other libraries use too has memory that the runtime does not know.
void requireForeignMemory() { require(Context::selected().device.isShared()); }

/// Returns whether there is anything to do.
bool validate(const Copy &copy) {
  require(static_cast<unsigned>(copy.kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (isEmpty(copy.extent))
    return false;
  bool knowsTarget = checkBounds(copy.to, copy.extent),
       knowsSource = checkBounds(copy.from, copy.extent);
  // CUDA goes by the pointers, and programs get away with naming the wrong direction.
  if (!knowsTarget && !knowsSource && (copy.toDevice() || copy.fromDevice()))
    requireForeignMemory();
  return true;
}

bool validate(const Fill &fill) {
  cudaExtent extent = {fill.widthBytes, fill.height, 1};
  if (isEmpty(extent))
    return false;
  if (!checkBounds(fill.to, extent))
    requireForeignMemory();
  return true;
}

auto submission(const Copy &copy) {
  return [copy](cudaStream_t stream) { Context::selected().device.copyAsync(copy, stream); };
}

auto submission(const Fill &fill) {
  return [fill](cudaStream_t stream) { Context::selected().device.fill(fill, stream); };
}

void enqueueFill(const Fill &fill, cudaStream_t stream) {
  Context::current();
  if (validate(fill))
    enqueue(stream, cudaGraphNodeTypeMemset, submission(fill));
}

Copy planarCopy(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t widthBytes,
                size_t height, cudaMemcpyKind kind) {
  return {pitched(to, toPitch), pitched(from, fromPitch), {widthBytes, height, 1}, kind};
}

Fill byteFill(void *to, size_t pitch, int value, size_t widthBytes, size_t height) {
  return {pitched(to, pitch), widthBytes, height, static_cast<uint8_t>(value)};
}

/// A fill of memory that the host can read has finished when its blocking call returns.
cudaError_t finishFill(cudaError_t status, const void *to) {
  std::optional<Allocation> allocation = allocations().containing(to);
  bool hostCanRead = allocation && allocation->kind != MemoryKind::Device;
  return status == cudaSuccess && hostCanRead ? cudaStreamSynchronize(nullptr) : status;
}

} // namespace

void weft::runtime::copyNow(const Copy &copy) {
  Context &context = Context::current();
  if (!validate(copy))
    return;
  context.device.copy(copy);
  context.afterWait();
}

void weft::runtime::enqueueCopy(const Copy &copy, cudaStream_t stream) {
  Context::current();
  if (validate(copy))
    enqueue(stream, cudaGraphNodeTypeMemcpy, submission(copy));
}

Work weft::runtime::recordCopy(const Copy &copy) {
  return validate(copy) ? submission(copy) : Work();
}
Work weft::runtime::recordFill(const Fill &fill) {
  return validate(fill) ? submission(fill) : Work();
}

Copy weft::runtime::copyOf(const cudaMemcpy3DParms &parameters) {
  Copy copy;
  copy.kind = parameters.kind;
  copy.extent = parameters.extent;
  if (cudaArray_t array = parameters.srcArray ? parameters.srcArray : parameters.dstArray)
    copy.extent.width *= Array::of(array).elementBytes();
  auto side = [&](cudaArray_t handle, const cudaPitchedPtr &pointer, cudaPos position) {
    require(!handle != !pointer.ptr);
    if (handle) {
      const Array &array = Array::of(handle);
      return array.window({position.x * array.elementBytes(), position.y, position.z}, copy.extent);
    }
    Pitched memory = pitched(pointer.ptr, pointer.pitch, pointer.ysize);
    memory.start = memory.row(position.y, position.z) + position.x;
    return memory;
  };
  copy.to = side(parameters.dstArray, parameters.dstPtr, parameters.dstPos);
  copy.from = side(parameters.srcArray, parameters.srcPtr, parameters.srcPos);
  return copy;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
  return apiCall([&] { copyNow(linearCopy(to, from, bytes, kind)); });
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return apiCall([&] { enqueueCopy(linearCopy(to, from, bytes, kind), stream); });
}

cudaError_t cudaMemcpyPeer(void *to, int toDevice, const void *from, int fromDevice, size_t bytes) {
  return apiCall([&] {
    // This copy is ordered with the work of both devices.
    for (int ordinal : {toDevice, fromDevice}) {
      Device &device = Context::at(ordinal).device;
      device.activate();
      device.synchronize();
    }
    copyNow(linearCopy(to, from, bytes, cudaMemcpyDeviceToDevice));
    Context::current().synchronize();
  });
}

cudaError_t cudaMemcpyPeerAsync(void *to, int toDevice, const void *from, int fromDevice,
                                size_t bytes, cudaStream_t stream) {
  return apiCall([&] {
    Context::at(toDevice);
    Context::at(fromDevice);
    enqueueCopy(linearCopy(to, from, bytes, cudaMemcpyDeviceToDevice), stream);
  });
}

cudaError_t cudaMemcpy2D(void *to, size_t toPitch, const void *from, size_t fromPitch,
                         size_t widthBytes, size_t height, cudaMemcpyKind kind) {
  return apiCall(
      [&] { copyNow(planarCopy(to, toPitch, from, fromPitch, widthBytes, height, kind)); });
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t toPitch, const void *from, size_t fromPitch,
                              size_t widthBytes, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return apiCall([&] {
    enqueueCopy(planarCopy(to, toPitch, from, fromPitch, widthBytes, height, kind), stream);
  });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *copy) {
  return apiCall([&] { copyNow(copyOf(checked(copy))); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *copy, cudaStream_t stream) {
  return apiCall([&] { enqueueCopy(copyOf(checked(copy)), stream); });
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t widthBytes, size_t height,
                              cudaStream_t stream) {
  return apiCall([&] { enqueueFill(byteFill(to, pitch, value, widthBytes, height), stream); });
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t widthBytes, size_t height) {
  return finishFill(cudaMemset2DAsync(to, pitch, value, widthBytes, height), to);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
  return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

cudaError_t cudaMemset(void *to, int value, size_t bytes) {
  return cudaMemset2D(to, bytes, value, bytes, 1);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t stream) {
  return apiCall([&] {
    require(extent.depth <= 1 || extent.height <= to.ysize);
    Pitched memory = pitched(to.ptr, to.pitch, to.ysize);
    for (size_t z = 0; z < extent.depth; ++z)
      enqueueFill(byteFill(memory.row(0, z), to.pitch, value, extent.width, extent.height), stream);
  });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return finishFill(cudaMemset3DAsync(to, value, extent), to.ptr);
}
