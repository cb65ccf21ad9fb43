//===- CudaSource.cpp - Run Clang in this process -------------------------===//
//
// Clang's driver expands each command line, which finds the system's headers; the actions are then
// run here, so that modules and objects stay in memory. The device side needs no NVPTX back end.
//
//===----------------------------------------------------------------------===//

#include "weft/Frontend/CudaSource.h"

#include "CastAlignment.h"
#include "ClangCommand.h"
#include "ExecutionSpaces.h"
#include "HiddenToolkit.h"
#include "HostPasses.h"
#include "Interface.h"
#include "LongDouble.h"
#include "NvccSpelling.h"
#include "SecondParse.h"
#include "SharedObjects.h"
#include "weft/Support/InputFiles.h"
#include "weft/Support/ReportedError.h"
#include "weft/Support/SourceError.h"

#include "clang/CodeGen/CodeGenAction.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/Utils.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace weft {
namespace {

using Compiler = std::unique_ptr<clang::CompilerInstance>;

Expected<Compiler> createCompiler(ArrayRef<std::string> command,
                                  const StringMap<std::string> &correctedFiles,
                                  StringRef image = {}) {
  auto imageFile = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  imageFile->addFile(imagePath, 0, MemoryBuffer::getMemBufferCopy(image));
  auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
      correctNvccSpelling(hideToolkitLinks(vfs::getRealFileSystem(), "/usr/local/include")));
  files->pushOverlay(imageFile);

  clang::DiagnosticOptions diagnosticOptions;
  clang::CreateInvocationOptions options;
  options.Diags = clang::CompilerInstance::createDiagnostics(*files, diagnosticOptions);
  auto arguments = map_to_vector(command, [](const std::string &text) { return text.c_str(); });
  std::shared_ptr<clang::CompilerInvocation> invocation =
      clang::createInvocation(arguments, options);
  if (!invocation || options.Diags->hasErrorOccurred())
    return make_error<ReportedError>();
  // Clang leaks its syntax tree to exit sooner, but one run of Weft may compile many files.
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getCodeGenOpts().DisableFree = false;
  for (const auto &[path, text] : correctedFiles)
    invocation->getPreprocessorOpts().addRemappedFile(
        path, MemoryBuffer::getMemBufferCopy(text, path).release());

  auto compiler = std::make_unique<clang::CompilerInstance>(std::move(invocation));
  compiler->createVirtualFileSystem(files);
  compiler->createDiagnostics();
  // Clang's closing count of errors would name a GPU that the user did not choose.
  compiler->setVerboseOutputStream(nulls());
  return compiler;
}

/// Programs test `__NVCC__` to learn that they are CUDA, and CMake to know the compiler. To system
/// headers such as CCCL's it promises nvcc's own extensions, so they must not see it.
class HideNvccMacro : public clang::PPCallbacks {
public:
  explicit HideNvccMacro(clang::Preprocessor &preprocessor)
      : macro(preprocessor.getIdentifierInfo("__NVCC__")) {}

  void FileChanged(clang::SourceLocation, FileChangeReason, clang::SrcMgr::CharacteristicKind kind,
                   clang::FileID) override {
    if (clang::SrcMgr::isSystem(kind)) {
      hidden |= macro->hasMacroDefinition();
      macro->setHasMacroDefinition(false);
    } else if (std::exchange(hidden, false)) {
      macro->setHasMacroDefinition(true);
    }
  }

private:
  clang::IdentifierInfo *macro;
  bool hidden = false;
};

template <typename Action>
class AsNvcc : public Action {
public:
  using Action::Action;

