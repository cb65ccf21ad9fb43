//===- SecondParse.cpp - Errors that parsing in another way cures ---------===//
//
// What some programs need would harm others. CUDA 11's `texture<>`, for one, takes a name that
// later programs use for classes of their own. So a file gets such a thing only once it has failed
// for the lack of it.
//
//===----------------------------------------------------------------------===//

#include "SecondParse.h"

#include "ExecutionSpaces.h"
#include "SharedObjects.h"

#include "clang/Basic/DiagnosticSema.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace weft {
namespace {

StringRef findRemedy(const Diagnostic &diagnostic) {
  if (diagnostic.getID() == diag::err_shared_var_init)
    return deferSharedArgument;
  if (llvm::is_contained<unsigned>({diag::err_cuda_ovl_target, diag::err_member_decl_does_not_match,
                                    diag::err_ref_bad_target},
                                   diagnostic.getID()))
    return relaxSpacesArgument;
  SmallString<128> text;
  diagnostic.FormatDiagnostic(text);
  if (text.starts_with("no template named 'texture'"))
    return "-D__WEFT_TEXTURE_REFERENCES";
  return {};
}

class Watcher : public DiagnosticConsumer {
public:
  Watcher(CompilerInstance &compiler, StringRef &remedy)
      : printer(compiler.getDiagnostics().takeClient()), options(compiler.getPreprocessorOpts()),
        remedy(remedy) {}

  void BeginSourceFile(const LangOptions &language, const Preprocessor *preprocessor) override {
    printer->BeginSourceFile(language, preprocessor);
  }
  void EndSourceFile() override { printer->EndSourceFile(); }

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    // After another error there is nothing to gain from a second parse.
    if (getNumErrors() == 0 && level >= DiagnosticsEngine::Error)
      if (StringRef argument = findRemedy(diagnostic); !argument.empty() && !isGiven(argument))
        remedy = argument;
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    if (remedy.empty())
      printer->HandleDiagnostic(level, diagnostic);
  }

private:
  bool isGiven(StringRef definition) const {
    return llvm::is_contained(llvm::make_first_range(options.Macros), definition.drop_front(2));
  }

  std::unique_ptr<DiagnosticConsumer> printer;
  const PreprocessorOptions &options;
  StringRef &remedy;
};

} // namespace

void watchForRemedies(CompilerInstance &compiler, StringRef &remedy) {
  compiler.getDiagnostics().setClient(new Watcher(compiler, remedy));
}

} // namespace weft
