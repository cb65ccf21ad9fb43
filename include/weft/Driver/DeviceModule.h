//===- DeviceModule.h - The device code of one program or file ------------===//
#pragma once

#include "weft/Driver/Lowering.h"
#include "weft/Format/ModuleImage.h"

namespace weft {

/// Reads the value of `--fp-order`.
std::optional<FpOrder> parseFpOrder(llvm::StringRef text);

/// The order of sums travels in the bitcode, so that it holds for kernels compiled at launch.
void setFpOrder(llvm::Module &module, FpOrder order);
FpOrder getFpOrder(const llvm::Module &module);

/// So does the folder in which `weftcc -g` ran. Without `-g` it is empty.
void setSourceFolder(llvm::Module &module, llvm::StringRef folder);
llvm::StringRef getSourceFolder(const llvm::Module &module);

/// The kernels of Clang's output. Only their names are known yet.
std::vector<KernelSignature> listKernels(const llvm::Module &module);

/// An image together with its parsed bitcode.
struct DeviceModule {
  ModuleImage image;
  std::unique_ptr<llvm::Module> code;

  /// From Clang's output.
  static llvm::Expected<DeviceModule> finish(llvm::Module &module);
  /// From one kernel of Clang's output, so that no other's errors count.
  static llvm::Expected<DeviceModule> finishKernel(const llvm::Module &module,
                                                   llvm::StringRef kernel);
  /// From a serialised image; `origin` names it in errors.
  static llvm::Expected<DeviceModule> read(llvm::StringRef bytes, llvm::StringRef origin,
                                           llvm::LLVMContext &context);
};

} // namespace weft
