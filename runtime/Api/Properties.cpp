//===- Properties.cpp - The API for asking about devices ------------------===//
//
// `cudaDeviceProp` is filled in from attributes, so the two cannot disagree.
//
//===----------------------------------------------------------------------===//
#include "Core/Context.h"
#include "cuda_runtime_api.h"

#include <cstdio>

using namespace weft::runtime;

namespace {

struct Property {
  cudaDeviceAttr attribute;
  void (*store)(cudaDeviceProp &properties, int value);
};

#define WEFT_PROPERTY(field, attribute)                                                            \
  {cudaDevAttr##attribute, [](cudaDeviceProp &properties, int value) { properties.field = value; }}

constexpr Property propertyTable[] = {
    WEFT_PROPERTY(totalConstMem, TotalConstantMemory),
    WEFT_PROPERTY(memPitch, MaxPitch),
    WEFT_PROPERTY(sharedMemPerBlock, MaxSharedMemoryPerBlock),
    WEFT_PROPERTY(sharedMemPerBlockOptin, MaxSharedMemoryPerBlockOptin),
    WEFT_PROPERTY(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor),
    WEFT_PROPERTY(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock),
    WEFT_PROPERTY(textureAlignment, TextureAlignment),
    WEFT_PROPERTY(texturePitchAlignment, TexturePitchAlignment),
    WEFT_PROPERTY(surfaceAlignment, SurfaceAlignment),
    WEFT_PROPERTY(major, ComputeCapabilityMajor),
    WEFT_PROPERTY(minor, ComputeCapabilityMinor),
    WEFT_PROPERTY(warpSize, WarpSize),
    WEFT_PROPERTY(multiProcessorCount, MultiProcessorCount),
    WEFT_PROPERTY(maxThreadsPerBlock, MaxThreadsPerBlock),
    WEFT_PROPERTY(maxThreadsDim[0], MaxBlockDimX),
    WEFT_PROPERTY(maxThreadsDim[1], MaxBlockDimY),
    WEFT_PROPERTY(maxThreadsDim[2], MaxBlockDimZ),
    WEFT_PROPERTY(maxGridSize[0], MaxGridDimX),
    WEFT_PROPERTY(maxGridSize[1], MaxGridDimY),
    WEFT_PROPERTY(maxGridSize[2], MaxGridDimZ),
    WEFT_PROPERTY(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor),
    WEFT_PROPERTY(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor),
    WEFT_PROPERTY(regsPerBlock, MaxRegistersPerBlock),
    WEFT_PROPERTY(regsPerMultiprocessor, MaxRegistersPerMultiprocessor),
    WEFT_PROPERTY(clockRate, ClockRate),
    WEFT_PROPERTY(memoryClockRate, MemoryClockRate),
    WEFT_PROPERTY(memoryBusWidth, GlobalMemoryBusWidth),
    WEFT_PROPERTY(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio),
    WEFT_PROPERTY(l2CacheSize, L2CacheSize),
    WEFT_PROPERTY(persistingL2CacheMaxSize, MaxPersistingL2CacheSize),
    WEFT_PROPERTY(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize),
    WEFT_PROPERTY(globalL1CacheSupported, GlobalL1CacheSupported),
    WEFT_PROPERTY(localL1CacheSupported, LocalL1CacheSupported),
    WEFT_PROPERTY(maxTexture1D, MaxTexture1DWidth),
    WEFT_PROPERTY(maxTexture1DLinear, MaxTexture1DLinearWidth),
    WEFT_PROPERTY(maxTexture1DLayered[0], MaxTexture1DLayeredWidth),
    WEFT_PROPERTY(maxTexture1DLayered[1], MaxTexture1DLayeredLayers),
    WEFT_PROPERTY(maxTexture2D[0], MaxTexture2DWidth),
    WEFT_PROPERTY(maxTexture2D[1], MaxTexture2DHeight),
    WEFT_PROPERTY(maxTexture2DLinear[0], MaxTexture2DLinearWidth),
    WEFT_PROPERTY(maxTexture2DLinear[1], MaxTexture2DLinearHeight),
    WEFT_PROPERTY(maxTexture2DLinear[2], MaxTexture2DLinearPitch),
    WEFT_PROPERTY(maxTexture2DLayered[0], MaxTexture2DLayeredWidth),
    WEFT_PROPERTY(maxTexture2DLayered[1], MaxTexture2DLayeredHeight),
    WEFT_PROPERTY(maxTexture2DLayered[2], MaxTexture2DLayeredLayers),
    WEFT_PROPERTY(maxTexture3D[0], MaxTexture3DWidth),
    WEFT_PROPERTY(maxTexture3D[1], MaxTexture3DHeight),
    WEFT_PROPERTY(maxTexture3D[2], MaxTexture3DDepth),
    WEFT_PROPERTY(deviceOverlap, GpuOverlap),
    WEFT_PROPERTY(asyncEngineCount, AsyncEngineCount),
    WEFT_PROPERTY(concurrentKernels, ConcurrentKernels),
    WEFT_PROPERTY(streamPrioritiesSupported, StreamPrioritiesSupported),
    WEFT_PROPERTY(computeMode, ComputeMode),
    WEFT_PROPERTY(kernelExecTimeoutEnabled, KernelExecTimeout),
    WEFT_PROPERTY(computePreemptionSupported, ComputePreemptionSupported),
    WEFT_PROPERTY(cooperativeLaunch, CooperativeLaunch),
    WEFT_PROPERTY(integrated, Integrated),
    WEFT_PROPERTY(ECCEnabled, EccEnabled),
    WEFT_PROPERTY(tccDriver, TccDriver),
    WEFT_PROPERTY(isMultiGpuBoard, IsMultiGpuBoard),
    WEFT_PROPERTY(multiGpuBoardGroupID, MultiGpuBoardGroupID),
    WEFT_PROPERTY(pciBusID, PciBusId),
    WEFT_PROPERTY(pciDeviceID, PciDeviceId),
    WEFT_PROPERTY(pciDomainID, PciDomainId),
    WEFT_PROPERTY(unifiedAddressing, UnifiedAddressing),
    WEFT_PROPERTY(canMapHostMemory, CanMapHostMemory),
    WEFT_PROPERTY(hostRegisterSupported, HostRegisterSupported),
    WEFT_PROPERTY(hostNativeAtomicSupported, HostNativeAtomicSupported),
    WEFT_PROPERTY(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem),
    WEFT_PROPERTY(memoryPoolsSupported, MemoryPoolsSupported),
    WEFT_PROPERTY(managedMemory, ManagedMemory),
    WEFT_PROPERTY(concurrentManagedAccess, ConcurrentManagedAccess),
    WEFT_PROPERTY(directManagedMemAccessFromHost, DirectManagedMemAccessFromHost),
    WEFT_PROPERTY(pageableMemoryAccess, PageableMemoryAccess),
    WEFT_PROPERTY(pageableMemoryAccessUsesHostPageTables, PageableMemoryAccessUsesHostPageTables),
};
#undef WEFT_PROPERTY

int attributeOf(Device &device, cudaDeviceAttr attribute) {
  // Whatever the hardware can do, programs must not be led to features that Weft lacks.
  if (attribute == cudaDevAttrClusterLaunch || attribute == cudaDevAttrCooperativeMultiDeviceLaunch)
    return 0;
  return device.attribute(attribute);
}

} // namespace

cudaError_t cudaGetDeviceCount(int *count) {
  return apiCall([&] {
    checked(count) = 0;
    *count = Context::count();
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int ordinal) {
  return apiCall([&] {
    Device &device = Context::at(ordinal).device;
    checked(properties) = {};
    device.name().copy(properties->name, sizeof properties->name - 1);
    properties->uuid = device.uuid();
    properties->totalGlobalMem = device.totalMemoryBytes();
    for (const Property &property : propertyTable)
      property.store(*properties, attributeOf(device, property.attribute));
  });
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int ordinal) {
  return apiCall([&] { checked(value) = attributeOf(Context::at(ordinal).device, attribute); });
}

cudaError_t cudaChooseDevice(int *ordinal, const cudaDeviceProp *wanted) {
  return apiCall([&] {
    auto least = std::pair(checked(wanted).major, wanted->minor);
    checked(ordinal) = 0;
    for (int candidate = Context::count() - 1; candidate >= 0; --candidate) {
      Device &device = Context::at(candidate).device;
      auto capability = std::pair(device.attribute(cudaDevAttrComputeCapabilityMajor),
                                  device.attribute(cudaDevAttrComputeCapabilityMinor));
      if (capability >= least && device.totalMemoryBytes() >= wanted->totalGlobalMem)
        *ordinal = candidate;
    }
  });
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int ordinal) {
  return apiCall([&] {
    Device &device = Context::at(ordinal).device;
    require(text && size > 0);
    std::snprintf(text, size, "%04X:%02X:%02X.0", device.attribute(cudaDevAttrPciDomainId),
                  device.attribute(cudaDevAttrPciBusId), device.attribute(cudaDevAttrPciDeviceId));
  });
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccess, int ordinal, int peer) {
  return apiCall([&] {
    Device &device = Context::at(ordinal).device, &other = Context::at(peer).device;
    checked(canAccess) = ordinal != peer && device.canAccessPeer(other);
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, cudaDeviceP2PAttr attribute, int ordinal,
                                      int peer) {
  return apiCall([&] {
    require(ordinal != peer, cudaErrorInvalidDevice);
    require(attribute >= cudaDevP2PAttrPerformanceRank &&
            attribute <= cudaDevP2PAttrNativeAtomicSupported);
    checked(value) = Context::at(ordinal).device.peerAttribute(attribute, Context::at(peer).device);
  });
}

cudaError_t cudaRuntimeGetVersion(int *version) {
  return apiCall([&] { checked(version) = CUDART_VERSION; });
}

// Programs compare the two versions to learn whether they can run.
cudaError_t cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }
