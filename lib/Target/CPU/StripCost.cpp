//===- StripCost.cpp - A model of register pressure and strip overhead ----===//
//
// Barriers and control flow cut a kernel into *regions*, each of which becomes about one nest. A
// tensor that fits in a strip holds its registers from its definition to its last use. A larger one
// lives in memory, and holds them only from its first use in a region to its last. Indices and
// masks are recomputed where they are read, so they hold none.
//
// An op costs its work on each register, plus scalar instructions for each strip. Where more
// registers are live than the processor has, the same share of its operands comes from the stack.
//
//===----------------------------------------------------------------------===//

#include "StripCost.h"
#include "weft/Analysis/LoopNest.h"

#include "CpuOps.h"
#include "Place.h"
#include "Schedule.h"
#include "Stride.h"
#include "StripLoops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace weft::cpu {
namespace {

/// In cycles of an instruction on one register. They were fitted to the instructions that the
/// benchmarks execute at each width.
constexpr double stripCycles = 2, accessCycles = 2, issueCycles = 0.25, spillCycles = 3,
                 gatheredLaneCycles = 2;
constexpr double assumedTrips = 16;

struct Work {
  /// Vector instructions, and the further strips that are live among them.
  double instructions;
  unsigned temporaries;
};

Work workOf(Operation *op) {
  if (isMathFunction(op))
    return {20, 5};
  if (isa<arith::TruncFOp, arith::ExtFOp, arith::FPToSIOp, arith::FPToUIOp>(op))
    return {4, 2};
  // A gather has its indices, and addresses that are twice as wide.
  if (isa<tt::LoadOp, tt::StoreOp>(op) && !estimateTrend(op->getOperand(0)).stride)
    return {1, 4};
  if (isa<math::MathDialect>(op->getDialect()))
    return {1, 0};
  // Most index arithmetic ends up in scalars.
  if (isCheap(op))
    return {0.25, 1};
  return {1, 1};
}

bool isRecomputed(Operation *op) {
  return isShapeOp(op) || op->getNumOperands() == 0 || isCheap(op);
}

class Model {
public:
  Model(Operation *root, const Processor &processor, StripShape shape)
      : processor(processor), shape(shape) {
    visitBoundary(root, 1);
  }

  StripCost estimate() const {
    std::vector<unsigned> starting(steps.size() + 1), ending(steps.size() + 1);
    for (const Span &span : llvm::make_second_range(spans)) {
      starting[span.first] += span.registers;
      ending[span.last] += span.registers;
    }
    StripCost cost;
    unsigned held = 0;
    for (auto [number, step] : llvm::enumerate(steps)) {
      held += starting[number];
      unsigned wanted = held + step.temporaries;
      held -= ending[number];
      double spilled = wanted > step.available ? 1 - double(step.available) / wanted : 0;
      cost.registers = std::max(cost.registers, wanted);
      // Past a third, a value is spilled again before it is next read.
      double thrashing = std::max(3 * spilled, 1.0);
      cost.cycles += step.overhead + step.work * (1 + spilled * thrashing * spillCycles);
    }
    return cost;
  }

private:
  /// One op, over all of its strips and trips.
  struct Step {
    double work, overhead;
    /// In registers.
    unsigned temporaries, available;
  };
  /// The steps during which a value is in registers.
  struct Span {
    size_t first, last;
    unsigned registers;
  };
  static constexpr unsigned everyRegion = ~0U;

  unsigned lanesOf(Value value) const { return std::min(1U << indexBits(value), shape.lanes); }
  bool isResident(Value value) const {
    return isInStripLoop || countElements(value) <= shape.lanes;
  }

  unsigned registersOf(Value value, unsigned bits) const {
    return llvm::divideCeil(lanesOf(value) * bits, processor.vectorBits);
  }
  unsigned registersOf(Value value) const {
    Type element = getElementTypeOrSelf(value);
    if (element.isInteger(1) && processor.hasRvv)
      return 1;
    // Halves are computed on as floats, and comparisons give whole lanes.
    bool isWide = !element.isIntOrFloat() || element.getIntOrFloatBitWidth() > 32;
    return registersOf(value, isWide ? 64 : 32);
  }

  /// Returns whether the value was not held before.
  bool hold(Value value) {
    auto [entry, isNew] = spans.try_emplace({value, isResident(value) ? everyRegion : region},
                                            Span{steps.size(), 0, registersOf(value)});
    entry->second.last = steps.size();
    return isNew;
  }

