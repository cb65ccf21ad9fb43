//===- MangledName.h - The parts of a function's name ---------------------===//
#pragma once

#include <string>

namespace weft {

/// `blas::`, `scale`, `<float>` and `(float*)`. An `extern "C"` kernel has only `plain`.
struct NameParts {
  std::string scope;
  std::string plain;
  std::string templateArguments;
  std::string parameters;
};
NameParts splitName(const std::string &mangled);

} // namespace weft
