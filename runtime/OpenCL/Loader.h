//===- Loader.h - OpenCL's ICD loader, opened at run time -----------------===//
#pragma once

#include "Core/Error.h"

#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>
#include <utility>

namespace weft::runtime::opencl {

struct Loader {
  /// Fails, saying what to install, if there is no loader.
  Loader();

#define WEFT_OPENCL_FUNCTION(name) decltype (&::name)(name) = nullptr;
#include "OpenCL/LoaderFunctions.def"
};

const Loader &cl();

/// Fails for want of an OpenCL installation.
[[noreturn]] void refuseToStart(cudaError_t code, const std::string &problem);

/// Such as `CL_OUT_OF_RESOURCES`.
std::string statusName(cl_int status);
/// The nearest of CUDA's errors.
cudaError_t errorFor(cl_int status);

/// Fails unless the status is success. `action` completes "OpenCL cannot ...".
void expect(cl_int status, const char *action);

/// A counted reference to one of OpenCL's objects, or to none.
template <typename Handle, auto Retain, auto Release>
class Counted {
public:
  Counted() = default;
  /// Takes over the caller's reference.
  explicit Counted(Handle handle) : handle(handle) {}
  Counted(const Counted &other) : handle(other.handle) {
    if (handle)
      (cl().*Retain)(handle);
  }
  Counted(Counted &&other) noexcept : handle(std::exchange(other.handle, nullptr)) {}
  Counted &operator=(Counted other) noexcept {
    std::swap(handle, other.handle);
    return *this;
  }
  ~Counted() {
    if (handle)
      (cl().*Release)(handle);
  }

  operator Handle() const { return handle; }
  /// For a call that takes a list of one, or that fills in an empty reference.
  const Handle *address() const { return &handle; }
  Handle *address() { return &handle; }

private:
  Handle handle = nullptr;
};

using Queue =
    Counted<cl_command_queue, &Loader::clRetainCommandQueue, &Loader::clReleaseCommandQueue>;
using Event = Counted<cl_event, &Loader::clRetainEvent, &Loader::clReleaseEvent>;
using Buffer = Counted<cl_mem, &Loader::clRetainMemObject, &Loader::clReleaseMemObject>;
using Binary = Counted<cl_program, &Loader::clRetainProgram, &Loader::clReleaseProgram>;
using Function = Counted<cl_kernel, &Loader::clRetainKernel, &Loader::clReleaseKernel>;

/// Calls a function that returns an object, and its status through its last parameter.
template <typename Create, typename... Arguments>
auto create(const char *action, Create function, const Arguments &...arguments) {
  cl_int status = CL_SUCCESS;
  auto object = function(arguments..., &status);
  expect(status, action);
  return object;
}

/// Calls one of the `clGet...Info` functions. The answer is zero if the question is from a version
/// or an extension that the driver lacks.
template <typename Value, typename Get, typename... Arguments>
Value info(Get function, const Arguments &...arguments) {
  Value value{};
  function(arguments..., sizeof value, &value, nullptr);
  return value;
}

template <typename Get, typename... Arguments>
std::string textInfo(Get function, const Arguments &...arguments) {
  size_t bytes = 0;
  function(arguments..., 0, nullptr, &bytes);
  std::string text(bytes, '\0');
  function(arguments..., bytes, text.data(), nullptr);
  text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  return text;
}

} // namespace weft::runtime::opencl