  /// Holds what `value` is, or is recomputed from. Returns how many of those come from memory.
  unsigned use(Value value, DenseSet<Value> &seen) {
    if (!isTensor(value) || !seen.insert(value).second)
      return 0;
    Operation *op = value.getDefiningOp();
    if (!op || !isRecomputed(op))
      return hold(value) && !isResident(value);
    unsigned loads = 0;
    for (Value operand : op->getOperands())
      loads += use(operand, seen);
    return loads;
  }

  void visit(Block &block, double runs) {
    for (Value argument : llvm::make_filter_range(block.getArguments(), isTensor))
      if (isResident(argument))
        hold(argument);
    for (Operation &op : block)
      if (isa<scf::IfOp, LoopLikeOpInterface, tt::BarrierOp, tt::DotOp>(op))
        visitBoundary(&op, runs);
      else if (!isShapeOp(&op) && op.getNumOperands() > 0)
        addStep(&op, runs);
  }

  void visitBoundary(Operation *op, double runs) {
    llvm::SaveAndRestore outerShape(shape);
    llvm::SaveAndRestore wasInStripLoop(isInStripLoop);
    if (auto bits = op->getAttrOfType<IntegerAttr>(stripBitsAttr);
        bits && !isResident(op->getResult(0))) {
      isInStripLoop = true;
      shape.lanes = 1U << bits.getInt();
      if (processor.hasRvv)
        shape.group = registersOf(op->getResult(0), 32);
    }

    size_t start = steps.size();
    bool isLoop = isa<LoopLikeOpInterface>(op);
    for (Region &inside : op->getRegions())
      for (Block &block : inside) {
        ++region;
        visit(block, isLoop ? runs * assumedTrips : runs);
      }
    ++region;
    if (!isLoop || steps.size() == start)
      return;
    // The next trip needs again what this one read from outside.
    for (auto &[key, span] : spans)
      if (key.second == everyRegion && span.last >= start && simt::isInvariantIn(key.first, op)) {
        span.first = std::min(span.first, start);
        span.last = steps.size() - 1;
      }
  }

  void addStep(Operation *op, double runs) {
    Value domain;
    for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
      if (isTensor(value) && (!domain || indexBits(value) > indexBits(domain)))
        domain = value;
    if (!domain)
      return;
    auto [instructions, temporaries] = workOf(op);
    double overhead = isa<tt::LoadOp, tt::StoreOp>(op) ? accessCycles : 0;
    if (!isRecomputed(op)) {
      DenseSet<Value> seen;
      // What comes from memory was also written to it.
      for (Value operand : op->getOperands())
        instructions += 2 * use(operand, seen);
      for (Value result : llvm::make_filter_range(op->getResults(), isTensor))
        hold(result);
    }
    if (std::exchange(lastRegion, region) != region)
      overhead += stripCycles;

    unsigned registers = registersOf(domain, 32), group = std::min(registers, shape.group);
    overhead += instructions * registers / group * issueCycles;
    // A strip that spans rows is put together from them, by sliding.
    if (processor.hasRvv && isa<tt::LoadOp, tt::StoreOp>(op))
      if (int64_t rows = lanesOf(domain) / tt::getShape(domain.getType()).back(); rows > 1)
        overhead += double(rows) * (accessCycles + registers);
    // Each register of a shuffle's result draws on the whole group, or else each lane on memory.
    unsigned counterBits = indexBits(domain) - llvm::Log2_32(lanesOf(domain));
    if (auto gather = dyn_cast<tt::GatherOp>(op))
      overhead += staysInStrip(gather, counterBits) ? registers * group
                                                    : lanesOf(domain) * gatheredLaneCycles;
    double strips = runs * (1U << counterBits);
    // On RISC-V, masks take the first register, and so spoil its group.
    steps.push_back({strips * instructions * registers, strips * overhead, temporaries * registers,
                     processor.vectorRegisters - (processor.hasRvv ? group : 0)});
  }

  const Processor &processor;
  StripShape shape;
  bool isInStripLoop = false;
  std::vector<Step> steps;
  /// By value and region.
  llvm::MapVector<std::pair<Value, unsigned>, Span> spans;
  unsigned region = 0, lastRegion = everyRegion;
};

} // namespace

StripCost estimateStrips(Operation *root, const Processor &processor, StripShape shape) {
  return Model(root, processor, shape).estimate();
}

} // namespace weft::cpu