  bool BeginSourceFileAction(clang::CompilerInstance &compiler) override {
    clang::Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<HideNvccMacro>(preprocessor));
    if (hasRemedy(compiler, relaxSpacesArgument) || hasRemedy(compiler, hostTwinsArgument))
      prepareToRelaxSpaces(compiler);
    return Action::BeginSourceFileAction(compiler);
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    if (!compiler.getDiagnostics().getIgnoreAllWarnings())
      consumers.push_back(warnOfLongDouble(compiler.getDiagnostics()));
    if (hasRemedy(compiler, deferSharedArgument))
      consumers.push_back(restoreSharedObjects(compiler.getDiagnostics()));
    if (compiler.getLangOpts().CUDAIsDevice &&
        is_contained(make_first_range(compiler.getPreprocessorOpts().Macros), "__WEFT_SANITIZE__"))
      consumers.push_back(alignByCasts());
    if (!consumers.emplace_back(Action::CreateASTConsumer(compiler, file)))
      return nullptr;
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }
};

Error run(clang::CompilerInstance &compiler, clang::FrontendAction &action) {
  return compiler.ExecuteAction(action) ? Error::success() : make_error<ReportedError>();
}

class EmitModuleAction : public AsNvcc<clang::EmitLLVMOnlyAction> {
public:
  EmitModuleAction(LLVMContext &context, json::Object *interface)
      : AsNvcc(&context), interface(interface) {}

  void ExecuteAction() override {
    if (interface)
      getCompilerInstance().getCodeGenOpts().ClearASTBeforeBackend = false;
    AsNvcc::ExecuteAction();
    if (interface && !getCompilerInstance().getDiagnostics().hasErrorOccurred())
      *interface = describeInterface(*getCodeGenerator());
  }

private:
  json::Object *interface;
};

Expected<std::unique_ptr<Module>> emitModule(clang::CompilerInstance &compiler,
                                             LLVMContext &context,
                                             json::Object *interface = nullptr) {
  EmitModuleAction action(context, interface);
  if (Error error = run(compiler, action))
    return error;
  return action.takeModule();
}

/// As nvcc does. A label's address in a variable would tie that to one copy of the function.
Expected<std::unique_ptr<Module>> refuseComputedGoto(std::unique_ptr<Module> device) {
  for (const Function &function : *device)
    if (any_of(function, [](const BasicBlock &block) { return block.hasAddressTaken(); }))
      return errorAt(function, "device code cannot take the address of a label");
  return device;
}

/// The headers that the device side includes, which the host side may not.
class IncludeRecorder : public clang::DependencyCollector {
public:
  explicit IncludeRecorder(std::vector<std::string> &includes) : includes(includes) {}

  void finishedMainFile(clang::DiagnosticsEngine &) override {
    // The first is the main file.
    includes = getDependencies().drop_front().vec();
  }

private:
  std::vector<std::string> &includes;
};

void addDependencies(clang::CompilerInstance &compiler, ArrayRef<std::string> files) {
  for (const std::string &file : files)
    compiler.getDependencyOutputOpts().ExtraDeps.emplace_back(file, clang::EDK_DepFileEntry);
}

struct AdaptHostCode : PassInfoMixin<AdaptHostCode> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) const {
    adaptHostCode(module, omittedKernels);
    if (!precompiledTable.empty())
      attachPrecompiled(module, precompiledTable);
    return PreservedAnalyses::none();
  }

  ArrayRef<std::string> omittedKernels;
  StringRef precompiledTable;
};

class PreprocessAction : public clang::PreprocessorFrontendAction {
public:
  explicit PreprocessAction(std::string &text) : os(text) {}

  void ExecuteAction() override {
    clang::PreprocessorOutputOptions options = getCompilerInstance().getPreprocessorOutputOpts();
    options.ShowCPP = true;
    clang::DoPrintPreprocessedInput(getCompilerInstance().getPreprocessor(), &os, options);
  }

private:
  raw_string_ostream os;
};

} // namespace

Expected<CudaSource> CudaSource::open(StringRef path, const FrontendOptions &options) {
  if (Error error = readFile(path).takeError())
    return error;
  Expected<ClangCommands> commands = buildClangCommands(path, options);
  if (!commands)
    return commands.takeError();
  CudaSource source;
  source.deviceCommand = std::move(commands->device);
  source.hostCommand = std::move(commands->host);
  return source;
}

