//===- StripWidth.cpp - Choose the width of a kernel's strips, and LMUL ---===//
//
// A long strip spreads the cost of loop control and addresses over more lanes, until the values
// that are live at once no longer fit in the registers. On AArch64 and RISC-V, StripCost.cpp weighs
// the two for each width. x86-64's registers are wide, and its cores overlap strips by themselves,
// so there two registers are enough.
//
//===----------------------------------------------------------------------===//

#include "StripWidth.h"

#include "CpuOps.h"
#include "Place.h"
#include "StripCost.h"
#include "StripLoops.h"
#include "VectorBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace weft::cpu {
namespace {

bool isLargeKernel(tt::FuncOp function) {
  constexpr unsigned largeKernelCost = 600, accessCost = 8;
  unsigned cost = 0;
  function.walk([&](Operation *op) {
    if (isa<CallOp>(op))
      cost += largeKernelCost;
    else if (isa<tt::LoadOp, tt::StoreOp, tt::ExternElementwiseOp>(op))
      cost += accessCost;
    else if (!isShapeOp(op))
      ++cost;
  });
  return cost > largeKernelCost;
}

/// A warp that shuffles is best kept within one strip.
unsigned countShuffleBits(tt::FuncOp function) {
  constexpr unsigned warpBits = 5;
  unsigned bits = 0;
  function.walk([&](tt::GatherOp gather) {
    AxisBits axis(gather.getSrc(), gather.getAxis());
    if (axis.inner + axis.axis <= warpBits)
      bits = std::max(bits, axis.inner + axis.axis);
  });
  return bits;
}

/// The shapes that the flags leave open, narrowest first.
SmallVector<StripShape> listShapes(const Processor &processor, bool isLarge) {
  unsigned registerLanes = processor.vectorBits / 32, mostRegisters = largestGroup;
  // Without groups, each register of a strip has instructions of its own to compile.
  if (!processor.hasRvv && isLarge)
    mostRegisters = 2;
  if (!processor.hasRvv && processor.architecture == Architecture::RiscV)
    mostRegisters = 1;
  unsigned mostGroup = processor.hasRvv ? largestGroup : 1;
  if (processor.lmul)
    mostGroup = processor.lmul;

  // NEON loads and stores registers in pairs.
  unsigned leastRegisters = processor.architecture == Architecture::AArch64 ? 2 : 1;

  SmallVector<StripShape> shapes;
  for (unsigned registers = leastRegisters; registers <= mostRegisters; registers *= 2) {
    unsigned lanes =
        forcedLanes(processor).value_or(std::min(registers * registerLanes, mostMaskLanes));
    shapes.push_back({lanes, std::clamp(lanes / registerLanes, 1U, mostGroup)});
  }
  return shapes;
}

/// A loop that runs all its trips on one strip has a width of its own.
void chooseLoopStrips(scf::ForOp loop, const Processor &processor, ArrayRef<StripShape> shapes) {
  // It needs two strips or more, to be in a nest at all.
  unsigned mostLanes = (1U << indexBits(loop.getResult(0))) / 2;
  // NEON keeps a loop's masks in full registers, which the model does not see.
  if (!processor.hasRvv)
    mostLanes = std::min(mostLanes, 4 * processor.vectorBits / 32);
  shapes = shapes.take_while([&](StripShape shape) { return shape.lanes <= mostLanes; });
  if (shapes.empty())
    return;
  auto adopt = [&](StripShape shape) {
    loop->setAttr(stripBitsAttr, Builder(loop).getI32IntegerAttr(llvm::Log2_32(shape.lanes)));
  };
  adopt(*std::ranges::min_element(shapes, {}, [&](StripShape shape) {
    adopt(shape);
    return estimateStrips(loop, processor, shape).cycles;
  }));
}

} // namespace

std::optional<unsigned> forcedLanes(const Processor &processor) {
  if (processor.stripLanes)
    return processor.stripLanes;
  if (processor.lmul)
    return std::min(processor.lmul * processor.vectorBits / 32, mostStripLanes);
  return std::nullopt;
}

StripPlan planStrips(tt::FuncOp function, const Processor &processor) {
  StripPlan plan;
  plan.isLarge = isLargeKernel(function);
  unsigned registerLaneBits = llvm::Log2_32(processor.vectorBits / 32);
  if (processor.architecture == Architecture::X86) {
    unsigned bits = processor.stripLanes ? llvm::Log2_32(processor.stripLanes)
                                         : std::max(registerLaneBits + (plan.isLarge ? 0 : 1),
                                                    countShuffleBits(function));
    plan.sizes = {bits, std::max(bits, registerLaneBits + (plan.isLarge ? 0 : 2))};
    return plan;
  }

  SmallVector<StripShape> shapes = listShapes(processor, plan.isLarge);
  StripShape best = *std::ranges::min_element(shapes, {}, [&](StripShape shape) {
    return estimateStrips(function, processor, shape).cycles;
  });
  plan.sizes = {llvm::Log2_32(best.lanes), llvm::Log2_32(best.lanes)};
  plan.group = best.group;
  if (!forcedLanes(processor))
    function.walk([&](scf::ForOp loop) {
      if (loop->hasAttr(stripBitsAttr) && indexBits(loop.getResult(0)) > plan.sizes.residentBits)
        chooseLoopStrips(loop, processor, shapes);
    });
  return plan;
}

std::string explainStrips(tt::FuncOp function, const Processor &processor, const StripPlan &plan) {
  StripShape shape = {1U << plan.sizes.stripBits, plan.group};
  std::string text = llvm::formatv("this kernel runs in strips of {0} lanes", shape.lanes);
  if (processor.hasRvv)
    text += llvm::formatv(" at LMUL {0}", shape.group);
  if (forcedLanes(processor))
    text += ", as the flags say";
  StripCost cost = estimateStrips(function, processor, shape);
  text += llvm::formatv("; its live values fill {0} of the {1} {2}-bit registers", cost.registers,
                        processor.vectorRegisters, processor.vectorBits);
  if (processor.architecture == Architecture::X86)
    return text;

  Processor unforced = processor;
  unforced.stripLanes = unforced.lmul = 0;
  StringRef separator = " (modelled time with ";
  unsigned previous = 0;
  for (StripShape other : listShapes(unforced, plan.isLarge))
    if (std::exchange(previous, other.lanes) != other.lanes && other.lanes != shape.lanes)
      text += llvm::formatv("{0}{1} lanes: {2:f2}x", std::exchange(separator, ", "), other.lanes,
                            estimateStrips(function, processor, other).cycles / cost.cycles);
  return separator == ", " ? text + ")" : text;
}

} // namespace weft::cpu
