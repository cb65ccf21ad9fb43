//===- ExecutionSpaces.cpp - Treat `__host__` and `__device__` as nvcc does ===//
//
//   struct Ray { __device__ float length(); };
//   float Ray::length() { ... }
//
// To Clang the execution space is part of a function's identity. To nvcc these are one function,
// which runs wherever any of its declarations says. nvcc also lets a `__host__ __device__` function
// call the host's, so long as no kernel reaches it. On the host's side it does not check the calls
// in device code at all, and libraries give their classes `__host__` twins there.
//
// With `relaxSpacesArgument`, cuda_runtime.h ends with a pragma that puts the attribute defined
// here on every function. Clang applies it just before it looks for an earlier declaration.
//
//===----------------------------------------------------------------------===//

#include "ExecutionSpaces.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/ParsedAttrInfo.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace weft {
namespace {

bool isUsers(const FunctionDecl &function) {
  return !function.isImplicit() && !function.hasAttr<CUDAGlobalAttr>() &&
         !function.getASTContext().getSourceManager().isInSystemHeader(function.getLocation());
}

/// Parameters are compared one by one, since a function's type is not final until it is declared.
bool isRedeclaration(const FunctionDecl &earlier, const FunctionDecl &function) {
  const auto *before = earlier.getType()->getAs<FunctionProtoType>();
  const auto *now = function.getType()->getAs<FunctionProtoType>();
  return before && now && before->getMethodQuals() == now->getMethodQuals() &&
         !earlier.getDescribedFunctionTemplate() == !function.getDescribedFunctionTemplate() &&
         llvm::equal(before->param_types(), now->param_types(), [](QualType a, QualType b) {
           return a.getCanonicalType().getUnqualifiedType() ==
                  b.getCanonicalType().getUnqualifiedType();
         });
}

template <typename Space>
void addSpace(FunctionDecl &function) {
  if (!function.hasAttr<Space>())
    function.addAttr(Space::Create(function.getASTContext(), function.getLocation()));
}

/// A declaration that names no space takes the other's, and makes no host function of its own
/// unless it came first.
void mergeSpaces(FunctionDecl &earlier, FunctionDecl &function) {
  if (!earlier.hasAttr<CUDADeviceAttr>() && !function.hasAttr<CUDADeviceAttr>())
    return;
  bool onHost = earlier.hasAttr<CUDAHostAttr>() || function.hasAttr<CUDAHostAttr>() ||
                !earlier.hasAttr<CUDADeviceAttr>();
  for (FunctionDecl *declaration : {&earlier, &function}) {
    addSpace<CUDADeviceAttr>(*declaration);
    if (onHost)
      addSpace<CUDAHostAttr>(*declaration);
  }
}

class RelaxSpaces : public ParsedAttrInfo {
public:
  RelaxSpaces() {
    static constexpr Spelling spellings[] = {{AttributeCommonInfo::AS_GNU, "weft_relax_spaces"}};
    Spellings = spellings;
    IsSupportedByPragmaAttribute = true;
  }

  AttrHandling handleDeclAttribute(Sema &sema, Decl *declaration,
                                   const ParsedAttr &) const override {
    auto *function = dyn_cast<FunctionDecl>(declaration);
    if (!function || !isUsers(*function))
      return AttributeNotApplied;
    for (NamedDecl *named :
         function->getDeclContext()->getRedeclContext()->lookup(function->getDeclName()))
      if (FunctionDecl *earlier = named->getAsFunction(); earlier && earlier != function &&
                                                          isUsers(*earlier) &&
                                                          isRedeclaration(*earlier, *function))
        mergeSpaces(*earlier, *function);
    if (sema.getPreprocessor().isMacroDefined(hostTwinsArgument.drop_front(2)) &&
        !function->hasAttr<CUDADeviceAttr>() && !function->isMain()) {
      addSpace<CUDAHostAttr>(*function);
      addSpace<CUDADeviceAttr>(*function);
    }
    // Clang checks the calls in an inline function only once a kernel reaches it.
    const LangOptions &language = sema.getLangOpts();
    if (language.CUDAIsDevice && !language.GPURelocatableDeviceCode &&
        function->hasAttr<CUDAHostAttr>() && function->hasAttr<CUDADeviceAttr>())
      function->setImplicitlyInline();
    return AttributeApplied;
  }
};

const ParsedAttrInfoRegistry::Add<RelaxSpaces> registration("weft_relax_spaces", "");

} // namespace

void prepareToRelaxSpaces(CompilerInstance &compiler) {
  // No header comes last, to end the pragma.
  compiler.getPreprocessor().setTokenWatcher([&compiler](const Token &token) {
    if (token.is(tok::eof) && compiler.hasSema())
      compiler.getSema().PragmaAttributeStack.clear();
  });
}

} // namespace weft
