//===- Translate.cpp - From Triton IR to a standalone Python module -------===//
//
// The module is a `@triton.jit` function, from which Triton's front end makes much the same IR
// again, and a launcher. The function's parameters are the manifest's arguments, in order.
//
//===----------------------------------------------------------------------===//

#include "weft/Target/TritonPython/Translate.h"

#include "Launcher.h"
#include "ParameterTypes.h"
#include "Printer.h"

#include "weft/Support/SourceError.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace weft::python {
namespace {

/// The variables through which device code talks to the runtime.
constexpr auto runtimeVariables = std::to_array<std::pair<StringLiteral, StringLiteral>>({
    {"__weft_output", "'printf'"},
    {"__weft_failure", "an assertion or a trap"},
    {"__weft_heap", "allocation in device code"},
    {"__weft_grid_launch", "a barrier for the whole grid"},
    {"__weft_grid_barrier", "a barrier for the whole grid"},
    {"__weft_launch_queue", "a launch from device code"},
});

Interface chooseNames(const Manifest &manifest, const Source &source) {
  Interface interface;
  for (StringRef name : {"SHARED_BYTES", "variables"})
    interface.identifiers.claim(name);
  // Inside a function, a parameter may hide the launcher.
  interface.launcher = Identifiers(interface.identifiers).claim(source.name);
  interface.kernel = interface.identifiers.claim(source.name + "_kernel");
  ArrayRef<Slot> slots = source.signature.slots;
  for (auto [index, argument] : llvm::enumerate(manifest.arguments)) {
    // A manifest knows a struct's fields only by their offsets.
    StringRef name = StringRef(argument.name).contains('.') && index < slots.size()
                         ? describeSlot(source, slots[index], "name")
                         : "";
    if (name.empty())
      name = argument.name;
    interface.parameters.push_back(interface.identifiers.claim(name.empty() ? "unnamed" : name));
  }
  return interface;
}

/// An annotation fixes a number's type, and keeps Triton from making a constant of the value 1.
std::string printSignature(tt::FuncOp function, const Manifest &manifest,
                           const Interface &interface) {
  SmallVector<std::string> parameters;
  for (auto [name, type] : llvm::zip_equal(interface.parameters, function.getArgumentTypes()))
    parameters.push_back(isa<tt::PointerType>(type) ? name : name + ": " + spellType(type));
  if (manifest.shared == Manifest::SharedMemory::Native)
    parameters.push_back("SHARED_BYTES: tl.constexpr");
  return "@triton.jit\n" +
         layOutLine("def " + interface.kernel + "(" + llvm::join(parameters, ", ") + "):", 0);
}

} // namespace

llvm::Error checkStandsAlone(const llvm::Module &prepared) {
  for (auto [name, feature] : runtimeVariables)
    if (const llvm::GlobalVariable *variable = prepared.getNamedGlobal(name))
      for (const llvm::User *user : variable->users())
        if (const auto *instruction = dyn_cast<llvm::Instruction>(user))
          return errorAt(*instruction, feature +
                                           " needs Weft's runtime, so it cannot be written in "
                                           "Triton's Python");
  return llvm::Error::success();
}

std::optional<std::string> translate(ModuleOp module, const Manifest &manifest,
                                     const Source &source) {
  tt::FuncOp function = *module.getOps<tt::FuncOp>().begin();
  Interface interface = chooseNames(manifest, source);
  Library library;
  std::optional<std::string> body =
      Printer(function, source.names, interface.identifiers, library).print(interface.parameters);
  if (!body)
    return std::nullopt;
  std::string code = printSignature(function, manifest, interface) + *body + "\n\n" +
                     printLauncher(function, manifest, source, interface);
  return llvm::formatv(
      "\"\"\"The CUDA kernel `{0}` in Triton.\n\nIt is for {1}, as a {2}.\n\"\"\"\n\n{3}",
      interface.launcher, manifest.target, manifest.summary, library.complete(code));
}

} // namespace weft::python
