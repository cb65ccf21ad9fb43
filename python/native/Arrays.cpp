//===- Arrays.cpp - Borrowing the memory of an array ----------------------===//
//
// There are three ways in, fastest first: DLPack's table of C functions, Python's buffer protocol,
// and a DLPack capsule. CuPy's capsules cost as much as the rest of a launch, so its attributes are
// read instead. weft/_arrays.py chooses one for each type of array, once.
//
//===----------------------------------------------------------------------===//
#include "Arrays.h"

#include <nanobind/stl/string.h>

#include <unordered_map>

namespace weft::python {

struct Library {
  const dlpack::ExchangeApi *api = nullptr;
  /// These are `None` if the library has no such thing.
  nb::object exportCapsule, currentStream;
  bool isImmutable = false, isCupy = false;
  /// By the address of a NumPy dtype, which is kept alive.
  mutable std::unordered_map<PyObject *, Element> elements = {};
};

namespace {

const Library &libraryOf(nb::handle type) {
  // The entries and their types are kept for good, so that no address is used twice.
  static auto *libraries = new std::unordered_map<PyObject *, Library>();
  if (auto known = libraries->find(type.ptr()); known != libraries->end())
    return known->second;
  nb::object access = nb::module_::import_("weft._arrays").attr("access")(type);
  Library library = {nullptr, access.attr("export"), access.attr("current_stream"),
                     nb::cast<bool>(access.attr("is_immutable")),
                     nb::cast<bool>(access.attr("is_cupy"))};
  if (nb::object table = access.attr("exchange_api");
      PyCapsule_IsValid(table.ptr(), "dlpack_exchange_api")) {
    const auto *api = static_cast<const dlpack::ExchangeApi *>(
        PyCapsule_GetPointer(table.ptr(), "dlpack_exchange_api"));
    if (api->version.major == 1 && api->view)
      library.api = api;
  }
  return libraries->emplace(type.inc_ref().ptr(), std::move(library)).first->second;
}

/// `format` is in the syntax of Python's `struct` module.
dlpack::Code codeOf(std::string_view format) {
  format.remove_prefix(std::min(format.find_first_not_of("@=<"), format.size()));
  if (format.starts_with("T{"))
    return format.find('>') == std::string_view::npos ? dlpack::Record : dlpack::Unknown;
  if (format == "Zf" || format == "Zd")
    return dlpack::Complex;
  constexpr std::pair<std::string_view, dlpack::Code> letters[] = {{"efd", dlpack::Float},
                                                                   {"bhilqnc", dlpack::Int},
                                                                   {"BHILQN", dlpack::UInt},
                                                                   {"?", dlpack::Bool}};
  for (auto [choices, code] : letters)
    if (format.size() == 1 && choices.find(format) != std::string_view::npos)
      return code;
  return dlpack::Unknown;
}

} // namespace

Array::Array(nb::handle source) : object(nb::borrow(source)), library(&libraryOf(source.type())) {
  isReadOnly = library->isImmutable;
  try {
    if (library->api) {
      dlpack::Tensor tensor;
      if (library->api->view(object.ptr(), &tensor) != 0)
        throw nb::python_error();
      read(tensor);
    } else if (library->exportCapsule.is_none()) {
      readBuffer();
    } else if (!library->isCupy || !readCupyAttributes()) {
      readCapsule();
    }
  } catch (nb::python_error &error) {
    if (!error.matches(PyExc_Exception))
      throw;
    std::string text = nb::str(error.value()).c_str();
    throw Refusal{PyExc_TypeError, "cannot borrow the array: " + text.substr(0, text.find('\n'))};
  }
}

void Array::ReleaseBuffer::operator()(Py_buffer *buffer) const {
  PyBuffer_Release(buffer);
  delete buffer;
}

void Array::readBuffer() {
  if (!PyObject_CheckBuffer(object.ptr()))
    refuseType("an array", object);
  buffer.reset(new Py_buffer());
  if (PyObject_GetBuffer(object.ptr(), buffer.get(), PyBUF_RECORDS_RO) != 0)
    throw nb::python_error();
  start = static_cast<char *>(buffer->buf);
  bytes = buffer->len;
  element = {codeOf(buffer->format ? buffer->format : "B"), static_cast<size_t>(buffer->itemsize)};
  isContiguous = PyBuffer_IsContiguous(buffer.get(), 'C');
  isReadOnly |= buffer->readonly != 0;
}

bool Array::readCupyAttributes() {
  nb::object dtype = object.attr("dtype");
  auto known = library->elements.find(dtype.ptr());
  if (known == library->elements.end()) {
    Element described = {codeOf(nb::str(dtype.attr("char")).c_str()),
                         nb::cast<size_t>(dtype.attr("itemsize"))};
    // Only built-in types are few enough to keep.
    if (nb::cast<int>(dtype.attr("isbuiltin")) != 1)
      return false;
    known = library->elements.emplace(dtype.release().ptr(), described).first;
  }
  element = known->second;
  if (element.code == dlpack::Unknown)
    return false;
  nb::object memory = object.attr("data");
  start = reinterpret_cast<char *>(nb::cast<uintptr_t>(memory.attr("ptr")));
  device = nb::cast<int>(memory.attr("device_id"));
  bytes = nb::cast<size_t>(object.attr("size")) * element.bytes;
  isContiguous = nb::cast<bool>(object.attr("_c_contiguous"));
  return true;
}

void Array::readCapsule() {
  // The capsule is never claimed, so it frees the tensor itself.
  capsule = library->exportCapsule(object);
  bool isVersioned = PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned");
  void *contents =
      PyCapsule_GetPointer(capsule.ptr(), isVersioned ? "dltensor_versioned" : "dltensor");
  if (!contents)
    throw nb::python_error();
  if (!isVersioned)
    return read(*static_cast<const dlpack::Tensor *>(contents));
  const auto &exported = *static_cast<const dlpack::VersionedTensor *>(contents);
  if (exported.version.major != 1)
    throw Refusal{PyExc_TypeError,
                  "cannot borrow an array of DLPack " + std::to_string(exported.version.major)};
  // What a kernel wrote to a copy would be lost.
  isReadOnly |= (exported.flags & (exported.readOnly | exported.isCopy)) != 0;
  read(exported.tensor);
}

void Array::read(const dlpack::Tensor &tensor) {
  int32_t kind = tensor.device.device_type;
  if (kind == dlpack::Cuda || kind == dlpack::CudaManaged)
    device = tensor.device.device_id;
  else if (kind != dlpack::Cpu && kind != dlpack::CudaHost)
    throw Refusal{PyExc_ValueError,
                  "is on a device that is neither the CPU nor an NVIDIA GPU (DLPack's type " +
                      std::to_string(kind) + ")"};

  int64_t count = 1;
  for (int32_t axis = tensor.ndim - 1; axis >= 0; --axis) {
    isContiguous &= !tensor.strides || tensor.shape[axis] == 1 || tensor.strides[axis] == count;
    count *= tensor.shape[axis];
  }
  isContiguous |= count == 0;
  element = {static_cast<dlpack::Code>(tensor.dtype.code), tensor.dtype.bits / 8U};
  bytes = count * tensor.dtype.bits * tensor.dtype.lanes / 8;
  if (!tensor.data && count != 0)
    throw Refusal{
        PyExc_ValueError,
        "is an array with no memory, as while PyTorch traces; launch from a weft.torch.custom_op"};
  start = static_cast<char *>(tensor.data) + tensor.byte_offset;
  if (element.code == dlpack::Complex && nb::hasattr(object, "is_conj") &&
      nb::cast<bool>(object.attr("is_conj")()))
    throw Refusal{PyExc_ValueError, "is a lazily conjugated tensor; call resolve_conj()"};
}

bool Array::hasStream() const { return library->api || !library->currentStream.is_none(); }

void *Array::currentStream() const {
  if (library->api) {
    void *stream = nullptr;
    if (library->api->currentStream(dlpack::Cuda, device, &stream) != 0)
      throw nb::python_error();
    return stream;
  }
  nb::object stream = library->currentStream(device);
  return reinterpret_cast<void *>(
      nb::cast<uintptr_t>(library->isCupy ? stream.attr("ptr") : stream.attr("cuda_stream")));
}

void Array::prepareFor(void *stream) const {
  // The first export has prepared it for the default stream.
  if (stream)
    object.attr("__dlpack__")(nb::arg("stream") = reinterpret_cast<uintptr_t>(stream));
}

} // namespace weft::python
