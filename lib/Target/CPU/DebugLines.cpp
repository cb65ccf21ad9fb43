//===- DebugLines.cpp - Tell debuggers and profilers the CUDA lines -------===//
//
// Tiles have no variables of the source's, and a kernel is one function, so there are only lines.
//
//===----------------------------------------------------------------------===//

#include "DebugLines.h"

#include "weft/Support/SourceError.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"

using namespace llvm;

namespace weft::cpu {
namespace {

/// The innermost place that is outside Weft's headers, or null.
mlir::FileLineColRange findUsersLine(mlir::Location location) {
  mlir::FileLineColRange found;
  location->walk([&](mlir::Location part) {
    auto place = dyn_cast<mlir::FileLineColRange>(part);
    if (!place || place.getStartLine() == 0 ||
        place.getFilename().strref().starts_with(builtinHeaderFolder))
      return mlir::WalkResult::advance();
    found = place;
    return mlir::WalkResult::interrupt();
  });
  return found;
}

} // namespace

void beginDebugLines(IRBuilderBase &builder, StringRef kernel, mlir::Location location,
                     StringRef sourceFolder) {
  mlir::FileLineColRange place = findUsersLine(location);
  if (!place)
    return;
  Function &function = *builder.GetInsertBlock()->getParent();
  Module &module = *function.getParent();
  module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
  DIBuilder debug(module);
  DIFile *file = debug.createFile(place.getFilename(), sourceFolder);
  debug.createCompileUnit(dwarf::DW_LANG_C_plus_plus_14, file, "Weft", /*isOptimized=*/true, "", 0);
  unsigned line = place.getStartLine();
  auto describe = [&](StringRef name) {
    return debug.createFunction(
        file, name, "", file, line, debug.createSubroutineType(debug.getOrCreateTypeArray({})),
        line, DINode::FlagZero, DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized);
  };
  function.setSubprogram(describe(function.getName()));
  function.setUWTableKind(UWTableKind::Default);
  LLVMContext &context = module.getContext();
  builder.SetCurrentDebugLocation(
      DILocation::get(context, line, 0, describe(StringRef(demangle(kernel)).rsplit('(').first),
                      DILocation::get(context, line, 0, function.getSubprogram())));
  debug.finalize();
}

DebugLineScope::DebugLineScope(IRBuilderBase &builder, mlir::Location location)
    : builder(builder), outer(builder.getCurrentDebugLocation()) {
  mlir::FileLineColRange place = outer ? findUsersLine(location) : nullptr;
  if (!place)
    return;
  LLVMContext &context = builder.getContext();
  DISubprogram *kernel = outer->getScope()->getSubprogram();
  DIFile *file = DIFile::get(context, place.getFilename().strref(), kernel->getDirectory());
  builder.SetCurrentDebugLocation(
      DILocation::get(context, place.getStartLine(), place.getStartColumn(),
                      DILexicalBlockFile::get(context, kernel, file, 0), outer.getInlinedAt()));
}

DebugLineScope::DebugLineScope(IRBuilderBase &builder)
    : builder(builder), outer(builder.getCurrentDebugLocation()) {
  if (outer)
    builder.SetCurrentDebugLocation(
        DILocation::get(builder.getContext(), outer.getLine(), outer.getCol(), outer.getScope(),
                        MDNode::replaceWithDistinct(outer.getInlinedAt()->clone())));
}

void keepDebugLines(Module &module, StringRef sourceFolder) {
  if (sourceFolder.empty()) {
    StripDebugInfo(module);
    return;
  }
  // Clang was told that it ran in ".", so that objects do not depend on where they are built.
  for (DICompileUnit *unit : module.debug_compile_units())
    unit->replaceOperandWith(0,
                             DIFile::get(module.getContext(), unit->getFilename(), sourceFolder));
}

} // namespace weft::cpu
