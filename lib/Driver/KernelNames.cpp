//===- KernelNames.cpp - The names that users know kernels by -------------===//
//
// Everything is derived from the mangled name, which is all that a stored module keeps. Names are
// compared without white space, and `256` matches the demangler's `256u`.
//
//===----------------------------------------------------------------------===//

#include "weft/Driver/KernelNames.h"

#include "weft/Support/MangledName.h"
#include "weft/Support/SourceError.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace weft {

namespace {

std::string normalized(std::string name) {
  erase_if(name, isSpace);
  static const Regex literalSuffix("([<,-][0-9]+)[uUlL]+");
  while (literalSuffix.match(name))
    name = literalSuffix.sub("\\1", name);
  return name;
}

enum class Match : uint8_t { None, InInnerScope, Qualified };

Match match(const NameParts &parts, StringRef wanted) {
  bool fromGlobalScope = wanted.consume_front("::");
  for (const std::string &suffix : {parts.templateArguments + parts.parameters,
                                    parts.templateArguments, parts.parameters, std::string()}) {
    std::string name = normalized(parts.scope + parts.plain + suffix);
    if (name == wanted)
      return Match::Qualified;
    if (!fromGlobalScope && wanted.contains(parts.plain + normalized(suffix)) &&
        name.ends_with(("::" + wanted).str()))
      return Match::InInnerScope;
  }
  return Match::None;
}

Error lookupError(StringRef file, const Twine &message, ArrayRef<const KernelSignature *> kernels) {
  std::vector<SourceMessage> notes;
  for (const KernelSignature *kernel : kernels)
    notes.push_back(
        {file.str(), 0, 0, "candidate: " + displayName(*kernel) + ", mangled as " + kernel->name});
  return make_error<SourceError>(SourceMessage{file.str(), 0, 0, message.str()}, std::move(notes));
}

} // namespace

std::string displayName(const KernelSignature &kernel) {
  NameParts parts = splitName(kernel.name);
  return parts.scope + parts.plain + parts.templateArguments + parts.parameters;
}

Expected<const KernelSignature *> findKernel(ArrayRef<KernelSignature> kernels, StringRef name,
                                             StringRef file) {
  for (const KernelSignature &kernel : kernels)
    if (kernel.name == name)
      return &kernel;

  std::string wanted = normalized(name.str());
  for (Match quality : {Match::Qualified, Match::InInnerScope}) {
    std::vector<const KernelSignature *> found;
    for (const KernelSignature &kernel : kernels)
      if (match(splitName(kernel.name), wanted) == quality)
        found.push_back(&kernel);
    if (found.size() == 1)
      return found.front();
    if (!found.empty())
      return lookupError(file, "kernel name '" + name + "' is ambiguous", found);
  }
  return lookupError(file,
                     "no kernel named '" + name + "'" +
                         (name.contains('<') || kernels.empty()
                              ? " (a template kernel must be launched or instantiated in the file)"
                              : ""),
                     to_vector(make_pointer_range(kernels)));
}

std::vector<std::string> fileStems(ArrayRef<KernelSignature> kernels) {
  // File systems allow 255 bytes in a name.
  constexpr size_t longestStem = 200;
  std::vector<std::string> plainNames;
  for (const KernelSignature &kernel : kernels)
    plainNames.push_back(splitName(kernel.name).plain);

  std::vector<std::string> stems;
  for (auto [kernel, plain] : zip_equal(kernels, plainNames)) {
    std::string stem = count(plainNames, plain) == 1 ? plain : kernel.name;
    if (stem.size() > longestStem)
      stem = stem.substr(0, longestStem) + "-" + utohexstr(xxh3_64bits(stem));
    stems.push_back(stem);
  }
  return stems;
}

} // namespace weft
