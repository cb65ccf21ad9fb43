//===- Library.cpp - The definitions that a module needs around its kernel ===//
//
// Library.py.in and the package's _launch_helpers.py are cut into definitions at each pair of blank
// lines. A module gets those that it mentions, so a plain kernel has few.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

#include "Expression.h"
#include "Identifiers.h"

#include "llvm/ADT/StringExtras.h"

using llvm::formatv;
using llvm::SmallVector;
using llvm::StringLiteral;
using llvm::StringRef;

namespace weft::python {
namespace {

constexpr StringLiteral libraryFiles[] = {
#include "weft/Target/TritonPython/Library.inc"
};

struct Definition {
  StringRef name, text;
};

const SmallVector<Definition> &getDefinitions() {
  static const SmallVector<Definition> all = [] {
    SmallVector<Definition> found;
    for (StringRef file : libraryFiles)
      for (StringRef text : llvm::drop_begin(llvm::split(file, "\n\n\n"))) {
        StringRef head = text;
        while (head.starts_with('@') || head.starts_with('#'))
          head = head.split('\n').second;
        head.consume_front("def ");
        found.push_back({head.take_front(head.find_first_of(" (")), text.rtrim()});
      }
    return found;
  }();
  return all;
}

/// In groups, as Python's style has them. Each is needed if the code has its prefix.
constexpr auto imports = std::to_array<std::pair<StringLiteral, StringLiteral>>({
    {"ctypes.", "import ctypes"},
    {"functools.", "import functools"},
    {"itertools.", "import itertools"},
    {"math.", "import math"},
    {"numbers.", "import numbers"},
    {"operator.", "import operator"},
    {": Any", "from typing import Any"},
    {"", ""},
    {"torch.", "import torch"},
    {"", "import triton\nimport triton.language as tl"},
    {"libdevice.", "from triton.language.extra import libdevice"},
});

struct MathSymbols {
  StringLiteral name, nvidiaF32, nvidiaF64, amdF32, amdF64;
};
constexpr auto mathSymbols = std::to_array<MathSymbols>({
#define WEFT_MATH(name, arity, ...) {#name, __VA_ARGS__},
#include "weft/Support/MathFunctions.def"
});

/// What Triton's `libdevice` lacks on AMD.
constexpr StringLiteral missingOnAmd =
    "cbrt cospi erfcinv exp10 normcdf normcdfinv rcbrt remainder "
    "rhypot rint sinpi tgamma";

/// Functions that NumPy has under the same name, and then the others.
constexpr StringLiteral inNumPy = "cbrt cos cosh exp exp2 expm1 fmod hypot log log10 log1p log2 "
                                  "rint sin sinh tan tanh trunc";
constexpr auto onHost = std::to_array<std::pair<StringLiteral, StringLiteral>>({
    {"acos", "np.arccos"},
    {"acosh", "np.arccosh"},
    {"asin", "np.arcsin"},
    {"asinh", "np.arcsinh"},
    {"atan", "np.arctan"},
    {"atan2", "np.arctan2"},
    {"atanh", "np.arctanh"},
    {"cospi", "lambda x: np.cos(np.pi * x)"},
    {"erf", "np.vectorize(math.erf)"},
    {"erfc", "np.vectorize(math.erfc)"},
    {"exp10", "lambda x: 10**x"},
    {"normcdf", "np.vectorize(lambda x: math.erfc(-x / 2**0.5) / 2)"},
    {"pow", "np.power"},
    {"rcbrt", "lambda x: 1 / np.cbrt(x)"},
    {"rhypot", "lambda x, y: 1 / np.hypot(x, y)"},
    {"round", "lambda x: np.trunc(x + np.copysign(np.nextafter(0.5, 0), x))"},
    {"rsqrt", "lambda x: 1 / np.sqrt(x)"},
    {"sinpi", "lambda x: np.sin(np.pi * x)"},
});

/// In the order of NativeSharedOp::Update: the name, Triton's atomic, and its kind of element.
constexpr auto sharedUpdates = std::to_array<std::array<StringRef, 3>>({
    {"add", "add", "int"},
    {"fadd", "add", "float"},
    {"min", "min", "int"},
    {"max", "max", "int"},
    {"umin", "min", "uint"},
    {"umax", "max", "uint"},
    {"and", "and", "int"},
    {"or", "or", "int"},
    {"xor", "xor", "int"},
});

constexpr const char *sharedFunction = R"(@triton.jit
def {0}(address, mask{1}):
    if INTERPRETED:
        host = (address.to(tl.int64) + SHARED_ON_HOST).to(tl.pointer_type({2}))
        {3}
    else:
        {4}tl.inline_asm_elementwise(
            {5},
            {6}, [address, mask{1}], {7}, is_pure=False, pack=1,
        ))";

} // namespace