void CudaSource::apply(Remedy &remedy) {
  for (auto &[path, text] : remedy.correctedFiles)
    correctedFiles[path] = std::move(text);
  if (!remedy.argument.empty())
    hostCommand.push_back(remedy.argument.str());
}

Expected<std::unique_ptr<Module>> CudaSource::compileDevice(LLVMContext &context,
                                                            std::string *interface) {
  Expected<Compiler> compiler = createCompiler(deviceCommand, correctedFiles);
  if (!compiler)
    return compiler.takeError();
  (*compiler)->addDependencyCollector(std::make_shared<IncludeRecorder>(deviceIncludes));
  Remedy remedy;
  watchForRemedies(**compiler, remedy);
  json::Object description;
  auto module = emitModule(**compiler, context, interface ? &description : nullptr);
  if (interface) {
    description["includes"] = json::Array(map_range(deviceIncludes, json::fixUTF8));
    *interface = formatv("{0}", json::Value(std::move(description)));
  }
  if (remedy.empty())
    return module ? refuseComputedGoto(std::move(*module)) : module.takeError();

  consumeError(module.takeError());
  apply(remedy);
  if (!remedy.argument.empty())
    deviceCommand.push_back(remedy.argument.str());
  return compileDevice(context, interface);
}

Expected<std::unique_ptr<Module>> CudaSource::compileHost(LLVMContext &context) {
  std::vector<std::string> command = hostCommand;
  append_values(command, "-w", "-O1", "-Xclang", "-disable-llvm-passes");
  Expected<Compiler> compiler = createCompiler(command, correctedFiles);
  if (!compiler)
    return compiler.takeError();
  Remedy remedy;
  watchForRemedies(**compiler, remedy);
  auto module = emitModule(**compiler, context);
  if (remedy.empty())
    return module;
  consumeError(module.takeError());
  apply(remedy);
  return compileHost(context);
}

Expected<std::string> CudaSource::emitHostObject(StringRef image,
                                                 ArrayRef<std::string> omittedKernels,
                                                 StringRef precompiledTable) {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  Expected<Compiler> compiler = createCompiler(hostCommand, correctedFiles, image);
  if (!compiler)
    return compiler.takeError();
  addDependencies(**compiler, deviceIncludes);
  (*compiler)->getCodeGenOpts().PassBuilderCallbacks.emplace_back([&](PassBuilder &builder) {
    builder.registerPipelineStartEPCallback([&](ModulePassManager &passes, OptimizationLevel) {
      passes.addPass(AdaptHostCode{{}, omittedKernels, precompiledTable});
    });
  });
  SmallString<0> object;
  (*compiler)->setOutputStream(std::make_unique<raw_svector_ostream>(object));
  AsNvcc<clang::EmitObjAction> action;
  Remedy remedy;
  watchForRemedies(**compiler, remedy);
  Error error = run(**compiler, action);
  if (!error)
    return std::string(object);
  if (remedy.empty())
    return error;
  consumeError(std::move(error));
  apply(remedy);
  return emitHostObject(image, omittedKernels, precompiledTable);
}

Expected<std::string> CudaSource::preprocess() {
  std::string text;
  for (const std::vector<std::string> *command : {&deviceCommand, &hostCommand}) {
    Expected<Compiler> compiler = createCompiler(*command, correctedFiles);
    if (!compiler)
      return compiler.takeError();
    if (command == &deviceCommand)
      (*compiler)->addDependencyCollector(std::make_shared<IncludeRecorder>(deviceIncludes));
    else
      addDependencies(**compiler, deviceIncludes);
    AsNvcc<PreprocessAction> action(text);
    if (Error error = run(**compiler, action))
      return error;
  }
  return text;
}

} // namespace weft
