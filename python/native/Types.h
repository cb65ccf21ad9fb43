//===- Types.h - C++ types, and the arrays that can stand for them --------===//
#pragma once

#include "Dlpack.h"

#include <optional>
#include <string>
#include <vector>

namespace weft::python {

namespace nb = nanobind;

/// The elements of an array.
struct Element {
  dlpack::Code code = dlpack::Unknown;
  size_t bytes = 0;

  bool operator==(const Element &) const = default;
  /// As NumPy and PyTorch call it.
  std::string name() const;
};

struct Type {
  /// `Bits` is an integer that may be signed or not. Only the size of an `Opaque` type is known.
  enum class Kind : uint8_t { Number, Bits, Pointer, Array, Struct, Opaque };
  struct Field;

  /// From the compiler's description (lib/Frontend/Interface.cpp).
  explicit Type(nb::handle description);

  const Type &element() const;
  /// Whether an array of `given` can be read as objects of this type.
  bool isHeldBy(Element given) const;
  /// Completes "needs an array of".
  std::string describeHolders() const;

  Kind kind = Kind::Opaque;
  std::string spelling;
  bool isConst;
  /// Zero for `void` and other incomplete types.
  size_t bytes, alignment;
  /// An array's length.
  size_t count;
  /// A struct's fields, or one for the element of an array or pointer.
  std::vector<Field> fields;
  /// The one number type that it is made of, if there is one, and whether the sign is left open.
  std::optional<Element> uniform;
  bool takesEitherSign = false;
};

struct Type::Field {
  std::string name;
  size_t offsetBytes;
  Type type;
};

inline const Type &Type::element() const { return fields.front().type; }

/// Why a value does not suit its parameter.
struct Refusal {
  PyObject *exception;
  /// Follows the parameter's name: "needs an integer".
  std::string reason;
  /// From the parameter to the part at fault: ".origin[2]".
  std::string path = {};
};

/// Throws a `TypeError`'s refusal: `value` is not `wanted`.
[[noreturn]] void refuseType(const std::string &wanted, nb::handle value);

} // namespace weft::python
