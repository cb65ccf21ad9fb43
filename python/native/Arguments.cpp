//===- Arguments.cpp - Python values as a kernel's arguments --------------===//
//
// Nothing is converted that could lose more than a float's rounding, and no array is ever copied:
// a value either fits its C++ type or is refused.
//
//===----------------------------------------------------------------------===//
#include "Arguments.h"

#include "cuda_bf16.h"
#include "cuda_fp8.h"

#include <cstring>

namespace weft::python {
namespace {

/// A tensor of one element converts to a number, but then it is likelier to be a misplaced array.
bool isNumber(nb::handle value) {
  return PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr()) ||
         (PyNumber_Check(value.ptr()) && !nb::hasattr(value, "__dlpack__"));
}

[[noreturn]] void refuseRange(nb::handle value) {
  PyErr_Clear();
  throw Refusal{PyExc_OverflowError, std::string("cannot hold ") + nb::repr(value).c_str()};
}

void packInteger(const Type &type, nb::handle value, char *bytes) {
  nb::object integer = nb::steal(isNumber(value) ? PyNumber_Index(value.ptr()) : nullptr);
  if (!integer.is_valid()) {
    PyErr_Clear();
    refuseType("an integer", value);
  }
  int overflow = 0;
  __int128 number = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  if (overflow)
    number = PyLong_AsUnsignedLongLong(integer.ptr());
  if (overflow && PyErr_Occurred())
    refuseRange(value);
  bool isSigned = type.uniform->code == dlpack::Int;
  __int128 half = __int128{1} << (8 * std::min<size_t>(type.bytes, 12) - 1);
  if (number < (isSigned ? -half : 0) ||
      number >= (isSigned && !type.takesEitherSign ? half : 2 * half))
    refuseRange(value);
  std::memcpy(bytes, &number, type.bytes);
}

void packReal(Element element, nb::handle value, char *bytes) {
  const bool converts = isNumber(value);
  double number = converts ? PyFloat_AsDouble(value.ptr()) : 0;
  if (!converts || PyErr_Occurred()) {
    PyErr_Clear();
    refuseType(element.code == dlpack::Bool ? "a bool" : "a real number", value);
  }
  auto store = [&](auto converted) { std::memcpy(bytes, &converted, sizeof converted); };
  switch (element.code) {
  case dlpack::Bool:
    if (number != 0 && number != 1)
      refuseRange(value);
    return store(number == 1);
  case dlpack::Bfloat:
    return store(__double2bfloat16(number));
  case dlpack::E4M3:
    return store(__nv_fp8_e4m3(number));
  case dlpack::E5M2:
    return store(__nv_fp8_e5m2(number));
  default:
    if (element.bytes == 2)
      return store(__double2half(number));
    return element.bytes == 4 ? store(static_cast<float>(number)) : store(number);
  }
}

/// Copies a `ctypes.Structure`, a NumPy record or `bytes`. Returns whether `value` is one.
bool packRawBytes(const Type &type, nb::handle value, char *bytes) {
  if (!PyObject_CheckBuffer(value.ptr()) || nb::hasattr(value, "__dlpack__"))
    return false;
  Array raw(value);
  if (raw.element.code != dlpack::Record && raw.element != Element{dlpack::UInt, 1} &&
      type.kind != Type::Kind::Opaque)
    return false;
  if (raw.bytes != type.bytes || !raw.isContiguous)
    throw Refusal{PyExc_ValueError, "needs " + std::to_string(type.bytes) +
                                        " contiguous bytes, but got " + std::to_string(raw.bytes)};
  std::memcpy(bytes, raw.start, raw.bytes);
  return true;
}

} // namespace

std::string deviceName(int device) { return device < 0 ? "cpu" : "cuda:" + std::to_string(device); }

void Arguments::pack(const Type &type, nb::handle value, char *bytes) {
  switch (type.kind) {
  case Type::Kind::Pointer:
    return packPointer(type.element(), value, bytes);
  case Type::Kind::Number:
  case Type::Kind::Bits:
    if (type.uniform->code == dlpack::Int || type.uniform->code == dlpack::UInt)
      return packInteger(type, value, bytes);
    return packReal(*type.uniform, value, bytes);
  default:
    if (packRawBytes(type, value, bytes))
      return;
    if (type.kind == Type::Kind::Opaque)
      refuseType(std::to_string(type.bytes) + " raw bytes", value);
    return packAggregate(type, value, bytes);
  }
}

void Arguments::packPointer(const Type &pointee, nb::handle value, char *bytes) {
  if (value.is_none())
    return;
  const Array &array = arrays.emplace_back(value);
  auto refuse = [](std::string reason) { throw Refusal{PyExc_ValueError, std::move(reason)}; };
  if (!pointee.isHeldBy(array.element))
    throw Refusal{PyExc_TypeError, "needs an array of " + pointee.describeHolders() +
                                       ", but got one of " + array.element.name()};
  if (device && *device != array.device)
    refuse("is on " + deviceName(array.device) + ", but the launch is on " + deviceName(*device));
  if (!array.isContiguous)
    refuse("needs an array that is contiguous, in row-major order");
  if (array.isReadOnly && !pointee.isConst)
    refuse("is not a pointer to const, but the array is read-only");
  if (pointee.bytes != 0 && array.bytes % pointee.bytes != 0)
    refuse("needs a multiple of " + std::to_string(pointee.bytes) + " bytes, but the array has " +
           std::to_string(array.bytes));
  if (pointee.bytes != 0 && array.bytes != 0 &&
      reinterpret_cast<uintptr_t>(array.start) % pointee.alignment != 0)
    refuse("needs an array that is aligned to " + std::to_string(pointee.alignment) + " bytes");
  device = array.device;
  extents.push_back({array.start, array.bytes, parameterName, bytes, pointee.isConst});
  std::memcpy(bytes, static_cast<const void *>(&array.start), sizeof array.start);
}

void Arguments::packAggregate(const Type &type, nb::handle value, char *bytes) {
  bool isStruct = type.kind == Type::Kind::Struct;
  bool isDict = isStruct && PyDict_Check(value.ptr());
  bool isSequence = !isDict && PySequence_Check(value.ptr()) && !PyUnicode_Check(value.ptr());
  size_t count = isStruct ? type.fields.size() : type.count;
  if (!isStruct && !isSequence)
    refuseType("a sequence", value);
  if (Py_ssize_t given =
          isSequence || isDict ? PyObject_Size(value.ptr()) : static_cast<Py_ssize_t>(count);
      given != static_cast<Py_ssize_t>(count)) {
    PyErr_Clear();
    throw Refusal{PyExc_TypeError, "needs " + std::to_string(count) + " values, but got " +
                                       (given < 0 ? "one" : std::to_string(given))};
  }

  for (size_t index = 0; index < count; ++index) {
    const Type::Field &field = type.fields[isStruct ? index : 0];
    const char *name = field.name.c_str();
    nb::object part = isSequence ? nb::object(value[index])
                      : isDict   ? nb::borrow(PyDict_GetItemString(value.ptr(), name))
                                 : nb::getattr(value, name, nb::handle());
    if (!part.is_valid())
      refuseType("a sequence, or a value for the field '" + field.name + "'", value);
    try {
      pack(field.type, part, bytes + (isStruct ? field.offsetBytes : index * field.type.bytes));
    } catch (Refusal &refusal) {
      refusal.path.insert(0, isStruct ? "." + field.name : "[" + std::to_string(index) + "]");
      throw;
    }
  }
}

} // namespace weft::python
