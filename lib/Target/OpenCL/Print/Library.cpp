//===- Library.cpp - The helpers that a translated file carries -----------===//
//
// Library.cl describes its own format.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"

using llvm::StringRef;

namespace weft::opencl {

constexpr StringRef library =
#include "weft/Target/OpenCL/Library.inc"
    ;
constexpr StringRef heading = "\n//--- ";

StringRef Library::find(StringRef name) const {
  StringRef rest = library.split(heading).second;
  for (StringRef section : llvm::split(rest, heading)) {
    auto [title, body] = section.split('\n');
    auto [own, condition] = title.split(" ptx>=");
    uint32_t oldest = 0;
    if (own == name && (condition.getAsInteger(10, oldest) || device.ptx >= oldest))
      return body;
  }
  return {};
}

std::string Library::use(const llvm::Twine &name) { return instantiate(name.str(), name, {}); }

std::string Library::instantiate(StringRef pattern, const llvm::Twine &name,
                                 llvm::ArrayRef<std::string> arguments) {
  std::string own = name.str();
  if (!used.insert(own).second)
    return own;
  StringRef body = find(pattern);
  if (body.empty())
    llvm::reportFatalInternalError("the OpenCL library lacks " + pattern);
  std::string copy;
  for (size_t at = 0; at < body.size(); ++at) {
    if (body[at] != '$')
      copy += body[at];
    else if (unsigned number = body[++at] - '0')
      copy += arguments[number - 1];
    else
      copy += own;
  }
  for (size_t at = copy.find("weft_"); at != std::string::npos; at = copy.find("weft_", at + 1)) {
    StringRef callee =
        StringRef(copy).substr(at).take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    if (has(callee))
      use(callee);
  }
  text += StringRef(copy).rtrim();
  text += "\n\n";
  return own;
}

} // namespace weft::opencl
