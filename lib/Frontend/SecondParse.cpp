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
#include "clang/Sema/Sema.h"

#include <set>

using namespace clang;

namespace weft {
namespace {

/// nvcc does not look into a template until it is instantiated.
constexpr llvm::StringLiteral delayTemplatesArgument = "-fdelayed-template-parsing";

StringRef findArgument(const Diagnostic &diagnostic, CompilerInstance &compiler) {
  if (!compiler.getLangOpts().CUDAIsDevice)
    return llvm::is_contained<unsigned>(
               {diag::err_ovl_no_viable_function_in_call, diag::err_ovl_no_viable_function_in_init,
                diag::err_ovl_no_viable_conversion_in_cast,
                diag::err_ovl_no_viable_member_function_in_call, diag::err_ref_bad_target},
               diagnostic.getID())
               ? StringRef(hostTwinsArgument)
               : StringRef();
  if (llvm::is_contained<unsigned>(
          {diag::err_undeclared_var_use, diag::err_undeclared_var_use_suggest},
          diagnostic.getID()) &&
      compiler.getSema().CurContext->isDependentContext())
    return delayTemplatesArgument;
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

/// nvcc takes `object.add<1>(x)` in a template for `object.template add<1>(x)`. Returns where the
/// keyword is missing. Clang points at the name, or at the start of its qualifier.
std::optional<FileIDAndOffset> findMissingKeyword(const Diagnostic &diagnostic) {
  if (diagnostic.getID() != diag::err_template_kw_missing)
    return std::nullopt;
  const SourceManager &sources = diagnostic.getSourceManager();
  auto [file, offset] = sources.getDecomposedSpellingLoc(diagnostic.getLocation());
  if (!sources.getFileEntryRefForID(file))
    return std::nullopt;
  SmallString<128> message;
  diagnostic.FormatDiagnostic(message);
  StringRef quoted = message.str().drop_back();
  StringRef name = quoted.substr(quoted.find_last_of("':") + 1);
  StringRef text = sources.getBufferData(file);
  text = text.take_front(text.find('\n', offset));
  for (size_t at = text.find(name, offset); at != StringRef::npos; at = text.find(name, at + 1)) {
    StringRef before = text.take_front(at).rtrim();
    if ((before.ends_with(".") || before.ends_with("->") || before.ends_with("::")) &&
        text.drop_front(at + name.size()).ltrim().starts_with("<"))
      return FileIDAndOffset(file, at);
  }
  return std::nullopt;
}

class Watcher : public DiagnosticConsumer {
public:
  Watcher(CompilerInstance &compiler, Remedy &remedy)
      : printer(compiler.getDiagnostics().takeClient()), compiler(compiler), remedy(remedy) {}

  void BeginSourceFile(const LangOptions &language, const Preprocessor *preprocessor) override {
    printer->BeginSourceFile(language, preprocessor);
  }
  void EndSourceFile() override {
    for (const auto &[path, offsets] : missingKeywords)
      for (unsigned offset : llvm::reverse(offsets))
        remedy.correctedFiles[path].insert(offset, "template ");
    missingKeywords.clear();
    printer->EndSourceFile();
  }

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    // After another error there is nothing to gain from a second parse.
    if (level >= DiagnosticsEngine::Error && (getNumErrors() == 0 || !remedy.empty()))
      findRemedy(diagnostic);
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    if (remedy.empty())
      printer->HandleDiagnostic(level, diagnostic);
  }

private:
  void findRemedy(const Diagnostic &diagnostic) {
    if (std::optional<FileIDAndOffset> place = findMissingKeyword(diagnostic)) {
      const SourceManager &sources = diagnostic.getSourceManager();
      StringRef path = sources.getFileEntryRefForID(place->first)->getName();
      remedy.correctedFiles.try_emplace(path, sources.getBufferData(place->first));
      missingKeywords[path].insert(place->second);
    } else if (StringRef argument = findArgument(diagnostic, compiler);
               remedy.empty() && !argument.empty() && !hasRemedy(compiler, argument)) {
      remedy.argument = argument;
    }
  }

  std::unique_ptr<DiagnosticConsumer> printer;
  CompilerInstance &compiler;
  Remedy &remedy;
  llvm::StringMap<std::set<unsigned>> missingKeywords;
};

} // namespace

void watchForRemedies(CompilerInstance &compiler, Remedy &remedy) {
  compiler.getDiagnostics().setClient(new Watcher(compiler, remedy));
}

bool hasRemedy(CompilerInstance &compiler, StringRef argument) {
  if (argument == delayTemplatesArgument)
    return compiler.getLangOpts().DelayedTemplateParsing;
  return llvm::is_contained(llvm::make_first_range(compiler.getPreprocessorOpts().Macros),
                            argument.drop_front(2));
}

} // namespace weft
