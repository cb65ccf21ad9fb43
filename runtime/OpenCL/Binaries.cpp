//===- Binaries.cpp - Building OpenCL C, and keeping what the driver makes of it ===//
#include "OpenCL/Binaries.h"

#include "Compile/Cache.h"
#include "Compile/Compiler.h"
#include "Compile/Digest.h"
#include "Core/Settings.h"

#include <chrono>
#include <dlfcn.h>

namespace weft::runtime::opencl {
namespace {

constexpr std::string_view entryFormat = "weft opencl binary 1";

/// Before LLVM 18, the VectorCombine pass reads an element of a vector of `bool` in memory as if
/// each took a byte. PoCL keeps such vectors across barriers, and no build option reaches its
/// passes. Returns whether the pass needed turning off, and is off.
bool disableVectorCombine(const Hardware &hardware) {
  const size_t version = hardware.identity.find(", LLVM ");
  if (hardware.platformName != "Portable Computing Language" || version == std::string::npos ||
      std::strtol(&hardware.identity[version + sizeof ", LLVM"], nullptr, 10) >= 18)
    return false;
  static const bool isOff = [] {
    void *pocl = dlopen("libpocl.so.2", RTLD_NOW | RTLD_NOLOAD);
    auto *parse = reinterpret_cast<void (*)(int, const char *const *, const char *)>(
        pocl ? dlsym(pocl, "LLVMParseCommandLineOptions") : nullptr);
    const char *arguments[] = {"weft", "-disable-vector-combine"};
    if (parse)
      parse(std::size(arguments), arguments, "");
    return parse != nullptr;
  }();
  return isOff;
}

class Builder {
public:
  Builder(cl_context context, const Hardware &hardware, const CompiledKernel &kernel)
      : context(context), hardware(hardware), kernel(kernel) {
    if (hardware.get<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) &
        CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)
      options += " -cl-fp32-correctly-rounded-divide-sqrt";
    // The macro keeps this build apart from others, in PoCL's cache and in Weft's.
    if (disableVectorCombine(hardware))
      options += " -DWEFT_NO_VECTOR_COMBINE";
  }

  std::string entryName() const {
    return digestOf({entryFormat, hardware.identity, options, kernel.code}) + ".binary";
  }

  Binary fromSource() const {
    const char *source = kernel.code.c_str();
    Binary program(
        create("create a program", cl().clCreateProgramWithSource, context, 1, &source, nullptr));
    if (cl_int status = build(program))
      fail(cudaErrorNoKernelImageForDevice,
           "OpenCL cannot build kernel '" + demangle(kernel.manifest.kernel) + "' for '" +
               hardware.name + "' (" + statusName(status) + "); its log follows\n" +
               textInfo(cl().clGetProgramBuildInfo, program, hardware.id, CL_PROGRAM_BUILD_LOG) +
               "\n  the source is " +
               std::filesystem::path(kernel.file).replace_extension(".cl").string());
    return program;
  }

  /// Null if the driver refuses it, as one may that has changed without saying so.
  Binary fromBinary(const std::string &binary) const {
    const size_t bytes = binary.size();
    const auto *start = reinterpret_cast<const unsigned char *>(binary.data());
    Binary program(
        cl().clCreateProgramWithBinary(context, 1, &hardware.id, &bytes, &start, nullptr, nullptr));
    return program && build(program) == CL_SUCCESS ? program : Binary();
  }

private:
  cl_int build(cl_program program) const {
    return cl().clBuildProgram(program, 1, &hardware.id, options.c_str(), nullptr, nullptr);
  }

  cl_context context;
  const Hardware &hardware;
  const CompiledKernel &kernel;
  /// Some drivers print a count of warnings, which the user can do nothing about.
  std::string options = "-cl-std=CL1.2 -w";
};

std::string binaryOf(cl_program program) {
  std::string binary(info<size_t>(cl().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char *start = binary.data();
  expect(cl().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr),
         "give a program's binary");
  return binary;
}

} // namespace

Function buildKernel(cl_context context, const Hardware &hardware, const CompiledKernel &kernel) {
  const auto start = std::chrono::steady_clock::now();
  const Builder builder(context, hardware, kernel);
  const std::string name = builder.entryName();
  Binary program;
  if (std::optional<Cache::Sections> entry = kernelCache().find(name))
    program = builder.fromBinary(entry->at(0));
  const bool wasCached = program;
  if (!wasCached) {
    program = builder.fromSource();
    kernelCache().store(name, {binaryOf(program)});
  }
  if (settings().log) {
    auto milliseconds = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1);
    report((wasCached ? "loaded the binary of " : "built the binary of ") +
           demangle(kernel.manifest.kernel) + " for " + hardware.name + ", in " +
           std::to_string(milliseconds) + " ms");
  }
  return Function(
      create("find a kernel", cl().clCreateKernel, program, kernel.manifest.entry.c_str()));
}

} // namespace weft::runtime::opencl
