//===- Sanitize.cpp - Compile a kernel thread by thread -------------------===//
//
// The sanitizer judges the CUDA source, so it shares none of the lowering to tiles: the thread's
// LLVM IR goes straight to the host's code generator.
//
//===----------------------------------------------------------------------===//

#include "weft/Target/CPU/Sanitize.h"

#include "../DebugLines.h"
#include "../Finish.h"
#include "Steps.h"

using namespace llvm;

namespace weft::cpu {
namespace sanitize {
namespace {

/// Replaces the kernel by a function of a `SanitizedThread`.
Function &takeThread(Function &kernel) {
  LLVMContext &context = kernel.getContext();
  ThreadBuilder b(context);
  Function *resume = Function::Create(FunctionType::get(b.getVoidTy(), b.getPtrTy(), false),
                                      GlobalValue::InternalLinkage, "", kernel.getParent());
  resume->takeName(&kernel);
  resume->setSubprogram(kernel.getSubprogram());
  resume->setUWTableKind(UWTableKind::Default);
  b.SetInsertPoint(BasicBlock::Create(context, "thread", resume));
  Value *words = b.read(b.getPtrTy(), offsetof(SanitizedThread, arguments));
  for (llvm::Argument &slot : kernel.args())
    slot.replaceAllUsesWith(
        b.CreateLoad(slot.getType(), b.CreateConstGEP1_32(b.getInt64Ty(), words, slot.getArgNo())));
  b.CreateBr(&kernel.getEntryBlock());
  resume->splice(resume->end(), &kernel);
  kernel.eraseFromParent();
  return *resume;
}

/// The scopes are a GPU's.
void widenAtomicScopes(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (instruction.isAtomic())
      setAtomicSyncScopeID(&instruction, SyncScope::System);
}

} // namespace
} // namespace sanitize

Expected<std::string> compileSanitized(PreparedKernel &kernel, const CompileOptions &options) {
  using namespace sanitize;
  Expected<Processor> processor = options.processor.complete();
  if (!processor)
    return processor.takeError();
  std::unique_ptr<TargetMachine> machine = createMachine(*processor);
  // The checks take most of the time that a kernel runs for.
  machine->setOptLevel(CodeGenOptLevel::None);
  Module &module = *kernel.module;
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());

  Function &function = takeThread(*std::exchange(kernel.function, nullptr));
  Tables tables;
  placeVariables(function, tables);
  SmallVector<Pause> pauses = bindBuiltins(function, tables);
  VectorBuilder builder(function, *processor, *machine);
  builder.GetInsertBlock()->eraseFromParent(); // It expects to start an empty function.
  defineArithmetic(function, builder);
  widenAtomicScopes(function);
  makeResumable(function, pauses, tables);
  tables.emit(function);
  keepDebugLines(module, options.sourceFolder);
  return finishCode(module, *processor, *machine, options.output, {});
}

Manifest describeSanitized(const KernelSignature &signature) {
  Manifest manifest;
  manifest.kernel = manifest.entry = signature.name;
  manifest.target = "cpu";
  manifest.summary = "one thread at a time, with the sanitizer's checks";
  for (const Slot &slot : signature.slots)
    manifest.arguments.push_back({weft::Argument::Kind::Parameter, "",
                                  "i" + std::to_string(8 * slot.sizeBytes), slot.parameter,
                                  slot.offsetBytes, slot.sizeBytes});
  manifest.arguments.push_back({weft::Argument::Kind::Globals, "globals", "*i8"});
  return manifest;
}

} // namespace weft::cpu
