//===- Kernel.cpp - Launching a kernel from Python ------------------------===//
//
// A warm launch on NumPy arrays or PyTorch tensors runs no Python code.
//
//===----------------------------------------------------------------------===//
#include "Kernel.h"

#include "Arguments.h"

#include <nanobind/stl/string.h>

#include <algorithm>
#include <array>

namespace weft::python {
namespace {

uint32_t readCount(nb::handle value, uint32_t least) {
  if (!PyIndex_Check(value.ptr()))
    refuseType("an integer", value);
  Py_ssize_t count = PyNumber_AsSsize_t(value.ptr(), nullptr);
  if (PyErr_Occurred())
    throw nb::python_error();
  if (count < least || count > INT32_MAX)
    throw Refusal{PyExc_ValueError, "needs a number from " + std::to_string(least) +
                                        " to 2^31 - 1, but got " + nb::repr(value).c_str()};
  return count;
}

dim3 readExtent(nb::handle value, uint32_t least) {
  if (!PyTuple_Check(value.ptr()) && !PyList_Check(value.ptr()))
    return readCount(value, least);
  size_t rank = nb::len(value);
  if (rank < 1 || rank > 3)
    throw Refusal{PyExc_ValueError, "needs one to three numbers, but got " + std::to_string(rank)};
  auto axis = [&](size_t index) { return index < rank ? readCount(value[index], least) : 1; };
  return {axis(0), axis(1), axis(2)};
}

void *readStream(nb::handle stream) {
  nb::object handle = nb::module_::import_("weft._arrays").attr("stream_handle")(stream);
  if (handle.is_none())
    refuseType("a stream of PyTorch, CuPy or another library with __cuda_stream__", stream);
  return reinterpret_cast<void *>(nb::cast<uintptr_t>(handle));
}

std::string declaration(const Type::Field &parameter) {
  const std::string &type = parameter.type.spelling;
  return type + (type.ends_with('*') || parameter.name.empty() ? "" : " ") + parameter.name;
}

std::string describeParameter(const Kernel &kernel, size_t index, const std::string &path = {}) {
  const Type::Field &parameter = kernel.parameters[index];
  return "parameter " +
         (parameter.name.empty() ? std::to_string(index + 1) + path
                                 : "'" + parameter.name + path + "'") +
         (path.empty() ? " (" + parameter.type.spelling + ")" : "");
}

} // namespace

thread_local bool skipsLaunches = false;

void check(const __weft_outcome &outcome, const std::string &subject) {
  if (outcome.code == cudaSuccess)
    return;
  std::string message = outcome.message;
  nb::module_::import_("weft._errors")
      .attr("raise_failure")(cudaGetErrorName(outcome.code), subject,
                             nb::bytes(message.data(), message.size()));
}

Kernel::Kernel(void *module, nb::handle description, bool isSanitized)
    : name(nb::cast<std::string>(description["name"])), isSanitized(isSanitized),
      stub(__cudaGuestAddKernel(module, nb::cast<std::string>(description["symbol"]).c_str())) {
  for (nb::handle parameter : description["parameters"]) {
    parameters.push_back(
        {nb::cast<std::string>(parameter["name"]), parameterBytes, Type(parameter["type"])});
    parameterBytes += parameters.back().type.bytes;
  }
}

std::string Kernel::signature() const {
  std::string list;
  for (const Type::Field &parameter : parameters)
    list += (list.empty() ? "" : ", ") + declaration(parameter);
  return name + "(" + list + ")";
}

Launcher::Launcher(nb::handle_t<Kernel> owner, nb::handle grid, nb::handle block,
                   nb::handle sharedBytes, nb::handle givenStream, std::optional<int> device,
                   bool cooperative)
    : kernel(nb::cast<const Kernel &>(owner)), device(device), kernelOwner(nb::borrow(owner)),
      streamOwner(nb::borrow(givenStream)) {
  if (skipsLaunches)
    return;
  const char *subject = "'grid'";
  try {
    configuration.grid = readExtent(grid, 0);
    subject = "'block'";
    configuration.block = readExtent(block, 1);
    subject = "'shared_bytes'";
    configuration.sharedBytes = sharedBytes.is_none() ? 0 : readCount(sharedBytes, 0);
    subject = "'stream'";
    if (!givenStream.is_none())
      stream = readStream(givenStream);
  } catch (const Refusal &refusal) {
    raise(refusal, subject);
  }
  configuration.cooperative = cooperative;
}

void Launcher::raise(const Refusal &refusal, const std::string &subject) const {
  PyErr_Format(refusal.exception, "%s: %s %s", kernel.name.c_str(), subject.c_str(),
               refusal.reason.c_str());
  throw nb::python_error();
}

void Launcher::bind(const nb::tuple &positional, nb::handle named,
                    std::span<nb::handle> values) const {
  const std::vector<Type::Field> &parameters = kernel.parameters;
  auto refuse = [&](const std::string &subject, const std::string &reason) {
    raise({PyExc_TypeError, reason + "; the kernel is " + kernel.signature()}, subject);
  };
  if (positional.size() > parameters.size())
    refuse(std::to_string(positional.size()) + " arguments",
           "were given for " + std::to_string(parameters.size()) + " parameters");
  for (size_t index = 0; index < positional.size(); ++index)
    values[index] = positional[index];
  PyObject *key = nullptr, *value = nullptr;
  for (Py_ssize_t next = 0; named.is_valid() && PyDict_Next(named.ptr(), &next, &key, &value);) {
    auto name = nb::cast<std::string>(nb::handle(key));
    size_t index = std::ranges::find(parameters, name, &Type::Field::name) - parameters.begin();
    if (index == parameters.size())
      refuse("'" + name + "'", "is not a parameter");
    if (values[index].is_valid())
      refuse(describeParameter(kernel, index), "was given twice");
    values[index] = value;
  }
  for (size_t index = positional.size(); index < values.size(); ++index)
    if (!values[index].is_valid())
      refuse(describeParameter(kernel, index), "is missing");
}

void Launcher::operator()(const nb::tuple &positional, nb::handle named) const {
  std::array<std::byte, 2048> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  std::pmr::vector<nb::handle> values(kernel.parameters.size(), &memory);
  bind(positional, named, values);
  if (skipsLaunches)
    return;

  Arguments arguments(device, memory);
  arguments.arrays.reserve(values.size());
  arguments.extents.reserve(values.size());
  std::pmr::vector<char> bytes(kernel.parameterBytes, &memory);
  std::pmr::vector<void *> addresses(values.size(), &memory);
  for (size_t index = 0; index < values.size(); ++index) {
    const Type::Field &parameter = kernel.parameters[index];
    addresses[index] = bytes.data() + parameter.offsetBytes;
    arguments.parameterName = parameter.name.c_str();
    try {
      arguments.pack(parameter.type, values[index], static_cast<char *>(addresses[index]));
    } catch (const Refusal &refusal) {
      raise(refusal, describeParameter(kernel, index, refusal.path));
    }
  }

  __weft_guest_launch launch = configuration;
  if (launch.grid.x == 0 || launch.grid.y == 0 || launch.grid.z == 0)
    return;
  launch.device = arguments.device.value_or(cudaCpuDeviceId);
  launch.parameters = addresses.data();
  launch.isSanitized = kernel.isSanitized;
  launch.arrays = arguments.extents.data();
  launch.arrayCount = arguments.extents.size();
  if (launch.device != cudaCpuDeviceId)
    chooseStream(arguments.arrays, launch);
  else if (stream)
    raise({PyExc_ValueError, "is a GPU's, but the launch is on cpu"}, "'stream'");

  __weft_outcome outcome;
  {
    nb::gil_scoped_release unlocked;
    outcome = __cudaGuestLaunch(kernel.stub, &launch);
  }
  check(outcome, kernel.name);
}

void Launcher::chooseStream(std::span<const Array> arrays, __weft_guest_launch &launch) const {
  std::optional<void *> chosen = stream;
  if (auto first = std::ranges::find_if(arrays, &Array::hasStream);
      !chosen && first != arrays.end())
    chosen = first->currentStream();
  // Nothing tells a library without streams of its own to wait for the kernel.
  launch.waits = !chosen;
  launch.stream = static_cast<cudaStream_t>(chosen.value_or(nullptr));
  for (const Array &array : arrays)
    if (!array.hasStream()) {
      array.prepareFor(launch.stream);
      launch.waits = true;
    }
}

} // namespace weft::python
