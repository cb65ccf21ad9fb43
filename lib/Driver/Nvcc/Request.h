//===- Request.h - What a command line for nvcc asks for ------------------===//
#pragma once

#include "weft/Driver/Lowering.h"
#include "weft/Frontend/BlockShape.h"
#include "weft/Frontend/CudaSource.h"
#include "weft/Target/CPU/Processor.h"

namespace weft::nvcc {

using Arguments = std::vector<std::string>;

enum class Language : uint8_t { Cuda, Cxx, C, Assembly, Linkable };

struct Input {
  std::string path;
  Language language = Language::Linkable;
};

enum class Action : uint8_t {
  Link,
  Compile,
  Preprocess,
  ListDependencies,
  DeviceLink,
  Archive,
  PrintVersion,
  PrintHelp,
  PrintGpuArchitectures,
  PrintGpuCodes,
};

struct DependencyOptions {
  enum class Headers : uint8_t { None, Users, All };

  Headers headers = Headers::None;
  std::string file;
  std::string target;
  bool phonyTargets = false;
};

/// What `--target` builds for, with kernels compiled ahead of time.
struct CpuTarget {
  Target name;
  /// From `cpu::chooseLevels`.
  std::vector<cpu::Processor> levels;
  /// The shapes to expect of launches whose shape is not a constant.
  std::vector<BlockShape> blocks;

  std::string triple() const { return cpu::tripleOf(levels.front().architecture); }
  bool isForeign() const { return levels.front().architecture != cpu::hostArchitecture(); }
};

struct Request {
  Action action = Action::Link;
  std::vector<Input> inputs;
  std::string output;
  std::string outputFolder;

  /// For every source file, in the spelling that GCC and Clang share.
  Arguments preprocessorArguments;
  /// For the host's compiler, when it compiles and when it links.
  Arguments hostArguments;
  Arguments linkerArguments;
  Arguments libraryFolders;
  Arguments libraries;
  std::string standard;
  DependencyOptions dependencies;

  /// Complete but for the arguments, which are derived from those above.
  FrontendOptions frontend;
  FpOrder fpOrder = FpOrder::Default;
  std::optional<CpuTarget> target;
  bool sanitize = false;
  /// Whether kernels get a table of source lines.
  bool deviceLines = false;
  bool linkDeviceCode = true;
  bool verbose = false;
  bool run = false;
  Arguments runArguments;
};

/// Fills in `request` from the arguments after the program's name. After a failure it holds what
/// came before the bad argument.
llvm::Error parseCommandLine(llvm::ArrayRef<const char *> arguments, Request &request);

void printOptions(llvm::raw_ostream &os);

} // namespace weft::nvcc
