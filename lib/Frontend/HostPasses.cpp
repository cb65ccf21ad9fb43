//===- HostPasses.cpp - Make Clang's host code behave as nvcc's -----------===//
//
// Clang registers a file's kernels and variables from a constructor, which calls
// `__cuda_register_globals`. The host's copy of a device variable is only a name for it, its
// shadow.
//
//===----------------------------------------------------------------------===//

#include "HostPasses.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace weft {
namespace {

/// With `-rdc` Clang exports `__fatbinwrap<id>` for NVIDIA's linker. The id comes from the file's
/// name alone, so two objects from files of one name could not be linked together.
void hideImageWrapper(Module &module) {
  for (GlobalAlias &alias : module.aliases())
    if (alias.getName().starts_with("__fatbinwrap"))
      alias.setLinkage(GlobalValue::InternalLinkage);
}

/// The function through which such an object registers has that id too.
void nameRegistrationByImage(Module &module) {
  const GlobalVariable *wrapper = module.getNamedGlobal("__cuda_fatbin_wrapper");
  StringRef image;
  if (!wrapper ||
      !getConstantStringInfo(wrapper->getInitializer()->getOperand(2), image, /*TrimAtNul=*/false))
    return;
  for (Function &function : module)
    if (function.getName().starts_with("__cudaRegisterLinkedBinary"))
      function.setName(function.getName() + "_" + utohexstr(xxh3_64bits(image)));
}

/// Clang lists other files' variables here, which would pass for the program's own initializer.
void dropListOfExternals(Module &module) {
  if (GlobalVariable *list = module.getNamedGlobal("__clang_gpu_used_external")) {
    removeFromUsedLists(module, [&](Constant *entry) { return entry == list; });
    list->removeDeadConstantUsers();
    list->eraseFromParent();
  }
}

/// Clang registers a file's kernels after its static objects are constructed, but nvcc lets those
/// constructors launch them.
void registerKernelsFirst(Module &module) {
  // The earliest priority that is not reserved for the C and C++ libraries.
  constexpr unsigned priority = 101;
  transformGlobalCtors(module, [&](Constant *entry) -> Constant * {
    Constant *function = entry->getAggregateElement(1);
    if (function->getName() != "__cuda_module_ctor")
      return entry;
    return ConstantStruct::get(cast<StructType>(entry->getType()),
                               ConstantInt::get(Type::getInt32Ty(module.getContext()), priority),
                               function, entry->getAggregateElement(2));
  });
}

/// Makes host code use the variable itself, whose address the runtime finds once:
///
///   load @shadow  ->  load (call @weft___cudaManagedAddress(@shadow, @known))
void redirectToManaged(GlobalVariable &shadow) {
  Module &module = *shadow.getParent();
  PointerType *pointer = PointerType::getUnqual(module.getContext());
  FunctionCallee find =
      module.getOrInsertFunction("weft___cudaManagedAddress", pointer, pointer, pointer);
  auto *known = new GlobalVariable(module, pointer, /*isConstant=*/false,
                                   GlobalValue::PrivateLinkage, Constant::getNullValue(pointer));
  shadow.setSection("");
  shadow.removeDeadConstantUsers();
  convertUsersOfConstantsToInstructions({&shadow});
  for (Use &use : make_early_inc_range(shadow.uses())) {
    auto *user = dyn_cast<Instruction>(use.getUser());
    if (!user) {
      module.getContext().emitError("the address of __managed__ variable '" + shadow.getName() +
                                    "' is not a constant, so it cannot be in an initializer");
      return;
    }
    if (user->getFunction()->getName() == registrationFunction)
      continue;
    if (auto *phi = dyn_cast<PHINode>(user))
      user = phi->getIncomingBlock(use)->getTerminator();
    CallInst *address = IRBuilder<>(user).CreateCall(find, {&shadow, known});
    address->setDoesNotAccessMemory();
    address->setDoesNotThrow();
    address->addFnAttr(Attribute::WillReturn);
    use.set(address);
  }
}

} // namespace

StringMap<Function *> findStubs(Module &host) {
  StringMap<Function *> stubs;
  if (Function *function = host.getFunction(registrationFunction))
    for (Instruction &instruction : instructions(*function))
      if (auto *call = dyn_cast<CallBase>(&instruction);
          call && call->getCalledOperand()->getName().ends_with("cudaRegisterFunction"))
        if (StringRef kernel; getConstantStringInfo(call->getArgOperand(2), kernel))
          stubs[kernel] = cast<Function>(call->getArgOperand(1));
  return stubs;
}

void adaptHostCode(Module &host, ArrayRef<std::string> omittedKernels) {
  hideImageWrapper(host);
  nameRegistrationByImage(host);
  dropListOfExternals(host);
  registerKernelsFirst(host);
  for (GlobalVariable *variable : to_vector(make_pointer_range(host.globals())))
    if (variable->getSection() == "weft.managed")
      redirectToManaged(*variable);
  for (auto &[kernel, stub] : findStubs(host))
    if (is_contained(omittedKernels, kernel)) {
      stub->setLinkage(GlobalValue::InternalLinkage);
      stub->setComdat(nullptr);
    }
}

void attachPrecompiled(Module &host, StringRef table) {
  GlobalVariable *wrapper = host.getNamedGlobal("__cuda_fatbin_wrapper");
  if (!wrapper)
    return;
  auto *old = cast<ConstantStruct>(wrapper->getInitializer());
  GlobalVariable *symbol = host.getOrInsertGlobal(table, Type::getInt8Ty(host.getContext()));
  symbol->setVisibility(GlobalValue::HiddenVisibility);
  wrapper->setInitializer(ConstantStruct::get(old->getType(), old->getOperand(0),
                                              old->getOperand(1), old->getOperand(2), symbol));
}

} // namespace weft
