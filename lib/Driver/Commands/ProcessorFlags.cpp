//===- ProcessorFlags.cpp - The flags that describe a CPU -----------------===//

#include "ProcessorFlags.h"

using namespace llvm;

namespace weft {

ProcessorFlags::ProcessorFlags(cl::SubCommand &command) {
  for (const cpu::ProcessorFlag &flag : cpu::processorFlags())
    values.emplace_back(StringRef(flag.name), cl::sub(command), cl::value_desc(flag.valueName),
                        cl::desc(flag.help));
}

Error ProcessorFlags::apply(cpu::Processor &processor, bool isForCpu) const {
  for (auto [flag, given] : zip_equal(cpu::processorFlags(), values)) {
    if (given.getNumOccurrences() == 0)
      continue;
    if (!isForCpu)
      return createStringError("'--" + flag.name + "' needs a CPU as the target");
    if (Error error = flag.applyTo(processor, given))
      return error;
  }
  return Error::success();
}

} // namespace weft
