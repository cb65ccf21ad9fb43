//===- Bindings.cpp - The module weft._native -----------------------------===//
//
// weft/_native.pyi declares the same, with the documentation.
//
//===----------------------------------------------------------------------===//
#include "Kernel.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

namespace weft::python {
namespace {

using namespace nb::literals;

nb::capsule addModule(const nb::bytes &image) {
  void *module = nullptr;
  check(__cudaGuestAddModule(image.c_str(), image.size(), &module), "cannot load the module");
  return nb::capsule(module);
}

nb::bytes cacheFolder() {
  const char *folder = nullptr;
  check(__cudaGuestCacheFolder(&folder), "cannot open the cache");
  return nb::bytes(folder);
}

/// A variable is an array of the one number that it is made of, or else of bytes.
nb::ndarray<nb::array_api> viewVariable(const nb::capsule &module, nb::handle description,
                                        int device) {
  void *address = nullptr;
  check(__cudaGuestFindVariable(module.data(), nb::cast<std::string>(description["symbol"]).c_str(),
                                device, &address),
        nb::cast<std::string>(description["name"]));
  const Type whole(description["type"]);
  const Type *type = &whole;
  std::vector<size_t> shape;
  for (; type->kind == Type::Kind::Array; type = &type->element())
    shape.push_back(type->count);
  Element element = type->uniform.value_or(Element{dlpack::UInt, 1});
  if (type->bytes != element.bytes)
    shape.push_back(type->bytes / element.bytes);
  // The runtime never frees a variable, so any object will do as the owner.
  return {address,
          shape.size(),
          shape.data(),
          module,
          nullptr,
          dlpack::Dtype{element.code, static_cast<uint8_t>(8 * element.bytes), 1},
          device < 0 ? dlpack::Cpu : dlpack::Cuda,
          std::max(device, 0)};
}

Launcher subscript(nb::handle_t<Kernel> kernel, nb::handle key) {
  size_t count = PyTuple_Check(key.ptr()) ? nb::len(key) : 1;
  if (count < 2 || count > 4)
    throw nb::type_error(
        (nb::cast<const Kernel &>(kernel).name +
         ": a launch is kernel[grid, block], and then shared_bytes and stream if wanted")
            .c_str());
  auto item = [&](size_t index) {
    return index < count ? nb::handle(nb::borrow<nb::tuple>(key)[index]) : nb::handle(Py_None);
  };
  return {kernel, item(0), item(1), item(2), item(3), std::nullopt, false};
}

/// A slot, since a method would copy its arguments into a new tuple and dictionary.
PyObject *callLauncher(PyObject *self, PyObject *positional, PyObject *named) {
  try {
    nb::cast<const Launcher &>(nb::handle(self))(nb::borrow<nb::tuple>(positional), named);
    return nb::none().release().ptr();
  } catch (nb::python_error &error) {
    error.restore();
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

const PyType_Slot launcherSlots[] = {{Py_tp_call, reinterpret_cast<void *>(callLauncher)}, {}};

} // namespace
} // namespace weft::python

NB_MODULE(_native, module) {
  using namespace weft::python;
  // Kernels that other modules hold may outlive this one at exit.
  nb::set_leak_warnings(false);

  const nb::class_<Launcher> launcher(
      module, "Launcher", "A kernel and its launch's shape. Call it with the kernel's arguments.",
      nb::pooled(), nb::type_slots(launcherSlots));
  nb::class_<Kernel>(module, "Kernel")
      .def("__init__",
           [](Kernel *self, const nb::capsule &owner, nb::handle description, bool isSanitized) {
             new (self) Kernel(owner.data(), description, isSanitized);
           })
      .def_ro("name", &Kernel::name)
      .def_prop_ro("signature", &Kernel::signature)
      .def("__getitem__", subscript)
      .def(
          "_configure",
          [](nb::handle_t<Kernel> kernel, nb::handle grid, nb::handle block, nb::handle sharedBytes,
             nb::handle stream, std::optional<int> device, bool cooperative) {
            return Launcher(kernel, grid, block, sharedBytes, stream, device, cooperative);
          },
          "grid"_a.none(), "block"_a.none(), "shared_bytes"_a.none(), "stream"_a.none(),
          "device"_a.none(), "cooperative"_a);

  module.def("start", [](const nb::bytes &python) { __cudaGuestStart(python.c_str()); });
  module.def("cache_folder", cacheFolder);
  module.def("add_module", addModule);
  module.def("view_variable", viewVariable);
  module.def("skip_launches", [](bool skips) { return std::exchange(skipsLaunches, skips); });
  module.def("use_cpu", [] { check(__cudaGuestUseCpu(), "cannot run the extension"); });
  module.def("use_gpus", [] { check(__cudaGuestUseGpus(), "cannot run the extension"); });
}
