//===- MangledName.cpp - The parts of a function's name -------------------===//

#include "weft/Support/MangledName.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Demangle/Demangle.h"

#include <memory>

using namespace llvm;

namespace weft {

NameParts splitName(const std::string &mangled) {
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str()) || !demangler.isFunction())
    return {"", mangled, "", ""};
  auto read = [&](auto part) {
    std::unique_ptr<char, decltype(&free)> text((demangler.*part)(nullptr, nullptr), &free);
    return std::string(text ? text.get() : "");
  };
  NameParts parts;
  parts.scope = read(&ItaniumPartialDemangler::getFunctionDeclContextName);
  if (!parts.scope.empty())
    parts.scope += "::";
  parts.plain = read(&ItaniumPartialDemangler::getFunctionBaseName);
  parts.templateArguments = StringRef(read(&ItaniumPartialDemangler::getFunctionName))
                                .substr(parts.scope.size() + parts.plain.size());
  parts.parameters = read(&ItaniumPartialDemangler::getFunctionParameters);
  return parts;
}

} // namespace weft
