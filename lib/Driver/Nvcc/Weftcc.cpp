//===- Weftcc.cpp - The `weftcc` program ----------------------------------===//
//
// Build systems recognise nvcc, and learn about its toolkit, by matching what it prints. The lines
// that they match keep nvcc's form.
//
//===----------------------------------------------------------------------===//

#include "Build.h"
#include "HostArguments.h"
#include "weft/Driver/Diagnostics.h"
#include "weft/Driver/Programs.h"

using namespace llvm;

namespace weft {
namespace {

constexpr StringLiteral introduction = R"(weftcc builds CUDA programs in nvcc's place.

USAGE: weftcc [options] <files>

EXAMPLES:
  weftcc -O3 app.cu -o app
  weftcc -dc a.cu b.cu && weftcc a.o b.o main.cpp -o app

OPTIONS (each also has nvcc's long name; those that only tune NVIDIA's tools are accepted):
)";

/// Any architecture is accepted. Build systems that ask for a list get those in wide use.
constexpr unsigned listedCapabilities[] = {50, 52, 60, 61, 70, 75, 80, 86, 89, 90, 100, 120};

Error run(ArrayRef<const char *> arguments) {
  nvcc::Request request;
  Error error = nvcc::parseCommandLine(arguments.drop_front(), request);
  // CMake asks for these lines by naming a file that does not exist.
  if (request.verbose)
    nvcc::printToolkit(errs());
  if (error)
    return error;

  switch (request.action) {
  case nvcc::Action::PrintHelp:
    nvcc::printOptions(outs() << introduction);
    return Error::success();
  case nvcc::Action::PrintVersion:
    outs() << formatv("weftcc " WEFT_VERSION
                      ", which stands in for nvcc: NVIDIA (R) Cuda compiler driver\n"
                      "Cuda compilation tools, release {0}.{1}, V{0}.{1}.0\n",
                      cudaMajorVersion, cudaMinorVersion);
    return Error::success();
  case nvcc::Action::PrintGpuArchitectures:
  case nvcc::Action::PrintGpuCodes:
    for (unsigned capability : listedCapabilities)
      outs() << (request.action == nvcc::Action::PrintGpuCodes ? "sm_" : "compute_") << capability
             << '\n';
    return Error::success();
  default:
    return nvcc::build(request);
  }
}

} // namespace

int runWeftcc(ArrayRef<const char *> arguments) { return reportErrors(run(arguments), "weftcc"); }

} // namespace weft
