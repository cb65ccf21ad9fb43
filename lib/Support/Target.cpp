//===- Target.cpp - Read and print the names of targets -------------------===//
//
// Only the form of a name is checked here. Whether the device exists is for its back end to say.
//
//===----------------------------------------------------------------------===//

#include "weft/Support/Target.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace weft {

/// `riscv64` and `riscv64:spacemit-x60` are kept whole, as the architecture of a CPU.
static bool startsWithInstructionSet(llvm::StringRef text) {
  return llvm::is_contained({"x86_64", "aarch64", "riscv64"}, text.split(':').first);
}

std::optional<Target> Target::parse(std::string_view text) {
  if (text == "cpu")
    return Target{Kind::Cpu, ""};
  if (startsWithInstructionSet(text) && !text.ends_with(':'))
    return Target{Kind::Cpu, std::string(text)};
  if (text == "opencl")
    return Target{Kind::OpenCl, ""};
  auto [family, architecture] = llvm::StringRef(text).split(':');
  if (architecture.empty())
    return std::nullopt;
  if (family == "cpu")
    return Target{Kind::Cpu, architecture.str()};
  if (family == "opencl")
    return Target{Kind::OpenCl, architecture.str()};
  if (family == "cuda" && architecture.size() <= 3 && llvm::all_of(architecture, llvm::isDigit))
    return Target{Kind::Nvidia, architecture.str()};
  if (family == "hip" && architecture.starts_with("gfx") && architecture.size() > 3 &&
      llvm::all_of(architecture, llvm::isAlnum))
    return Target{Kind::Amd, architecture.str()};
  return std::nullopt;
}

std::string Target::str() const {
  switch (kind) {
  case Kind::Nvidia:
    return "cuda:" + architecture;
  case Kind::Amd:
    return "hip:" + architecture;
  case Kind::Cpu:
    if (startsWithInstructionSet(architecture))
      return architecture;
    return architecture.empty() ? "cpu" : "cpu:" + architecture;
  case Kind::OpenCl:
    return architecture.empty() ? "opencl" : "opencl:" + architecture;
  }
  llvm_unreachable("unknown kind of target");
}

} // namespace weft
