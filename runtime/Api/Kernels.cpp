//===- Kernels.cpp - The API for launching and asking about kernels -------===//
#include "Api/Textures.h"
#include "Core/ChildLaunches.h"
#include "Graph/Capture.h"
#include "cuda_runtime_api.h"

using namespace weft::runtime;

namespace {

Kernel &findKernel(const void *stub) { return Kernel::find(Context::current(), stub); }

void submit(const void *stub, const Launch &launch) {
  Kernel &kernel = findKernel(stub);
  kernel.validate(launch);
  refreshTextureReferences();
  if (captures().isCapturing(launch.stream))
    captures().add(launch.stream, cudaGraphNodeTypeKernel, RecordedLaunch(stub, kernel, launch));
  else
    launchWithChildren(kernel, launch);
}

} // namespace

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t sharedBytes, cudaStream_t stream) {
  return apiCall([&] { submit(kernel, {grid, block, arguments, sharedBytes, stream}); });
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
  return apiCall(
      [&] { submit(kernel, {grid, block, arguments, sharedBytes, stream, /*cooperative=*/true}); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments) {
  return apiCall([&] {
    Launch launch = {checked(config).gridDim, config->blockDim, arguments, config->dynamicSmemBytes,
                     config->stream};
    for (const cudaLaunchAttribute &attribute : std::span(config->attrs, config->numAttrs)) {
      // The others are hints, or only allow a launch to start sooner.
      if (attribute.id == cudaLaunchAttributeCooperative)
        launch.cooperative = attribute.val.cooperative;
      else
        require(attribute.id == cudaLaunchAttributeIgnore ||
                    attribute.id == cudaLaunchAttributePriority ||
                    attribute.id == cudaLaunchAttributeAccessPolicyWindow ||
                    attribute.id == cudaLaunchAttributeProgrammaticStreamSerialization,
                cudaErrorNotSupported);
    }
    submit(kernel, launch);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *stub) {
  return apiCall([&] {
    Kernel &kernel = findKernel(stub);
    Device &device = kernel.context.device;
    checked(attributes) = {};
    attributes->sharedSizeBytes = kernel.signature.staticSharedBytes;
    attributes->maxThreadsPerBlock = static_cast<int>(kernel.signature.maxThreadsPerBlock);
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(kernel.maxDynamicSharedBytes);
    attributes->preferredShmemCarveout = kernel.preferredCarveout;
    attributes->binaryVersion = 10 * device.attribute(cudaDevAttrComputeCapabilityMajor) +
                                device.attribute(cudaDevAttrComputeCapabilityMinor);
    attributes->ptxVersion = static_cast<int>(kernel.signature.computeCapability);
    // Each variant has its own count. This one never limits occupancy, as in Weft's own answers.
    attributes->numRegs = 32;
  });
}

cudaError_t cudaFuncSetAttribute(const void *stub, cudaFuncAttribute attribute, int value) {
  return apiCall([&] {
    Kernel &kernel = findKernel(stub);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      require(value >= 0 && size_t{kernel.signature.staticSharedBytes} + value <=
                                kernel.context.limits.sharedBytesOptIn);
      kernel.maxDynamicSharedBytes = value;
    } else {
      require(attribute == cudaFuncAttributePreferredSharedMemoryCarveout &&
              value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
      kernel.preferredCarveout = value;
    }
  });
}

// These are preferences, which CUDA may disregard too.
cudaError_t cudaFuncSetCacheConfig(const void *stub, cudaFuncCache) {
  return apiCall([&] { findKernel(stub); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void *stub, cudaSharedMemConfig) {
  return apiCall([&] { findKernel(stub); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub,
                                                          int blockThreads, size_t sharedBytes) {
  return apiCall([&] {
    require(blockThreads > 0);
    checked(blocks) = static_cast<int>(findKernel(stub).residentBlocks(blockThreads, sharedBytes));
  });
}
