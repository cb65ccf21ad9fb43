//===- Machine.cpp - Drive LLVM's optimiser and code generator ------------===//
//
// The IR arrives vectorised and its loops have their final shape, so a few scalar clean-ups do all
// that `-O2` would, in a fraction of its time.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"

using namespace llvm;

namespace weft::cpu {

Expected<std::unique_ptr<TargetMachine>> createMachine(StringRef processor) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  Triple triple(sys::getProcessTriple());
  std::string error;
  const llvm::Target *target = TargetRegistry::lookupTarget(triple, error);
  if (!target)
    return createStringError(error);

  SubtargetFeatures features;
  if (processor.empty()) {
    processor = sys::getHostCPUName();
    for (const auto &feature : sys::getHostCPUFeatures())
      features.AddFeature(feature.first(), feature.second);
  }
  std::unique_ptr<MCSubtargetInfo> processors(target->createMCSubtargetInfo(triple, "", ""));
  if (!processors->isCPUStringValid(processor))
    return createStringError("unknown processor '" + processor + "'");
  TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, processor, features.getString(), options, Reloc::PIC_));
}

void optimize(Module &module, TargetMachine &machine) {
  // Clean up before hoisting, so that only live code is moved, and again after it.
  constexpr StringLiteral pipeline =
      "always-inline,globaldce,"
      "function(mem2reg,adce,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
      "loop-mssa(licm),early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

std::string generateCode(Module &module, TargetMachine &machine, CodeGenFileType type) {
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, type);
  passes.run(module);
  return bytes.str().str();
}

} // namespace weft::cpu
