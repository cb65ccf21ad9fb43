//===- Tuning.cpp - What a launcher must know to rehearse a kernel --------===//
//
// The tuner runs a kernel with its pointer arguments aimed at copies of the memory that it writes.
// That is faithful unless the kernel can reach or recognise the originals by another way, or waits
// for a change that only they would get.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Tuning.h"

#include "weft/Analysis/Spaces.h"
#include "weft/Analysis/Waiting.h"
#include "weft/Dialect/Simt/SimtDialect.h"

using namespace mlir;

namespace weft::simt {

static StringRef findObstacle(Kernel kernel) {
  bool takesAddress = llvm::any_of(collect<AddressOfOp>(kernel), [](AddressOfOp address) {
    return isa<BlockArgument>(address.getRoot()) || isIn(address.getRoot(), Space::Data);
  });
  for (Access access : collect<Access>(kernel)) {
    if (!isGlobalMemory(access.getRoot()))
      continue;
    if (isIn(access.getRoot(), Space::Generic))
      return "it follows a pointer that is not an argument, or prints";
    if (access->use_empty())
      continue;
    if (takesAddress && access.getElementType().isInteger(64))
      return "it may compare its arguments with pointers in memory";
    if (mayPoll(access))
      return "it may wait for a change in memory";
  }
  return "";
}

Tuning describeTuning(Kernel kernel) {
  Tuning tuning;
  tuning.candidates = std::max<uint64_t>(kernel.get(Kernel::Property::Candidates), 1);
  tuning.obstacle = findObstacle(kernel);
  for (BlockArgument argument : kernel.getBody().getArguments())
    if (isa<RootType>(argument.getType()) &&
        llvm::any_of(argument.getUsers(), llvm::IsaPred<StoreOp, AtomicOp, CompareSwapOp>)) {
      Kernel::Parameter parameter = kernel.getParameter(argument.getArgNumber());
      tuning.writtenPointers.push_back({parameter.index, parameter.offsetBytes});
    }
  return tuning;
}

} // namespace weft::simt
