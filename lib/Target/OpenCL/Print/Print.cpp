//===- Print.cpp - Write a kernel as a file of OpenCL C -------------------===//
//
// A file is a note on how to launch it, the extensions and helpers that it uses, and one kernel.
// The note says in words what the manifest says in JSON.
//
//===----------------------------------------------------------------------===//

#include "Print.h"

#include "Statements.h"

#include "../Variance.h"

#include "weft/Support/MangledName.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

using llvm::formatv;

namespace weft::opencl {
namespace {

using Kind = Argument::Kind;
using Form = Argument::Form;

/// The function's own name, without scopes or template arguments.
std::string getEntryName(const std::string &mangled) {
  if (!mangled.starts_with("_Z"))
    return legalize(mangled);
  // A compiler may name files for the kernel.
  return legalize(StringRef(splitName(mangled).plain).take_front(64));
}

std::string describeSource(const Argument &argument, const Manifest &manifest) {
  switch (argument.kind) {
  case Kind::Parameter:
    return formatv("CUDA parameter {0}", argument.index).str() +
           (argument.offsetBytes ? formatv(", from byte {0}", argument.offsetBytes).str() : "");
  case Kind::GridDim:
    return formatv("gridDim.{0}", "xyz"[argument.index]);
  case Kind::Globals:
    return "the device variables, whose first contents are in the manifest";
  case Kind::Window:
    return formatv("the start of window {0}", argument.index);
  default:
    return argument.form == Form::Value
               ? "the bytes of dynamic shared memory"
               : formatv("{0} bytes, plus the dynamic shared memory", manifest.staticSharedBytes)
                     .str();
  }
}

std::string describeAssumptions(Kernel kernel, const Assumptions &assumptions) {
  std::string text;
  if (std::optional<Dim3> block = assumptions.block)
    text += formatv("//   blockDim is ({0}, {1}, {2})\n", (*block)[0], (*block)[1], (*block)[2]);
  if (assumptions.smallGrid)
    text += "//   there are at most 2^30 threads along each axis\n";
  for (auto [index, parameter] : llvm::enumerate(assumptions.slots)) {
    SmallVector<std::string> facts;
    if (parameter.value)
      facts.push_back(formatv("is {0}", *parameter.value));
    if (parameter.divisibility > 1)
      facts.push_back(formatv("is a multiple of {0}", parameter.divisibility));
    if (parameter.small)
      facts.emplace_back("lies from 0 to 2^30");
    if (parameter.aliasClass)
      facts.push_back(formatv("points into allocation {0} alone", *parameter.aliasClass));
    if (!facts.empty())
      text += formatv("//   {0} {1}\n", legalize(kernel.getParameter(index).name),
                      llvm::join(facts, " and "));
  }
  return text.empty() ? "" : "// It assumes that:\n" + text;
}

std::string describeLaunch(Kernel kernel, const Manifest &manifest) {
  std::string title = llvm::demangle(manifest.kernel);
  std::erase_if(title, [](char c) { return !llvm::isPrint(c) || c == '\\'; });
  std::string text = formatv(
      "// {0}\n// Translated from CUDA by Weft, for the target '{1}'.\n//\n"
      "// Build with -cl-std=CL1.2, and with -cl-fp32-correctly-rounded-divide-sqrt where the\n"
      "// device has it. Launch '{2}' in three dimensions, with:\n",
      title, manifest.target, manifest.entry);
  if (manifest.workGroup) {
    for (auto [dim, size] : llvm::enumerate(*manifest.workGroup))
      text += formatv("//   local size {0} and global size {0} * ceil(gridDim.{1} * {2} / {3}) "
                      "along {1}\n",
                      size, "xyz"[dim], manifest.grid.multiply[dim], manifest.grid.divide[dim]);
  } else {
    text += "//   local size = blockDim, and global size = gridDim * blockDim\n";
  }
  // In the order of Argument::Form.
  constexpr std::array forms = {"", "the buffer that holds ", "the offset in that buffer of ",
                                "an image of unsigned 32-bit integers over ", "local memory of "};
  for (auto [index, argument] : llvm::enumerate(manifest.arguments))
    text += formatv("//   argument {0} ({1}) = {2}{3}\n", index, argument.name,
                    forms[llvm::to_underlying(argument.form)], describeSource(argument, manifest));
  if (manifest.followsPointers)
    text +=
        getDevice(kernel).windows
            ? "// It follows stored pointers. The windows are all buffers, by ascending address.\n"
            : "// It follows stored pointers, which must be to shared virtual memory.\n";
  return text + describeAssumptions(kernel, manifest.assumptions);
}

std::string printPragmas(const Expression &code) {
  std::string text = "#pragma OPENCL FP_CONTRACT OFF\n";
  if (StringRef(code.text).contains("double"))
    text += "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n";
  if (code.mentions("atom_add") || code.mentions("atom_xchg") || code.mentions("atom_cmpxchg"))
    text += "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n";
  if (code.mentions("barrier"))
    text += "#ifdef POCL_DEVICE_ADDRESS_BITS\n"
            "// PoCL 3.1 takes a branch that directly follows a lone barrier to be uniform.\n"
            "#define barrier(flags) (barrier(flags), barrier(flags))\n"
            "#endif\n";
  return text;
}

std::string printHeading(Kernel kernel, const Interface &interface) {
  std::string text;
  if (std::optional<Dim3> group = getWorkGroup(kernel))
    text = formatv("__attribute__((reqd_work_group_size({0}, {1}, {2})))\n", (*group)[0],
                   (*group)[1], (*group)[2]);
  std::string start = "__kernel void " + interface.manifest.entry + "(";
  std::string list = llvm::join(interface.parameters, ", ");
  constexpr size_t columns = 96;
  if (start.size() + list.size() > columns)
    list = "\n    " + llvm::join(interface.parameters, ",\n    ");
  text += start + (list.empty() ? "void" : list) + ") {\n";
  for (const std::string &declaration : interface.declarations)
    text += "  " + declaration + "\n";
  return text;
}

} // namespace

FailureOr<Translation> print(Kernel kernel, const Assumptions &assumptions,
                             const SourceNames &names) {
  Identifiers identifiers;
  Library library(getDevice(kernel));
  Interface interface(kernel, identifiers, library);
  Manifest &manifest = interface.manifest;
  manifest.kernel = kernel.getFunction().getName();
  manifest.entry = getEntryName(manifest.kernel);
  manifest.target = kernel.getTarget().str();
  manifest.assumptions = assumptions;
  manifest.grid = kernel.getGrid();
  if (isRegrouped(kernel))
    manifest.workGroup = getWorkGroup(kernel);

  formIndices(kernel);
  Expressions expressions(kernel, interface, library);
  std::string body = printStatements(kernel, names, identifiers, expressions);
  if (expressions.hasFailed())
    return failure();
  std::string code =
      library.getText() + interface.macros + printHeading(kernel, interface) + body + "}\n";
  return Translation{describeLaunch(kernel, manifest) + "\n" + printPragmas({code}) + "\n" + code,
                     manifest};
}

} // namespace weft::opencl
