//===- LongDouble.cpp - Find the one type that the two sides lay out apart ===//
//
// Device code takes `long double` for `double`, as with nvcc, while every host gives it 16 bytes.
// So a kernel misreads it, and whatever follows it in a struct.
//
//===----------------------------------------------------------------------===//

#include "LongDouble.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"

using namespace clang;

namespace weft {
namespace {

bool reachesLongDouble(const Type *type, llvm::SmallPtrSetImpl<const Type *> &seen) {
  type = type->getUnqualifiedDesugaredType();
  if (!seen.insert(type).second)
    return false;
  auto reaches = [&](const auto &part) { return reachesLongDouble(part.getTypePtr(), seen); };
  if (type->isPointerType() || type->isArrayType())
    return reachesLongDouble(type->getPointeeOrArrayElementType(), seen);
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition())
    return type->isSpecificBuiltinType(BuiltinType::LongDouble);
  return any_of(record->fields(), [&](FieldDecl *field) { return reaches(field->getType()); }) ||
         any_of(record->bases(), [&](const auto &base) { return reaches(base.getType()); });
}

class Checker : public ASTConsumer {
public:
  explicit Checker(DiagnosticsEngine &diagnostics) : diagnostics(diagnostics) {}

  /// Each instantiation of a function also arrives here.
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (const Decl *declaration : group)
      check(declaration);
    return true;
  }

private:
  void check(const Decl *declaration) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
      for (const Decl *inner : cast<DeclContext>(declaration)->noload_decls())
        check(inner);
    const auto *kernel = dyn_cast<FunctionDecl>(declaration);
    if (!kernel || !kernel->hasAttr<CUDAGlobalAttr>() || !kernel->doesThisDeclarationHaveABody())
      return;
    for (const ParmVarDecl *parameter : kernel->parameters())
      if (llvm::SmallPtrSet<const Type *, 8> seen;
          reachesLongDouble(parameter->getType().getTypePtr(), seen))
        diagnostics.Report(parameter->getLocation(),
                           diagnostics.getCustomDiagID(
                               DiagnosticsEngine::Warning,
                               "%0 holds a 'long double', which device code takes for 'double', so "
                               "the kernel will misread it and the fields after it"))
            << parameter->getType();
  }

  DiagnosticsEngine &diagnostics;
};

} // namespace

std::unique_ptr<ASTConsumer> warnOfLongDouble(DiagnosticsEngine &diagnostics) {
  return std::make_unique<Checker>(diagnostics);
}

} // namespace weft
