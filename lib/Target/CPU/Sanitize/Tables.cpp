//===- Tables.cpp - Describe sites and variables to the runtime -----------===//
//
// The runtime has no LLVM, so the parts of a report that quote the source are printed here.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"

#include "weft/Support/SourceError.h"

using namespace llvm;

namespace weft::cpu::sanitize {

uint32_t Tables::addText(StringRef addition) {
  auto [entry, isNew] = textOffsets.try_emplace(addition, text.size());
  if (isNew)
    text.append(addition).push_back('\0');
  return entry->second;
}

uint32_t Tables::addSite(SanitizedSite site, const Instruction &at) {
  if (auto [first, isNew] = described.try_emplace(at.getDebugLoc(), sites.size()); !isNew) {
    const SanitizedSite &twin = sites[first->second];
    site.place = twin.place;
    site.snippet = twin.snippet;
    site.calls = twin.calls;
  } else {
    handleAllErrors(errorAt(at, "\n"), [&](const SourceError &source) {
      std::string own, calls;
      raw_string_ostream ownStream(own), callStream(calls);
      printDiagnostic(ownStream, Severity::Note, source.error);
      for (const SourceMessage &call : source.notes)
        printDiagnostic(callStream, Severity::Note, call);
      auto [place, snippet] = StringRef(own).split(": note: \n\n");
      site.place = addText(place);
      site.snippet = addText(snippet);
      site.calls = addText(calls);
    });
  }
  sites.push_back(site);
  return sites.size() - 1;
}

void Tables::emit(Function &resume) const {
  Module &module = *resume.getParent();
  auto define = [&](Constant *value, GlobalValue::LinkageTypes linkage, StringRef name) {
    auto *variable =
        new GlobalVariable(module, value->getType(), /*isConstant=*/true, linkage, value, name);
    variable->setAlignment(Align(8));
    return variable;
  };
  auto bytesOf = [&](const auto &table, StringRef name) {
    ArrayRef bytes(reinterpret_cast<const uint8_t *>(table.data()), table.size() * sizeof table[0]);
    return define(ConstantDataArray::get(module.getContext(), bytes), GlobalValue::PrivateLinkage,
                  name);
  };
  IRBuilder<> b(module.getContext());
  define(ConstantStruct::getAnon({&resume, bytesOf(sites, "sites"), bytesOf(variables, "variables"),
                                  bytesOf(text, "text"), b.getInt64(variables.size()),
                                  b.getInt64(frameBytes), b.getInt64(staticSharedBytes)}),
         GlobalValue::ExternalLinkage, sanitizedKernelSymbol);
}

} // namespace weft::cpu::sanitize
