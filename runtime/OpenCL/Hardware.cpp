//===- Hardware.cpp - An OpenCL device, described as a CUDA device --------===//
#include "OpenCL/Hardware.h"

#include "Core/NominalAttributes.h"
#include "Core/Settings.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>

namespace weft::runtime::opencl {
namespace {

/// Calls `clGetPlatformIDs` or `clGetDeviceIDs`, which report an empty list as an error.
template <typename Id, typename List, typename... Arguments>
std::vector<Id> list(List function, Arguments... arguments) {
  cl_uint count = 0;
  if (function(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0)
    return {};
  std::vector<Id> ids(count);
  expect(function(arguments..., count, ids.data(), nullptr), "list its devices");
  return ids;
}

std::string lowerCase(std::string text) {
  for (char &letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string listing(const std::vector<Hardware> &devices, const std::string &prefix) {
  std::string lines;
  for (size_t index = 0; index < devices.size(); ++index)
    lines += (index ? "\n" : "") + prefix + std::to_string(index) + ": " + devices[index].summary();
  return lines;
}

} // namespace

std::vector<Hardware> Hardware::all() {
  std::vector<cl_platform_id> platforms = list<cl_platform_id>(cl().clGetPlatformIDs);
  std::vector<Hardware> devices;
  for (cl_device_type type : {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU})
    for (cl_platform_id platform : platforms)
      for (cl_device_id id : list<cl_device_id>(cl().clGetDeviceIDs, platform, type))
        devices.emplace_back(platform, id);
  if (devices.empty())
    refuseToStart(cudaErrorNoDevice, platforms.empty() ? "the ICD loader finds no platform"
                                                       : "no platform has a device");
  return devices;
}

Hardware Hardware::chosen() {
  std::vector<Hardware> devices = all();
  const std::string &wanted = settings().device;
  bool isNumber = !wanted.empty() && wanted.find_first_not_of("0123456789") == std::string::npos;
  for (size_t index = 0; index < devices.size(); ++index) {
    const Hardware &device = devices[index];
    std::string names = lowerCase(device.name + "\n" + device.platformName);
    if (isNumber ? wanted != std::to_string(index)
                 : names.find(lowerCase(wanted)) == std::string::npos)
      continue;
    if (device.get<cl_uint>(CL_DEVICE_ADDRESS_BITS) != 64)
      fail(cudaErrorNotSupported, "CUDA's pointers have 64 bits, but CL_DEVICE_ADDRESS_BITS of '" +
                                      device.name + "' is " +
                                      std::to_string(device.get<cl_uint>(CL_DEVICE_ADDRESS_BITS)));
    return device;
  }
  fail(cudaErrorNoDevice, "WEFT_DEVICE is '" + wanted +
                              "'; expected the number, or part of the name, of one of these\n" +
                              listing(devices, "  "));
}

Hardware::Hardware(cl_platform_id platform, cl_device_id id)
    : platform(platform), id(id), name(text(CL_DEVICE_NAME)),
      platformName(textInfo(cl().clGetPlatformInfo, platform, CL_PLATFORM_NAME)),
      identity(name + "\n" + text(CL_DEVICE_VERSION) + "\n" + text(CL_DRIVER_VERSION) + "\n" +
               textInfo(cl().clGetPlatformInfo, platform, CL_PLATFORM_VERSION)),
      computeUnits(get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS)),
      memoryBytes(get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE)),
      maxAllocationBytes(get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE)) {
  auto sharing = get<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES);
  // Coarse-grained SVM has to be asked for, since NVIDIA's pins as much host memory as it
  // allocates.
  if (settings().usesFineSvm && sharing & CL_DEVICE_SVM_FINE_GRAIN_BUFFER)
    svm = Svm::Fine;
  else if (settings().usesCoarseSvm && sharing & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER)
    svm = Svm::Coarse;

  target.isCpu = get<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
  target.hasDouble = hasExtension("cl_khr_fp64");
  target.hasAtomics64 = hasExtension("cl_khr_int64_base_atomics");
  // A CPU has no texture cache to gain from, and NVIDIA's driver launches no kernel with an image
  // of SVM.
  target.hasImages = !target.isCpu && svm == Svm::None && get<cl_bool>(CL_DEVICE_IMAGE_SUPPORT);
  if (!target.isCpu && platformName == "NVIDIA CUDA")
    target.ptx = 10 * get<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                 get<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  target.maxWorkGroup = std::min<size_t>(get<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE),
                                         nominalAttribute(cudaDevAttrMaxThreadsPerBlock));
  target.localBytes = std::min<cl_ulong>(get<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE), INT_MAX);
  target.windows = svm == Svm::None ? usualWindows : 0;

  const bool isPocl = platformName == "Portable Computing Language";
  // PoCL's `pthread` device deals work-groups out evenly, to a thread for each compute unit.
  runsGroupsTogether = target.ptx || (isPocl && name.starts_with("pthread"));
  compilesAtLaunch = isPocl;
}

