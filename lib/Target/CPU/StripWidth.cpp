//===- StripWidth.cpp - Choose the width of a kernel's strips -------------===//
//
// Several registers in a strip hide latency. A warp that shuffles stays within one strip.
//
//===----------------------------------------------------------------------===//

#include "StripWidth.h"

#include "Place.h"

namespace weft::cpu {

StripSizes chooseStripSizes(tt::FuncOp function, const Processor &processor, bool isLarge) {
  constexpr unsigned warpBits = 5;
  unsigned shuffleBits = 0;
  function.walk([&](tt::GatherOp gather) {
    AxisBits axis(gather.getSrc(), gather.getAxis());
    if (axis.inner + axis.axis <= warpBits)
      shuffleBits = std::max(shuffleBits, axis.inner + axis.axis);
  });
  unsigned registerLaneBits = llvm::Log2_32(processor.vectorBits / 32);

  unsigned stripBits = std::max(registerLaneBits + (isLarge ? 0 : 1), shuffleBits);
  if (processor.lmul)
    stripBits = registerLaneBits + llvm::Log2_32(processor.lmul);
  if (processor.stripLanes)
    stripBits = llvm::Log2_32(processor.stripLanes);
  return {stripBits, std::max(stripBits, registerLaneBits + (isLarge ? 0 : 2))};
}

} // namespace weft::cpu
