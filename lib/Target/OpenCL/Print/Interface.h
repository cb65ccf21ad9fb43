//===- Interface.h - A kernel's parameters, and its names for memory ------===//
#pragma once

#include "Identifiers.h"
#include "Library.h"
#include "Syntax.h"

namespace weft::opencl {

/// How the code names the memory of one root.
struct Place {
  std::string name;
  /// `__global`, `__local` or `__private`.
  StringRef space = "__global";
  /// What `name` points to. Null for the generic root, which has no name.
  Type element;
  Sign sign = Sign::Signed;
  bool isConst = false;
  /// Whether its bytes may also be written or read at another type.
  bool isPunned = false;
  /// For an image, the 32-bit words in one of its pixels.
  unsigned imageWords = 0;
};

/// Adds parameters and declarations as the body asks for them, and describes them in the manifest.
class Interface {
public:
  /// Takes a kernel whose offsets are still in bytes.
  Interface(Kernel kernel, Identifiers &identifiers, Library &library);

  const Place &getPlace(Value root) const { return places.at(root); }
  /// The type `plain`, or a twin of it that may alias any other if the place needs that.
  std::string spellElement(const Place &place, const std::string &plain);
  /// The name of one of the function's arguments that is a number.
  const std::string &getScalar(Value argument) const { return scalars.at(argument); }
  /// The address of a global root, as the host knows it.
  Expression getAddress(Value root) const { return addresses.at(root); }
  /// What to cast to a `__global` pointer, to reach `address`.
  Expression resolve(const Expression &address) const;
  /// The name of an `int` that the launcher supplies.
  std::string getLaunchValue(Argument::Kind kind, unsigned index, const Twine &name);
  /// The name of a word of local memory for each work-item.
  std::string getExchange();

  /// One declaration for each of the manifest's arguments.
  std::vector<std::string> parameters;
  std::vector<std::string> declarations;
  /// What must precede the kernel.
  std::string macros;
  Manifest manifest;

private:
  Place describe(Value root, StringRef space, StringRef name);
  std::string spellPointer(const Place &place);
  std::string addArgument(Argument argument, const std::string &type, StringRef name);
  bool mayRestrictAny() const;
  void addParameter(BlockArgument argument);
  void addPointer(const Argument &argument, const Place &place, bool isRestrict);
  Expression addAddress(Argument argument, const std::string &pointer);
  void addDataSegment(ArrayRef<BufferOp> buffers);
  void addArrays(ArrayRef<BufferOp> buffers, Space space);
  void addView(BufferOp buffer, StringRef space, const std::string &memory);
  void addWindows();

  Kernel kernel;
  OpenClTarget device;
  Identifiers &identifiers;
  Library &library;
  IndexAnalysis indices;
  AliasAnalysis aliases;
  llvm::MapVector<Value, SmallVector<Access>> accesses;
  DenseMap<Value, Place> places;
  DenseMap<Value, std::string> scalars;
  DenseMap<Value, Expression> addresses;
  std::string exchange;
};

} // namespace weft::opencl
