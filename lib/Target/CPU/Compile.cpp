//===- Compile.cpp - The CPU back end's pipeline --------------------------===//

#include "weft/Target/CPU/Compile.h"

#include "AvoidTruncation.h"
#include "Check/Check.h"
#include "Emit.h"
#include "Finish.h"
#include "Interleave.h"
#include "Link.h"
#include "LowerTritonOps.h"
#include "Normalize.h"
#include "Optimize.h"
#include "Prefetch.h"
#include "Reorient.h"
#include "Retarget.h"
#include "Streaming.h"
#include "StripLoops.h"
#include "Supported.h"

#include "weft/Format/CpuKernel.h"

#include "mlir/IR/OwningOpRef.h"
#include "llvm/IR/Verifier.h"

using namespace mlir;

namespace weft::cpu {

llvm::Expected<std::string> finishCode(llvm::Module &module, const Processor &processor,
                                       llvm::TargetMachine &machine, Output output,
                                       ArrayRef<StringRef> otherObjects) {
  if (llvm::verifyModule(module, &llvm::errs()))
    llvm::reportFatalInternalError("the CPU back end made invalid LLVM IR");
  retarget(module, machine);
  optimize(module, machine);
  if (processor.hasRvv)
    avoidTruncatingConversions(module);

  if (output == Output::LlvmIr) {
    std::string text;
    llvm::raw_string_ostream(text) << module;
    return text;
  }
  std::string code = generateCode(module, machine,
                                  output == Output::Assembly ? llvm::CodeGenFileType::AssemblyFile
                                                             : llvm::CodeGenFileType::ObjectFile);
  if (output != Output::SharedObject)
    return code;
  SmallVector<StringRef> objects = {code};
  llvm::append_range(objects, otherObjects);
  llvm::Expected<std::string> linked = linkSharedObject(objects, module.getTargetTriple());
  if (!linked)
    return llvm::createStringError("cannot link the kernel: " + toString(linked.takeError()));
  return linked;
}

void optimizeKernel(tt::FuncOp function, const Processor &processor) {
  reorientAccesses(function);
  interleaveStores(function);
  if (processor.architecture == Architecture::X86)
    markStreamingStores(function);
  insertPrefetches(function);
  normalize(function);
  markStripLoops(function, processor);
}

FailureOr<std::string> compile(ModuleOp ttir, const CompileOptions &options) {
  auto fail = [&](const Twine &message) -> LogicalResult {
    return emitError(ttir.getLoc(), message);
  };
  llvm::Expected<Processor> processor = options.processor.complete();
  if (!processor)
    return fail(toString(processor.takeError()));
  std::unique_ptr<llvm::TargetMachine> machine = createMachine(*processor);

  ttir.getContext()->loadDialect<CpuDialect>();
  OwningOpRef<ModuleOp> copy = ttir.clone();
  auto functions = copy->getOps<tt::FuncOp>();
  if (!llvm::hasSingleElement(functions))
    return fail("expected a module with exactly one 'tt.func'");
  tt::FuncOp function = *functions.begin();
  if (failed(verifySupported(function)))
    return failure();
  lowerTritonOps(function);

  llvm::LLVMContext context;
  context.setDiscardValueNames(options.output != Output::LlvmIr);
  llvm::Module module(function.getSymName(), context);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  if (options.check)
    instrument(function, options.warps, module);
  if (options.optimize && !options.check)
    optimizeKernel(function, *processor);
  else
    normalize(function);
  StripPlan strips = planStrips(function, *processor);
  if (options.explain)
    emitRemark(function.getLoc(), explainStrips(function, *processor, strips));
  if (failed(emitKernel(function, module, *processor, strips, *machine, options.sourceFolder)))
    return failure();
  if (!options.linkName.empty()) {
    shareWithinProgram(*module.getNamedValue(cpuEntrySymbol), options.linkName);
    shareWithinProgram(*module.getNamedValue(cpuWorkspaceSymbol),
                       options.linkName + workspaceSuffix);
  }
  SmallVector<StringRef> checker;
  if (options.check)
    checker.push_back(checkerObject());
  llvm::Expected<std::string> code =
      finishCode(module, *processor, *machine, options.output, checker);
  if (!code)
    return fail(toString(code.takeError()));
  return std::move(*code);
}

} // namespace weft::cpu