bool Hardware::hasExtension(const std::string &extension) const {
  return (" " + text(CL_DEVICE_EXTENSIONS) + " ").find(" " + extension + " ") != std::string::npos;
}

int Hardware::attribute(cudaDeviceAttr attribute) const {
  const int nominal = nominalAttribute(attribute);
  auto atMostNominal = [&](uint64_t limit) { return std::min<uint64_t>(limit, nominal); };
  switch (attribute) {
  case cudaDevAttrMultiProcessorCount:
    return computeUnits;
  case cudaDevAttrMaxThreadsPerBlock:
    return target.maxWorkGroup;
  case cudaDevAttrMaxBlockDimX:
  case cudaDevAttrMaxBlockDimY:
  case cudaDevAttrMaxBlockDimZ:
    return atMostNominal(get<std::array<size_t, 3>>(
        CL_DEVICE_MAX_WORK_ITEM_SIZES)[attribute - cudaDevAttrMaxBlockDimX]);
  case cudaDevAttrMaxBlocksPerMultiprocessor:
    return target.isCpu ? 1 : 32;
  case cudaDevAttrMaxSharedMemoryPerBlock:
  case cudaDevAttrMaxSharedMemoryPerBlockOptin:
    // NVIDIA's driver puts a byte of its own before a `__local` argument.
    return atMostNominal(target.localBytes - (target.ptx ? 16 : 0));
  case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
    return atMostNominal(target.localBytes);
  case cudaDevAttrClockRate:
    return std::max(get<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY), 1U) * 1000;
  case cudaDevAttrL2CacheSize:
    return std::clamp<cl_ulong>(get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), 256 << 10, INT_MAX);
  case cudaDevAttrEccEnabled:
    return get<cl_bool>(CL_DEVICE_ERROR_CORRECTION_SUPPORT);
  case cudaDevAttrIntegrated:
    return get<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY);
  case cudaDevAttrConcurrentKernels:
  case cudaDevAttrGpuOverlap:
  case cudaDevAttrAsyncEngineCount:
    return 1;
  case cudaDevAttrCooperativeLaunch:
    return runsGroupsTogether;
  case cudaDevAttrConcurrentManagedAccess:
  case cudaDevAttrDirectManagedMemAccessFromHost:
    return svm == Svm::Fine;
  case cudaDevAttrCanUseHostPointerForRegisteredMem:
  case cudaDevAttrHostNativeAtomicSupported:
  case cudaDevAttrPageableMemoryAccess:
  case cudaDevAttrPageableMemoryAccessUsesHostPageTables:
    return 0;
  default:
    return nominal;
  }
}

std::string Hardware::summary() const {
  constexpr std::array memoryNames = {"buffers", "coarse-grained SVM", "fine-grained SVM"};
  return name + " (" + platformName + "), " + std::to_string(computeUnits) + " multiprocessors, " +
         std::to_string(memoryBytes >> 20) + " MiB, " + memoryNames.at(static_cast<size_t>(svm));
}

std::string Hardware::describeBlockLimits() const {
  auto show = [&](cudaDeviceAttr limit) { return std::to_string(attribute(limit)); };
  return "the limits for a block on '" + name + "' are " + show(cudaDevAttrMaxThreadsPerBlock) +
         " threads (CL_DEVICE_MAX_WORK_GROUP_SIZE), " + show(cudaDevAttrMaxBlockDimX) + "," +
         show(cudaDevAttrMaxBlockDimY) + "," + show(cudaDevAttrMaxBlockDimZ) +
         " along the axes (CL_DEVICE_MAX_WORK_ITEM_SIZES) and " +
         show(cudaDevAttrMaxSharedMemoryPerBlockOptin) +
         " bytes of shared memory (CL_DEVICE_LOCAL_MEM_SIZE), or CUDA's own where those are lower";
}

/// For `weft devices`. A program sees only the device that it runs on.
extern "C" __attribute__((visibility("default"))) cudaError_t weft_printOpenClDevices() {
  return apiCall([] {
    std::puts(listing(Hardware::all(), "opencl: device ").c_str());
    std::fflush(stdout);
  });
}

} // namespace weft::runtime::opencl
