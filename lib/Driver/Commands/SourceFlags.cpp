//===- SourceFlags.cpp - The flags that say how to read a CUDA file -------===//
//
// They are spelled as nvcc spells them, and shared by the commands of `weft` that take source.
//
//===----------------------------------------------------------------------===//

#include "SourceFlags.h"

#include "weft/Frontend/NvccConventions.h"

using namespace llvm;

namespace weft {

SourceFlags::SourceFlags(cl::SubCommand &command)
    : includeFolders("I", cl::sub(command), cl::Prefix, cl::value_desc("folder"),
                     cl::desc("Search this folder for headers")),
      macros("D", cl::sub(command), cl::Prefix, cl::value_desc("name[=value]"),
             cl::desc("Define a macro")),
      standard("std", cl::sub(command), cl::value_desc("c++NN"),
               cl::desc("The C++ standard (default: c++17)")),
      architecture("arch", cl::sub(command), cl::value_desc("sm_NN"), cl::init("sm_80"),
                   cl::desc("What __CUDA_ARCH__ says (default: sm_80)")),
      fastMath("use_fast_math", cl::sub(command),
               cl::desc("Use approximate math functions; implies --fp-order=fast")) {}

Expected<FrontendOptions> SourceFlags::read() const {
  FrontendOptions options;
  for (const std::string &folder : includeFolders)
    append_range(options.arguments, includeArguments("-I", folder));
  for (const std::string &macro : macros)
    append_values(options.arguments, "-D", macro);
  if (!standard.empty())
    options.arguments.push_back("-std=" + standard);
  if (Error error = parseComputeCapability(architecture).moveInto(options.computeCapability))
    return error;
  options.fastMath = fastMath;
  return options;
}

} // namespace weft
