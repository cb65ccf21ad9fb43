//===- Loader.cpp - OpenCL's ICD loader, opened at run time ---------------===//
#include "OpenCL/Loader.h"

#include "Core/Immortal.h"

#include <algorithm>
#include <dlfcn.h>

namespace weft::runtime::opencl {
namespace {

struct Status {
  cl_int status;
  const char *name;
  cudaError_t error;
};

#define WEFT_STATUS(status, error) {status, #status, cudaError##error}
/// Those that a correct runtime can meet.
constexpr Status statuses[] = {
    WEFT_STATUS(CL_DEVICE_NOT_AVAILABLE, DevicesUnavailable),
    WEFT_STATUS(CL_COMPILER_NOT_AVAILABLE, NoKernelImageForDevice),
    WEFT_STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE, MemoryAllocation),
    WEFT_STATUS(CL_OUT_OF_RESOURCES, LaunchOutOfResources),
    WEFT_STATUS(CL_OUT_OF_HOST_MEMORY, MemoryAllocation),
    WEFT_STATUS(CL_MEM_COPY_OVERLAP, InvalidValue),
    WEFT_STATUS(CL_BUILD_PROGRAM_FAILURE, NoKernelImageForDevice),
    WEFT_STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, LaunchFailure),
    WEFT_STATUS(CL_INVALID_VALUE, InvalidValue),
    WEFT_STATUS(CL_INVALID_COMMAND_QUEUE, LaunchFailure),
    WEFT_STATUS(CL_INVALID_ARG_VALUE, InvalidValue),
    WEFT_STATUS(CL_INVALID_WORK_GROUP_SIZE, LaunchOutOfResources),
    WEFT_STATUS(CL_INVALID_WORK_ITEM_SIZE, InvalidConfiguration),
    WEFT_STATUS(CL_INVALID_GLOBAL_WORK_SIZE, InvalidConfiguration),
};
#undef WEFT_STATUS

const Status *findStatus(cl_int status) {
  const Status *found = std::ranges::find(statuses, status, &Status::status);
  return found == std::end(statuses) ? nullptr : found;
}

void *findFunction(void *library, const char *symbol) {
  void *function = dlsym(library, symbol);
  if (!function)
    refuseToStart(cudaErrorInsufficientDriver, std::string("the ICD loader has no ") + symbol);
  return function;
}

} // namespace

void refuseToStart(cudaError_t code, const std::string &problem) {
  fail(code, "the OpenCL back end needs an OpenCL platform with a device, but " + problem +
                 "\n  install an ICD loader and the device's driver (`clinfo` should list it); on "
                 "Debian, pocl-opencl-icd gives both for a CPU");
}

Loader::Loader() {
  void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    refuseToStart(cudaErrorInsufficientDriver,
                  std::string("the ICD loader cannot be loaded: ") + dlerror());
#define WEFT_OPENCL_FUNCTION(name)                                                                 \
  name = reinterpret_cast<decltype(name)>(findFunction(library, #name));
#include "OpenCL/LoaderFunctions.def"
}

const Loader &cl() { return immortal<Loader>(); }

std::string statusName(cl_int status) {
  const Status *known = findStatus(status);
  return known ? known->name : "error " + std::to_string(status);
}

cudaError_t errorFor(cl_int status) {
  const Status *known = findStatus(status);
  return known ? known->error : cudaErrorUnknown;
}

void expect(cl_int status, const char *action) {
  if (status != CL_SUCCESS) [[unlikely]]
    fail(errorFor(status),
         std::string("OpenCL cannot ") + action + " (" + statusName(status) + ")");
}

} // namespace weft::runtime::opencl
