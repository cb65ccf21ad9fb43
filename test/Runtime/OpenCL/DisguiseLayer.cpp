//===- DisguiseLayer.cpp - Makes PoCL look like a lesser device -----------===//
//
// An OpenCL layer, which the ICD loader puts between the runtime and the real driver when
// `OPENCL_LAYERS` names it. Each `DISGUISE_*` variable changes one answer.
//
//===----------------------------------------------------------------------===//
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <cstdlib>
#include <cstring>
#include <string>

namespace {

const cl_icd_dispatch *driver = nullptr;

struct Number {
  const char *variable;
  cl_device_info question;
};

constexpr Number numbers[] = {{"DISGUISE_TYPE", CL_DEVICE_TYPE},
                              {"DISGUISE_SVM", CL_DEVICE_SVM_CAPABILITIES},
                              {"DISGUISE_GROUP", CL_DEVICE_MAX_WORK_GROUP_SIZE},
                              {"DISGUISE_LOCAL", CL_DEVICE_LOCAL_MEM_SIZE},
                              {"DISGUISE_UNITS", CL_DEVICE_MAX_COMPUTE_UNITS},
                              {"DISGUISE_ADDRESS_BITS", CL_DEVICE_ADDRESS_BITS},
                              {"DISGUISE_MEMORY", CL_DEVICE_GLOBAL_MEM_SIZE},
                              {"DISGUISE_ALLOCATION", CL_DEVICE_MAX_MEM_ALLOC_SIZE}};

cl_int getDeviceInfo(cl_device_id device, cl_device_info question, size_t bytes, void *answer,
                     size_t *answerBytes) {
  cl_int status = driver->clGetDeviceInfo(device, question, bytes, answer, answerBytes);
  if (status != CL_SUCCESS || !answer)
    return status;
  for (const Number &number : numbers)
    if (const char *text = std::getenv(number.variable); text && question == number.question) {
      unsigned long long value = std::stoull(text);
      std::memcpy(answer, &value, bytes);
    }
  auto *text = static_cast<char *>(answer);
  if (const char *name = std::getenv("DISGUISE_NAME"); name && question == CL_DEVICE_NAME)
    std::strncpy(text, name, bytes - 1);
  if (const char *hidden = std::getenv("DISGUISE_WITHOUT");
      hidden && question == CL_DEVICE_EXTENSIONS)
    if (char *extension = std::strstr(text, hidden))
      std::memset(extension, ' ', std::strlen(hidden));
  return status;
}

cl_program createProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                   const size_t *lengths, cl_int *status) {
  const char *replacement = std::getenv("DISGUISE_SOURCE");
  return driver->clCreateProgramWithSource(context, count, replacement ? &replacement : sources,
                                           lengths, status);
}

cl_program createProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                   const size_t *lengths, const unsigned char **binaries,
                                   cl_int *statuses, cl_int *status) {
  if (std::getenv("DISGUISE_REFUSE_BINARIES"))
    return nullptr;
  return driver->clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses,
                                           status);
}

} // namespace

cl_int clGetLayerInfo(cl_layer_info question, size_t, void *answer, size_t *) {
  if (question != CL_LAYER_API_VERSION)
    return CL_INVALID_VALUE;
  *static_cast<cl_layer_api_version *>(answer) = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint, const cl_icd_dispatch *target, cl_uint *count,
                   const cl_icd_dispatch **dispatch) {
  // The loader passes the calls that are left null straight on.
  static cl_icd_dispatch layer = {};
  driver = target;
  layer.clGetDeviceInfo = getDeviceInfo;
  layer.clCreateProgramWithSource = createProgramWithSource;
  layer.clCreateProgramWithBinary = createProgramWithBinary;
  *count = sizeof layer / sizeof(void *);
  *dispatch = &layer;
  return CL_SUCCESS;
}