bool Library::defines(StringRef name) {
  return name.starts_with("combine_") || name.starts_with("smem_") ||
         llvm::any_of(getDefinitions(), [&](const Definition &own) { return own.name == name; });
}

std::string Library::useShared(const NativeSharedOp &op) {
  using enum NativeSharedOp::Kind;
  const auto &[update, atomic, kind] = sharedUpdates[llvm::to_underlying(op.update)];
  std::string name = formatv(
      "smem_{0}{1}{2}", op.kind == Update ? update : StringRef(op.kind == Load ? "load" : "store"),
      op.bits, op.count > 1 ? "x" + std::to_string(op.count) : "");
  std::string element = formatv("tl.{0}{1}", op.kind == Update ? kind : StringRef("int"), op.bits);
  std::string word = formatv("tl.int{0}", std::max(op.bits, 16U));

  std::string values;
  SmallVector<std::string> steps;
  for (unsigned index = 0; index < op.count; ++index) {
    std::string place = index ? "host + " + std::to_string(index) : "host";
    std::string value = op.count == 1 ? "value" : std::string(1, "xyzw"[index]);
    values += op.kind == Load ? "" : ", " + value;
    if (op.kind == Load)
      steps.push_back(
          formatv("tl.load({0}, mask, 0){1}", place, op.bits < 16 ? ".to(tl.int16)" : ""));
    else if (op.kind == Store)
      steps.push_back(formatv("tl.store({0}, {1}, mask)", place, value));
    else
      steps.push_back(
          formatv("tl.atomic_{0}(host, tl.cast(value, {1}, bitcast=True), mask)", atomic, element));
  }
  std::string interpreted =
      op.kind == Load ? "return " + llvm::join(steps, ", ") : llvm::join(steps, "\n        ");
  std::string results = op.kind == Load ? word : "tl.int32";
  if (op.kind == Load && op.count > 1)
    results = "(" + llvm::join(SmallVector<std::string>(op.count, word), ", ") + ")";
  generated[name] =
      formatv(sharedFunction, name, values, element, interpreted, op.kind == Load ? "return " : "",
              quote(op.assembly()), quote(op.constraints()), results);
  return name;
}

std::string Library::useCombiner(StringRef name, StringRef body) {
  std::string function = "combine_" + name.str();
  generated[function] = formatv("@triton.jit\ndef {0}(a, b):\n    return {1}", function, body);
  return function;
}

std::string Library::useMath(StringRef symbol) {
  const auto *row = llvm::find_if(mathSymbols, [&](const MathSymbols &own) {
    return llvm::is_contained({own.nvidiaF32, own.nvidiaF64, own.amdF32, own.amdF64}, symbol);
  });
  if (row == mathSymbols.end())
    return {};
  StringRef exact = row->name;
  bool isApproximate = exact.consume_front("fast_");
  std::string name = exact.str();
  if (symbol.starts_with("__nv_"))
    name = isApproximate ? symbol.drop_front(StringRef("__nv_").size()) : exact;
  else if (exact == "rint")
    name = "nearbyint";
  else if (mentions(missingOnAmd, exact))
    return {};

  if (mentions(inNumPy, exact))
    hostFunctions[name] = "np." + exact.str();
  for (auto [own, function] : onHost)
    if (own == exact)
      hostFunctions[name] = function;
  return "libdevice." + name;
}

std::string Library::complete(StringRef code) const {
  std::string text;
  for (const std::string &definition : llvm::make_second_range(generated))
    text += "\n\n" + definition + "\n";
  if (!hostFunctions.empty()) {
    text += "\n\nif INTERPRETED:  # The interpreter cannot call the device's math library.\n"
            "    import numpy as np\n\n    class libdevice:\n";
    for (const auto &[name, function] : hostFunctions)
      text += formatv("        {0} = _on_host({1})\n", name, function);
  }
  // A definition uses only those above it.
  for (const Definition &definition : llvm::reverse(getDefinitions()))
    if (mentions(code, definition.name) || mentions(text, definition.name))
      text.insert(0, ("\n\n" + definition.text + "\n").str());

  std::string head;
  for (auto [prefix, line] : imports)
    if (code.contains(prefix) || StringRef(text).contains(prefix))
      head += line.str() + "\n";
  return head + "\n\n" + code.str() + text;
}

} // namespace weft::python
