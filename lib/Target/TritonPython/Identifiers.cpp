//===- Identifiers.cpp - Names that are free in one Python function -------===//

#include "Identifiers.h"

#include "Library.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace weft::python {
namespace {

/// Python's keywords, the names that modules use, and those that Triton's launch code uses beside
/// a kernel's own parameters.
constexpr StringRef reserved =
    "False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "ValueError TypeError all hasattr list map type "
    "with yield bool bytearray bytes dict float getattr int isinstance len max min range tuple zip "
    "ctypes functools itertools libdevice math np numbers operator tl torch triton types "
    "JITCallable backend debug grid interpreter_semantic num_ctas num_stages num_warps options "
    "params "
    "self specialization specialize_impl stream warmup";

bool isNamePart(char c) { return llvm::isAlnum(c) || c == '_'; }

} // namespace

bool mentions(StringRef code, StringRef name) {
  for (size_t at = code.find(name); at != StringRef::npos; at = code.find(name, at + 1))
    if ((at == 0 || (!isNamePart(code[at - 1]) && code[at - 1] != '.')) &&
        (at + name.size() == code.size() || !isNamePart(code[at + name.size()])))
      return true;
  return false;
}

std::string Identifiers::claim(StringRef wish) {
  std::string stem = wish.str();
  std::ranges::replace_if(stem, std::not_fn(isNamePart), '_');
  stem = StringRef(stem).trim('_').str();
  if (stem.empty() || llvm::isDigit(stem.front()))
    stem = "v" + stem;
  bool isReserved = mentions(reserved, stem) || Library::defines(stem);
  std::string name = isReserved ? stem + "_" : stem;
  for (unsigned number = 2; !taken.insert(name).second; ++number)
    name = stem + "_" + std::to_string(number);
  return name;
}

} // namespace weft::python
