//===- ImportKernel.cpp - Make the `simt` function for an LLVM kernel -----===//

#include "Structurizer.h"

#include "weft/Conversion/ImportLLVM.h"

using namespace mlir;

namespace weft::simt {

static void describeParameters(Kernel kernel, const PreparedKernel &prepared,
                               const Assumptions &assumptions) {
  for (auto [index, slot] : llvm::enumerate(prepared.signature.slots)) {
    const llvm::Argument *argument = prepared.function->getArg(index);
    SlotAssumptions assumed;
    if (index < assumptions.slots.size())
      assumed = assumptions.slots[index];
    kernel.setParameter(index, {.name = argument->getName().str(),
                                .index = slot.parameter,
                                .offsetBytes = slot.offsetBytes,
                                .divisibility = assumed.divisibility,
                                .aliasClass = assumed.aliasClass,
                                .isRestrict = argument->hasNoAliasAttr(),
                                .isSmall = assumed.small});
  }
}

FailureOr<Kernel> importKernel(const PreparedKernel &prepared, const Assumptions &assumptions,
                               ModuleOp module) {
  llvm::Function &source = *prepared.function;
  ScalarBuilder builder(getLocation(source, module.getContext()), module.getContext());
  builder.setInsertionPointToEnd(module.getBody());
  PointerRoots roots(source);
  InstructionImporter importer(builder, roots);

  SmallVector<Type> types;
  for (const llvm::Type *type : source.getFunctionType()->params())
    types.push_back(type->isPointerTy() ? builder.getType<RootType>() : importer.convertType(type));
  Kernel kernel(
      func::FuncOp::create(builder, prepared.signature.name, builder.getFunctionType(types, {})));
  builder.setInsertionPointToEnd(kernel.getFunction().addEntryBlock());

  using Property = Kernel::Property;
  describeParameters(kernel, prepared, assumptions);
  if (assumptions.block)
    kernel.setBlock(*assumptions.block);
  else
    kernel.set(Property::MaxThreadsPerBlock, prepared.signature.maxThreadsPerBlock);
  kernel.set(Property::SmallGrid, assumptions.smallGrid);
  kernel.set(Property::MinThreads, assumptions.minThreads.value_or(0));
  kernel.set(Property::SharedBytes, roots.getStaticSharedBytes());
  kernel.set(Property::LocalBytes, roots.getLocalBytes());

  importer.begin(source, kernel);
  importStructured(source, importer, builder);
  func::ReturnOp::create(builder);
  if (importer.hasFailed())
    return failure();
  return kernel;
}

} // namespace weft::simt
