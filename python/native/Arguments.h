//===- Arguments.h - Python values as a kernel's arguments ----------------===//
#pragma once

#include "Arrays.h"
#include "weft/embed.h"

#include <memory_resource>

namespace weft::python {

/// As PyTorch spells it: `cpu` or `cuda:0`.
std::string deviceName(int device);

class Arguments {
public:
  Arguments(std::optional<int> device, std::pmr::memory_resource &memory)
      : device(device), arrays(&memory), extents(&memory) {}

  /// Writes `value` to `bytes`, which are zero. Throws a `Refusal` if it is no `type`.
  void pack(const Type &type, nb::handle value, char *bytes);

  /// That of every array so far, and the one that was asked for.
  std::optional<int> device;
  std::pmr::vector<Array> arrays;
  /// The same arrays, for the runtime. Each is given the name that `parameterName` has at the time.
  std::pmr::vector<__weft_extent> extents;
  const char *parameterName = "";

private:
  void packPointer(const Type &pointee, nb::handle value, char *bytes);
  void packAggregate(const Type &type, nb::handle value, char *bytes);
};

} // namespace weft::python
