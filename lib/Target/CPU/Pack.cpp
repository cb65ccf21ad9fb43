//===- Pack.cpp - Write the table of a program's precompiled kernels ------===//
//
// The table, whose layout Format/Precompiled.h gives, is an object file of its own. lld then joins
// it with the kernels' and the host's, so that a build system still sees one object for one source.
//
//===----------------------------------------------------------------------===//

#include "weft/Target/CPU/Pack.h"

#include "Link.h"
#include "Machine.h"
#include "Probes.h"

#include "weft/Format/Precompiled.h"
#include "weft/Target/CPU/Compile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace weft::cpu {
namespace {

class TableWriter {
public:
  explicit TableWriter(Module &module) : module(module), builder(module.getContext()) {}

  void write(const Pack &pack) {
    SmallVector<Constant *> requirements, variants;
    StringSet<> required;
    for (auto [level, processor] : enumerate(pack.levels))
      for (const Probe &probe : listProbes(processor))
        if (required.insert(probe.feature).second)
          requirements.push_back(ConstantStruct::getAnon(
              {text(probe.feature), number(level), function(probe), number(probe.least)}));
    for (const PackedVariant &variant : pack.variants)
      variants.push_back(ConstantStruct::getAnon(
          {text(variant.kernel), number(variant.level), text(variant.manifest),
           number(variant.maxThreads), import(variant.linkName),
           import(variant.linkName + workspaceSuffix)}));

    GlobalVariable *table = record(
        {number(PrecompiledKernels::newestFormatVersion), text(pack.target), record(requirements),
         number(requirements.size()), record(variants), number(variants.size())});
    shareWithinProgram(*table, pack.tableSymbol());
  }

private:
  Constant *number(uint64_t value) { return builder.getInt64(value); }
  Constant *text(StringRef value) { return builder.CreateGlobalString(value, "", 0, &module); }

  Constant *import(const Twine &name) {
    GlobalVariable *symbol = module.getOrInsertGlobal(name.str(), builder.getInt8Ty());
    symbol->setVisibility(GlobalValue::HiddenVisibility);
    return symbol;
  }

  GlobalVariable *record(ArrayRef<Constant *> fields) {
    Constant *contents = ConstantStruct::getAnon(module.getContext(), fields);
    return new GlobalVariable(module, contents->getType(), /*isConstant=*/true,
                              GlobalValue::PrivateLinkage, contents);
  }

  Constant *function(const Probe &probe) {
    Type *word = builder.getInt64Ty();
    auto *result = Function::Create(FunctionType::get(word, /*isVarArg=*/false),
                                    GlobalValue::InternalLinkage, "probe." + probe.feature, module);
    result->setDoesNotThrow();
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", result));
    auto *code = InlineAsm::get(FunctionType::get(word, {word}, /*isVarArg=*/false), probe.assembly,
                                "=r,0", /*hasSideEffects=*/true);
    builder.CreateRet(builder.CreateCall(code, {number(1)}));
    return result;
  }

  Module &module;
  IRBuilder<> builder;
};

} // namespace

Expected<std::vector<Processor>> chooseLevels(const Processor &processor) {
  std::vector<Processor> levels(1);
  if (Error error = processor.complete().moveInto(levels.front()))
    return error;
  if (processor.isHost || !processor.name.empty() || processor.vectorBits)
    return levels;

  // Each further level takes as long again to compile, so these cover only common boards.
  std::vector<Processor> wider;
  if (levels.front().hasRvv)
    for (unsigned bits : {256, 512})
      if (bits > levels.front().vectorBits)
        wider.emplace_back(processor).vectorBits = bits;
  if (processor.architecture == Architecture::X86)
    wider.emplace_back(processor).name = "x86-64-v4";
  for (const Processor &level : wider)
    if (Error error = level.complete().moveInto(levels.emplace_back()))
      return error;
  return levels;
}

std::string Pack::tableSymbol() const {
  std::string contents = target;
  for (const PackedVariant &variant : variants)
    contents += variant.linkName;
  return "__weft_precompiled_" + utohexstr(xxh3_64bits(contents));
}

Expected<std::string> Pack::mergeWith(StringRef hostObject) const {
  std::unique_ptr<TargetMachine> machine = createMachine(levels.back());
  LLVMContext context;
  Module module("precompiled", context);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  TableWriter(module).write(*this);
  std::string table = generateCode(module, *machine, CodeGenFileType::ObjectFile);

  SmallVector<StringRef> objects = {hostObject, table};
  for (const PackedVariant &variant : variants)
    objects.push_back(variant.object);
  return mergeObjects(objects);
}

} // namespace weft::cpu
