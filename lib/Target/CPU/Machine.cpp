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
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/SubtargetFeature.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace weft::cpu {

static Triple llvmTriple(const Processor &processor) {
  return Triple(Triple::normalize(tripleOf(processor.architecture)));
}

static const llvm::Target &findBackEnd(const Processor &processor) {
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  std::string error;
  return *TargetRegistry::lookupTarget(llvmTriple(processor), error);
}

std::unique_ptr<MCSubtargetInfo> describeInstructions(const Processor &processor) {
  return std::unique_ptr<MCSubtargetInfo>(findBackEnd(processor).createMCSubtargetInfo(
      llvmTriple(processor), processor.name, processor.features));
}

bool hasFeature(const MCSubtargetInfo &instructions, StringRef feature) {
  return instructions.checkFeatures(("+" + feature).str());
}

/// Splits each vector that would take a larger group of registers. LLVM 22 offers this only as a
/// command-line option.
static void limitRegisterGroups(unsigned registers) {
  cl::Option *option = cl::getRegisteredOptions().lookup("riscv-v-fixed-length-vector-lmul-max");
  static_cast<cl::opt<unsigned> *>(option)->setValue(registers);
}

std::unique_ptr<TargetMachine> createMachine(const Processor &processor) {
  TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  SubtargetFeatures features(processor.features);
  if (processor.architecture == Architecture::RiscV)
    options.MCOptions.ABIName = "lp64d";
  if (processor.hasRvv) {
    features.AddFeature("zvl" + std::to_string(processor.vectorBits) + "b");
    // For some cores LLVM would keep each scalar operand in a group of its own, which StripCost.cpp
    // has not left room for.
    features.AddFeature("no-sink-splat-operands", /*Enable=*/false);
    limitRegisterGroups(processor.lmul ? processor.lmul : largestGroup);
  }
  return std::unique_ptr<TargetMachine>(findBackEnd(processor).createTargetMachine(
      llvmTriple(processor), processor.name, features.getString(), options, Reloc::PIC_));
}

void shareWithinProgram(GlobalValue &symbol, const Twine &name) {
  symbol.setName(name);
  symbol.setLinkage(GlobalValue::WeakODRLinkage);
  symbol.setVisibility(GlobalValue::HiddenVisibility);
}

/// Takes time in proportion to each variable's life. For each, mem2reg would visit the whole rest
/// of the function, and every loop has several.
static void promoteVariables(Function &function) {
  for (Instruction &variable : function.getEntryBlock()) {
    if (!isa<AllocaInst>(variable) || variable.use_empty() ||
        !isAllocaPromotable(cast<AllocaInst>(&variable)) ||
        !all_of(variable.users(), IsaPred<LoadInst, StoreInst>))
      continue;
    auto accesses = map_to_vector(variable.users(), CastTo<Instruction>);
    SSAUpdater updater;
    LoadAndStorePromoter(accesses, updater).run(accesses);
  }
}

void optimize(Module &module, TargetMachine &machine) {
  for (Function &function : module)
    if (!function.isDeclaration())
      promoteVariables(function);
  // Clean up before hoisting, so that only live code is moved, and again after it. A loop's empty
  // blocks go first, or its increments would be sunk into them and cost each trip a jump.
  std::string pipeline =
      "always-inline,globaldce,"
      "function(mem2reg,adce,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
      "loop-mssa(licm),early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";
  // That moves scalar arithmetic into the lanes of vectors, whose instructions can take a scalar.
  if (!machine.getTargetTriple().isX86())
    pipeline += ",function(vector-combine)";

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
