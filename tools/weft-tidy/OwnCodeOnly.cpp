//===- OwnCodeOnly.cpp - Keep clang-tidy out of other projects' headers ---===//
//
// A plugin for `make lint`. The first check that asks for a node's parent makes clang-tidy map the
// whole translation unit, which reads in all of the precompiled LLVM and MLIR headers and takes
// several times as long as the checks. This "check" reports nothing. It narrows the traversal to
// the declarations outside system headers, as clangd does.
//
//===----------------------------------------------------------------------===//

#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Serialization/ASTReader.h"

using namespace clang;

namespace {

class OwnCodeOnly : public tidy::ClangTidyCheck {
public:
  using ClangTidyCheck::ClangTidyCheck;

  /// Only a check that has a matcher is told of the unit's start.
  void registerMatchers(ast_matchers::MatchFinder *finder) override {
    finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }

  void registerPPCallbacks(const SourceManager &, Preprocessor *pp, Preprocessor *) override {
    preprocessor = pp;
  }

  /// A match would come too late: the naming check walks the tree from its own match of the unit.
  void onStartOfTranslationUnit() override {
    auto *precompiled = static_cast<ASTReader *>(preprocessor->getExternalSource());
    if (!precompiled)
      return;
    ASTContext &context = precompiled->getContext();
    std::vector<Decl *> scope;
    for (Decl *declaration : context.getTranslationUnitDecl()->noload_decls())
      if (!context.getSourceManager().isInSystemHeader(declaration->getLocation()))
        scope.push_back(declaration);
    context.setTraversalScope(scope);
  }

private:
  Preprocessor *preprocessor = nullptr;
};

class WeftModule : public tidy::ClangTidyModule {
  void addCheckFactories(tidy::ClangTidyCheckFactories &factories) override {
    factories.registerCheck<OwnCodeOnly>("weft-own-code-only");
  }
};

const tidy::ClangTidyModuleRegistry::Add<WeftModule> registration("weft", "Weft's lint");

} // namespace
