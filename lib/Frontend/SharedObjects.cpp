//===- SharedObjects.cpp - Accept `__shared__` objects with constructors --===//
//
//   __shared__ cuda::barrier<cuda::thread_scope_block> ready;
//
// nvcc warns that the constructor is not run. Clang makes that an error, with no way to turn it
// off. So a file that it refuses is parsed again, with each variable that might be such an object
// passed off as an automatic one, and made shared just before code is generated. A static one would
// not do, since Clang wants its constructor to run on the host. Other files are never touched.
//
//===----------------------------------------------------------------------===//

#include "SharedObjects.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/ParsedAttrInfo.h"

using namespace clang;

namespace weft {
namespace {

constexpr llvm::StringLiteral deferredMark = "weft.deferred_shared";

/// With `deferSharedArgument`, `__shared__` expands to Clang's attribute and then this one.
class DeferShared : public ParsedAttrInfo {
public:
  DeferShared() {
    static constexpr Spelling spellings[] = {{AttributeCommonInfo::AS_GNU, "weft_defer_shared"}};
    Spellings = spellings;
  }

  AttrHandling handleDeclAttribute(Sema &, Decl *declaration, const ParsedAttr &) const override {
    auto *variable = dyn_cast<VarDecl>(declaration);
    if (!variable || !variable->isLocalVarDecl() || variable->hasExternalStorage() ||
        !variable->hasAttr<CUDASharedAttr>())
      return AttributeNotApplied;
    ASTContext &context = variable->getASTContext();
    QualType element = context.getBaseElementType(variable->getType());
    const CXXRecordDecl *record = element->getAsCXXRecordDecl();
    if (!element->isDependentType() &&
        !(record && record->hasDefinition() && !record->isTrivial()) &&
        !isa_and_nonnull<ClassTemplateSpecializationDecl>(record))
      return AttributeNotApplied;
    variable->dropAttr<CUDASharedAttr>();
    variable->dropAttr<CUDADeviceAttr>();
    variable->setStorageClass(SC_None);
    // Unlike a list kept here, an annotation is copied to each instantiation of a template.
    variable->addAttr(AnnotateAttr::CreateImplicit(context, deferredMark, nullptr, 0));
    return AttributeApplied;
  }
};

const ParsedAttrInfoRegistry::Add<DeferShared> registration("weft_defer_shared", "");

class Restorer : public ASTConsumer, DynamicRecursiveASTVisitor {
public:
  explicit Restorer(DiagnosticsEngine &diagnostics) : diagnostics(diagnostics) {}

  /// Each instantiation of a function also arrives here.
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *declaration : group)
      TraverseDecl(declaration);
    return true;
  }

  bool VisitVarDecl(VarDecl *variable) override {
    auto isMark = [](const Attr *attribute) {
      const auto *annotation = dyn_cast<AnnotateAttr>(attribute);
      return annotation && annotation->getAnnotation() == deferredMark;
    };
    if (variable->isTemplated() || llvm::none_of(variable->attrs(), isMark))
      return true;
    llvm::erase_if(variable->getAttrs(), isMark);
    variable->setStorageClass(SC_Static);
    variable->setNRVOVariable(false);
    // Clang generates no initialisation for a shared variable.
    variable->addAttr(CUDASharedAttr::CreateImplicit(variable->getASTContext()));
    if (variable->hasInit())
      diagnoseInitializer(*variable);
    return true;
  }

  /// A lambda uses a shared variable in place, but would have copied an automatic one.
  bool VisitLambdaExpr(LambdaExpr *lambda) override {
    for (const LambdaCapture &capture : lambda->captures())
      if (capture.getCaptureKind() == LCK_ByCopy &&
          capture.getCapturedVar()->hasAttr<CUDASharedAttr>())
        diagnostics.Report(capture.getLocation(),
                           diagnostics.getCustomDiagID(
                               DiagnosticsEngine::Error,
                               "__shared__ variable %0 must be captured by reference in a file "
                               "whose __shared__ objects have constructors"))
            << capture.getCapturedVar();
    return true;
  }

private:
  void diagnoseInitializer(const VarDecl &variable) {
    const auto *call = dyn_cast<CXXConstructExpr>(variable.getInit()->IgnoreImplicit());
    if (!call || variable.getInitStyle() != VarDecl::CallInit ||
        call->getParenOrBraceRange().isValid()) {
      diagnostics.Report(variable.getLocation(), diag::err_shared_var_init);
    } else if (!call->getConstructor()->isTrivial()) {
      unsigned warning =
          diagnostics.getDiagnosticIDs()->getCustomDiagID(DiagnosticIDs::CustomDiagDesc(
              diag::Severity::Warning, "the constructor of __shared__ variable %0 is not run",
              DiagnosticIDs::CLASS_WARNING));
      diagnostics.Report(variable.getLocation(), warning) << &variable;
    }
  }

  DiagnosticsEngine &diagnostics;
};

} // namespace

std::unique_ptr<ASTConsumer> restoreSharedObjects(DiagnosticsEngine &diagnostics) {
  return std::make_unique<Restorer>(diagnostics);
}

} // namespace weft
