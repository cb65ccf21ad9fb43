//===- CudaSource.h - Compile a CUDA file with Clang ----------------------===//
//
// A CUDA file is parsed twice, once for each side. Clang prints its own diagnostics, so what it
// refuses comes back as a `ReportedError`.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <string>
#include <vector>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace weft {

/// The release of CUDA that Weft stands in for. `CUDART_VERSION` in the headers agrees.
constexpr unsigned cudaMajorVersion = 12;
constexpr unsigned cudaMinorVersion = 8;
constexpr unsigned defaultComputeCapability = 80;

struct FrontendOptions {
  /// Clang's arguments for both sides, such as `-I`, `-D` and `-std`, and for each side alone.
  std::vector<std::string> arguments;
  std::vector<std::string> hostArguments;
  std::vector<std::string> deviceArguments;
  /// The compiler whose C++ library the program will be linked with.
  std::string hostCompiler = "c++";
  /// A tenth of `__CUDA_ARCH__`. It selects source code and does not tie the result to a device.
  unsigned computeCapability = defaultComputeCapability;
  bool fastMath = false;
  bool fuseMultiplyAdd = true;
  /// Device code may refer to other files, and is registered once it has been linked with them.
  bool relocatable = false;
};

struct Remedy;

class CudaSource {
public:
  /// Fails if the file cannot be read or the host has no C++ library.
  static llvm::Expected<CudaSource> open(llvm::StringRef path, const FrontendOptions &options);

  /// The device side as unoptimised IR, with line tables and the source's names. Compile it before
  /// the host side, which uses what is learnt here. `interface` receives JSON for callers in other
  /// languages: the C++ types of kernels and variables, and the files that were included.
  llvm::Expected<std::unique_ptr<llvm::Module>> compileDevice(llvm::LLVMContext &context,
                                                              std::string *interface = nullptr);

  /// The host side as unoptimised IR, to be analysed. It registers kernels but carries no image.
  llvm::Expected<std::unique_ptr<llvm::Module>> compileHost(llvm::LLVMContext &context);

  /// The host side as an object file that hands `image` to the runtime. If the host's arguments ask
  /// for a dependency file, it also lists what an earlier `compileDevice` included. The image lacks
  /// `omittedKernels`, so another file that launches one fails to link. Unless it is empty,
  /// `precompiledTable` is the symbol of the image's `PrecompiledKernels`.
  llvm::Expected<std::string> emitHostObject(llvm::StringRef image,
                                             llvm::ArrayRef<std::string> omittedKernels,
                                             llvm::StringRef precompiledTable);

  /// The preprocessed device side, followed by the preprocessed host side.
  llvm::Expected<std::string> preprocess();

private:
  /// To the files and to the host's command.
  void apply(Remedy &remedy);

  CudaSource() = default;

  std::vector<std::string> deviceCommand;
  std::vector<std::string> hostCommand;
  std::vector<std::string> deviceIncludes;
  /// By path, the text to parse in place of a file's own.
  llvm::StringMap<std::string> correctedFiles;
};

} // namespace weft
