//===- Target.h - The devices that Weft compiles for ----------------------===//
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft {

struct Target {
  enum class Kind : uint8_t { Nvidia, Amd, Cpu, OpenCl };

  Kind kind = Kind::Nvidia;
  /// `90` or `gfx942`. For a CPU, LLVM's name for the processor; empty means this machine's.
  /// For OpenCL, the words of an `OpenClTarget`.
  std::string architecture = "90";

  /// Reads `cuda:90`, `hip:gfx942`, `cpu`, `cpu:haswell`, `opencl` or `opencl:cpu`.
  static std::optional<Target> parse(std::string_view text);
  std::string str() const;
};

} // namespace weft
