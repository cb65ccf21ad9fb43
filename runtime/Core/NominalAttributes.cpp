//===- NominalAttributes.cpp - What a device that is not CUDA's reports ---===//
//
// Programs size grids and buffers and pick code paths by a device's attributes. So wherever a
// device has no limit of its own, it reports that of compute capability 8.0, which is also what
// device code is compiled for by default.
//
//===----------------------------------------------------------------------===//
#include "Core/NominalAttributes.h"

#include "Core/Error.h"
#include "weft/Format/LaunchLimits.h"

#include <algorithm>
#include <climits>

namespace weft::runtime {
namespace {

struct FixedAttribute {
  cudaDeviceAttr attribute;
  int value;
};

/// An attribute that is not listed is zero.
constexpr FixedAttribute fixedAttributes[] = {
    {cudaDevAttrComputeCapabilityMajor, 8},
    {cudaDevAttrWarpSize, 32},
    {cudaDevAttrMaxThreadsPerBlock, maxBlockThreads},
    {cudaDevAttrMaxBlockDimX, maxBlockShape[0]},
    {cudaDevAttrMaxBlockDimY, maxBlockShape[1]},
    {cudaDevAttrMaxBlockDimZ, maxBlockShape[2]},
    {cudaDevAttrMaxGridDimX, maxGridShape[0]},
    {cudaDevAttrMaxGridDimY, maxGridShape[1]},
    {cudaDevAttrMaxGridDimZ, maxGridShape[2]},
    {cudaDevAttrMaxThreadsPerMultiProcessor, 2048},
    // A thread runs one block to its end before it starts another.
    {cudaDevAttrMaxBlocksPerMultiprocessor, 1},
    {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10},
    {cudaDevAttrMaxSharedMemoryPerBlockOptin, 163 << 10},
    {cudaDevAttrMaxSharedMemoryPerMultiprocessor, 164 << 10},
    {cudaDevAttrTotalConstantMemory, 64 << 10},
    {cudaDevAttrMaxRegistersPerBlock, 65536},
    {cudaDevAttrMaxRegistersPerMultiprocessor, 65536},
    {cudaDevAttrMaxPitch, INT_MAX},
    {cudaDevAttrTextureAlignment, 256},
    {cudaDevAttrTexturePitchAlignment, 32},
    {cudaDevAttrSurfaceAlignment, 256},
    {cudaDevAttrMaxTexture1DWidth, 131072},
    {cudaDevAttrMaxTexture1DLinearWidth, 1 << 28},
    {cudaDevAttrMaxTexture1DLayeredWidth, 32768},
    {cudaDevAttrMaxTexture1DLayeredLayers, 2048},
    {cudaDevAttrMaxTexture2DWidth, 131072},
    {cudaDevAttrMaxTexture2DHeight, 65536},
    {cudaDevAttrMaxTexture2DLinearWidth, 131072},
    {cudaDevAttrMaxTexture2DLinearHeight, 65000},
    {cudaDevAttrMaxTexture2DLinearPitch, 2097120},
    {cudaDevAttrMaxTexture2DLayeredWidth, 32768},
    {cudaDevAttrMaxTexture2DLayeredHeight, 32768},
    {cudaDevAttrMaxTexture2DLayeredLayers, 2048},
    {cudaDevAttrMaxTexture3DWidth, 16384},
    {cudaDevAttrMaxTexture3DHeight, 16384},
    {cudaDevAttrMaxTexture3DDepth, 16384},
    // Nominal, in kHz and bits. Programs divide by these.
    {cudaDevAttrClockRate, 2'000'000},
    {cudaDevAttrMemoryClockRate, 1'600'000},
    {cudaDevAttrGlobalMemoryBusWidth, 128},
    {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2},
    {cudaDevAttrIntegrated, 1},
    {cudaDevAttrUnifiedAddressing, 1},
    {cudaDevAttrCanMapHostMemory, 1},
    {cudaDevAttrHostRegisterSupported, 1},
    {cudaDevAttrCanUseHostPointerForRegisteredMem, 1},
    {cudaDevAttrHostNativeAtomicSupported, 1},
    {cudaDevAttrMemoryPoolsSupported, 1},
    {cudaDevAttrManagedMemory, 1},
    {cudaDevAttrConcurrentManagedAccess, 1},
    {cudaDevAttrDirectManagedMemAccessFromHost, 1},
    {cudaDevAttrPageableMemoryAccess, 1},
    {cudaDevAttrPageableMemoryAccessUsesHostPageTables, 1},
    {cudaDevAttrGlobalL1CacheSupported, 1},
    {cudaDevAttrLocalL1CacheSupported, 1},
    {cudaDevAttrCooperativeLaunch, 1},
};

} // namespace

int nominalAttribute(cudaDeviceAttr attribute) {
  require(attribute >= cudaDevAttrMaxThreadsPerBlock && attribute <= cudaDevAttrClusterLaunch);
  const auto *fixed = std::ranges::find(fixedAttributes, attribute, &FixedAttribute::attribute);
  return fixed == std::end(fixedAttributes) ? 0 : fixed->value;
}

} // namespace weft::runtime
