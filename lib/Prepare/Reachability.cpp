//===- Reachability.cpp - Keep only what a kernel or the host reaches -----===//
//
// The host reaches kernels and the variables that it registers. A module is a whole program by
// now, so an exported device function is not a root, and neither is anything of Weft's own.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// The globals that `roots` refer to, directly or not, with the roots first.
SmallSetVector<const GlobalValue *, 16> reachedFrom(ArrayRef<const GlobalValue *> roots) {
  SetVector<const Constant *> seen(roots.begin(), roots.end());
  auto visitOperands = [&](const User &user) {
    for (const Value *operand : user.operands())
      if (isa_and_nonnull<Constant>(operand) && !isa<ConstantData>(operand))
        seen.insert(cast<Constant>(operand));
  };
  SmallSetVector<const GlobalValue *, 16> reached;
  for (size_t next = 0; next < seen.size();) {
    const Constant *constant = seen[next++];
    visitOperands(*constant);
    if (const auto *global = dyn_cast<GlobalValue>(constant))
      reached.insert(global);
    if (const auto *function = dyn_cast<Function>(constant))
      for (const Instruction &instruction : instructions(*function))
        visitOperands(instruction);
  }
  return reached;
}

/// Clang marks the `__device__` and `__constant__` variables that the host can name.
bool isVisibleToHost(const GlobalVariable &variable) {
  return variable.isExternallyInitialized() && !variable.getName().starts_with("__weft_");
}

GlobalValue *declareCopy(const GlobalValue &global, Module &module) {
  if (const auto *function = dyn_cast<Function>(&global)) {
    Function *copy = Function::Create(function->getFunctionType(), function->getLinkage(),
                                      function->getName(), module);
    copy->copyAttributesFrom(function);
    return copy;
  }
  const auto &variable = cast<GlobalVariable>(global);
  auto *copy = new GlobalVariable(module, variable.getValueType(), variable.isConstant(),
                                  variable.getLinkage(), nullptr, variable.getName(), nullptr,
                                  GlobalValue::NotThreadLocal, variable.getAddressSpace());
  copy->copyAttributesFrom(&variable);
  copy->setMetadata(dataOffsetMetadata, variable.getMetadata(dataOffsetMetadata));
  return copy;
}

} // namespace

void dropUnreached(Module &module, StringRef alsoKept) {
  for (GlobalAlias &alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  if (NamedMDNode *annotations = module.getNamedMetadata("nvvm.annotations"))
    annotations->eraseFromParent();

  SmallVector<const GlobalValue *> roots;
  for (const Function &kernel : make_filter_range(module, isKernel))
    roots.push_back(&kernel);
  for (const GlobalVariable &variable : make_filter_range(module.globals(), isVisibleToHost))
    roots.push_back(&variable);
  if (const Function *kept = module.getFunction(alsoKept))
    roots.push_back(kept);
  auto reached = reachedFrom(roots);

  for (GlobalObject *global : to_vector(make_pointer_range(module.global_objects()))) {
    global->setComdat(nullptr);
    if (reached.contains(global))
      continue;
    global->replaceAllUsesWith(PoisonValue::get(global->getType()));
    global->eraseFromParent();
  }
}

PreparedKernel cloneKernel(const Function &kernel, StringRef alsoKept) {
  const Module &source = *kernel.getParent();
  auto module = std::make_unique<Module>(source.getModuleIdentifier(), source.getContext());
  module->setSourceFileName(source.getSourceFileName());
  module->setDataLayout(source.getDataLayout());
  module->setTargetTriple(source.getTargetTriple());
  if (const NamedMDNode *flags = source.getModuleFlagsMetadata())
    for (MDNode *flag : const_cast<NamedMDNode *>(flags)->operands())
      module->addModuleFlag(flag);

  SmallVector<const GlobalValue *> roots = {&kernel};
  if (const Function *kept = source.getFunction(alsoKept))
    roots.push_back(kept);
  auto reached = reachedFrom(roots);
  ValueToValueMapTy copies;
  for (const GlobalValue *global : reached)
    copies[global] = declareCopy(*global, *module);
  for (const GlobalValue *global : reached) {
    if (global->isDeclaration())
      continue;
    if (const auto *variable = dyn_cast<GlobalVariable>(global)) {
      cast<GlobalVariable>(copies[variable])
          ->setInitializer(MapValue(variable->getInitializer(), copies));
      continue;
    }
    const auto *function = cast<Function>(global);
    auto *copy = cast<Function>(copies[function]);
    for (auto [from, to] : zip(function->args(), copy->args())) {
      to.setName(from.getName());
      copies[&from] = &to;
    }
    SmallVector<ReturnInst *> returns;
    CloneFunctionInto(copy, function, copies, CloneFunctionChangeType::DifferentModule, returns);
  }
  auto *function = cast<Function>(copies[&kernel]);
  return {std::move(module), function, {}};
}

} // namespace weft::prepare
