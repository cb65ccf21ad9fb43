//===- Types.cpp - C++ types, and the arrays that can stand for them ------===//
//
// A type that is made of one kind of number, like `float4`, is held by an array of that number. Any
// struct is also held by a structured array with its size, and a mixed one by raw bytes.
//
//===----------------------------------------------------------------------===//
#include "Types.h"

#include <nanobind/stl/string.h>

#include <algorithm>

namespace weft::python {
namespace {

struct NumberKind {
  std::string_view name;
  dlpack::Code code;
  /// The name of its arrays, to which the width is added if `namesWidth`.
  const char *arrayName;
  bool namesWidth = true;
};

constexpr NumberKind numberKinds[] = {
    {"int", dlpack::Int, "int"},
    {"bits", dlpack::Int, "int"},
    {"uint", dlpack::UInt, "uint"},
    {"float", dlpack::Float, "float"},
    {"bfloat", dlpack::Bfloat, "bfloat"},
    {"complex", dlpack::Complex, "complex"},
    {"bool", dlpack::Bool, "bool", false},
    {"e4m3", dlpack::E4M3, "float8_e4m3fn", false},
    {"e5m2", dlpack::E5M2, "float8_e5m2", false},
};

constexpr Element rawByte = {dlpack::UInt, 1};

size_t numberAt(nb::handle description, const char *key) {
  return nb::cast<size_t>(description.attr("get")(key, 0));
}

} // namespace

std::string Element::name() const {
  const auto *kind = std::ranges::find(numberKinds, code, &NumberKind::code);
  if (kind != std::end(numberKinds))
    return kind->arrayName + (kind->namesWidth ? std::to_string(8 * bytes) : "");
  return std::to_string(bytes) +
         (code == dlpack::Record ? "-byte records" : "-byte items of another type or byte order");
}

Type::Type(nb::handle description)
    : spelling(nb::cast<std::string>(description["spelling"])),
      isConst(nb::cast<bool>(description["const"])), bytes(numberAt(description, "bytes")),
      alignment(numberAt(description, "alignment")), count(numberAt(description, "count")) {
  auto name = nb::cast<std::string>(description["kind"]);
  if (const auto *number = std::ranges::find(numberKinds, name, &NumberKind::name);
      number != std::end(numberKinds)) {
    takesEitherSign = name == "bits";
    kind = takesEitherSign ? Kind::Bits : Kind::Number;
    uniform = {number->code, bytes};
    return;
  }
  if (name == "struct") {
    kind = Kind::Struct;
    for (nb::handle field : description["fields"])
      fields.push_back(
          {nb::cast<std::string>(field["name"]), numberAt(field, "offset"), Type(field["type"])});
  } else if (name != "opaque") {
    kind = name == "array" ? Kind::Array : Kind::Pointer;
    fields.push_back({"", 0, Type(description["element"])});
  }
  if (kind != Kind::Pointer && !fields.empty() &&
      std::ranges::all_of(
          fields, [&](const Field &field) { return field.type.uniform == element().uniform; })) {
    uniform = element().uniform;
    takesEitherSign = element().takesEitherSign;
  }
}

bool Type::isHeldBy(Element given) const {
  if (bytes == 0 || given == uniform.value_or(rawByte))
    return true;
  if (takesEitherSign && given == Element{dlpack::UInt, uniform->bytes})
    return true;
  if (kind == Kind::Array)
    return element().isHeldBy(given);
  if (given.code == dlpack::Complex)
    return given.bytes == bytes && uniform == Element{dlpack::Float, bytes / 2};
  return (kind == Kind::Struct || kind == Kind::Opaque) && given == Element{dlpack::Record, bytes};
}

std::string Type::describeHolders() const {
  return uniform ? uniform->name() : Element{dlpack::Record, bytes}.name() + " or uint8";
}

void refuseType(const std::string &wanted, nb::handle value) {
  throw Refusal{PyExc_TypeError,
                "needs " + wanted + ", but got " + nb::type_name(value.type()).c_str()};
}

} // namespace weft::python
