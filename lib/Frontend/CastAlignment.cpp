//===- CastAlignment.cpp - Let a cast's type say how an access is aligned -===//
//
//   *(float4 *)&tile[i]   ->   *(float4 *)+&tile[i]
//
// Clang aligns the first access as `tile` is declared, where nvcc makes it one wide instruction
// that faults at an odd index. It does not see through the plus, so the sanitizer then learns of
// that.
//
//===----------------------------------------------------------------------===//

#include "CastAlignment.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/Expr.h"

using namespace clang;

namespace weft {
namespace {

class Aligner : public ASTConsumer, DynamicRecursiveASTVisitor {
public:
  Aligner() { ShouldVisitTemplateInstantiations = true; }

  void Initialize(ASTContext &given) override { context = &given; }
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    return llvm::all_of(group, [&](Decl *declaration) { return TraverseDecl(declaration); });
  }

private:
  Expr *apply(UnaryOperatorKind kind, Expr *operand, QualType type) const {
    return UnaryOperator::Create(*context, operand, kind, type,
                                 kind == UO_Deref ? VK_LValue : VK_PRValue, OK_Ordinary,
                                 operand->getExprLoc(), /*CanOverflow=*/false, {});
  }

  bool TraverseFunctionDecl(FunctionDecl *function) override {
    return function->isTemplated() || DynamicRecursiveASTVisitor::TraverseFunctionDecl(function);
  }
  bool TraverseCXXMethodDecl(CXXMethodDecl *method) override {
    return method->isTemplated() || DynamicRecursiveASTVisitor::TraverseCXXMethodDecl(method);
  }

  bool VisitExplicitCastExpr(ExplicitCastExpr *cast) override {
    Expr *source = cast->getSubExpr();
    QualType type = source->getType();
    if (cast->isInstantiationDependent())
      return true;
    if (cast->getCastKind() == CK_BitCast && type->isPointerType()) {
      cast->setSubExpr(apply(UO_Plus, source, type));
    } else if (cast->getCastKind() == CK_LValueBitCast && source->isOrdinaryOrBitFieldObject()) {
      QualType pointer = context->getPointerType(cast->getType());
      Expr *address = ImplicitCastExpr::Create(
          *context, pointer, CK_BitCast, apply(UO_AddrOf, source, context->getPointerType(type)),
          nullptr, VK_PRValue, {});
      cast->setSubExpr(apply(UO_Deref, apply(UO_Plus, address, pointer), cast->getType()));
    }
    return true;
  }

  ASTContext *context = nullptr;
};

} // namespace

std::unique_ptr<ASTConsumer> alignByCasts() { return std::make_unique<Aligner>(); }

} // namespace weft
