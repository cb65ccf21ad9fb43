//===- Work.cpp - Count what the code for a launch would do ---------------===//
//
// The back end's own schedule says which ops share a loop and which tiles are stored, and a trace
// of the launch says how often each block runs. No code is generated, so this takes a millisecond.
//
// Small tiles pay for programs, loops, short rows and the ends of reductions. Large ones pay for
// lanes beyond the data, for masks, and for leaving first the registers and then the caches.
//
//===----------------------------------------------------------------------===//

#include "Work.h"

#include "../CpuOps.h"
#include "../Dot.h"
#include "../FullTiles.h"
#include "../Place.h"
#include "../StripCost.h"
#include "../StripWidth.h"
#include "IndexTrace.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace weft::cpu {
namespace {

/// A loop counts, compares and branches.
constexpr double scalarsInTrip = 3;
constexpr double scalarsInMaskTest = 6;

double sizeOf(Value value) { return static_cast<double>(countElements(value)); }

double elementBytes(Value value) {
  Type element = getElementTypeOrSelf(value);
  return element.isIntOrFloat() ? std::max(element.getIntOrFloatBitWidth() / 8.0, 1.0) : 8;
}
double bytesOf(Value value) { return sizeOf(value) * elementBytes(value); }

double rowLength(Value value) {
  return isTensor(value) ? static_cast<double>(tt::getShape(value.getType()).back()) : 1;
}

/// In simple instructions.
double weigh(Operation *op) {
  if (isa<CopyOp>(op) || isShapeOp(op) || op->getNumOperands() == 0)
    return 0;
  if (isDivision(op))
    return isCheap(op) ? 1 : 10;
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return 6;
  return isMathFunction(op) ? 16 : 1;
}

Work addressWork(Value pointers, double lanes) {
  double row = rowLength(pointers);
  return lanes < row && row < sizeOf(pointers) ? Work::Address : Work::Scalar;
}

/// The share of reads that miss when `bytes` are cycled through a cache.
double missShare(double bytes, double cacheBytes) {
  return std::clamp((bytes / cacheBytes - 0.75) / 0.75, 0.0, 1.0);
}

class Counter {
public:
  Counter(const SizedLaunch &launch, const Processor &processor)
      : function(launch.function), processor(processor), trace(launch),
        plan(planStrips(function, processor)),
        stripRegisters(estimateStrips(function, processor, {1U << plan.sizes.stripBits, plan.group})
                           .registers),
        schedule(function, plan.sizes) {}

  Census run() {
    Block *body = &function.getBody().front();
    census.workspaceBytes = static_cast<uint64_t>(measureWorkspace(body));
    add(Work::Program, trace.runsOf(body));
    countBlock(body);
    double excess = std::max(stripRegisters, processor.vectorRegisters) - processor.vectorRegisters;
    add(Work::Spill,
        excess / (excess + processor.vectorRegisters) * census.counts[Work::Arithmetic]);
    census.stripLanes = 1U << plan.sizes.stripBits;
    census.liveRegisters = std::max(census.liveRegisters, stripRegisters);
    return census;
  }

private:
  /// Ops that run together on one strip, or on all of a tensor that stays in registers.
  struct Group {
    ArrayRef<Operation *> ops;
    double strips;
    /// The runs of a strip in the whole launch.
    double runs;
    DenseSet<Value> seen;
    /// The addresses of its gathers and scatters, which LLVM computes early.
    double addressRegisters = 0;
  };

  void add(Work work, double count) { census.counts[work] += count; }

  double registersFor(double lanes, Value value) const {
    return std::max(lanes * elementBytes(value) * 8 / processor.vectorBits, 1.0);
  }

  double measureWorkspace(Block *block) const {
    DenseSet<Value> buffers;
    block->walk([&](Operation *op) {
      for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
        if (Value buffer = schedule.bufferOf(value))
          buffers.insert(buffer);
    });
    double bytes = 0;
    for (Value buffer : buffers)
      bytes += bytesOf(buffer);
    return bytes;
  }

  /// `cycledBytes` go through the caches between two uses of these.
  void addMisses(double bytes, double cycledBytes) {
    add(Work::NearLine, bytes / cacheLineBytes * missShare(cycledBytes, processor.l1Bytes));
    add(Work::FarLine, bytes / cacheLineBytes * missShare(cycledBytes, processor.l2Bytes));
  }

  void addMove(double runs, double lanes, Value value) {
    add(Work::Move, runs * registersFor(lanes, value));
    addMisses(runs * lanes * elementBytes(value), blockBytes);
  }

  //===--- Operands -------------------------------------------------------===//

  /// How a reader wants a value: in lanes, as the start of each row, or only in a partial tile.
  struct Use {
    double lanes;
    double runs;
    Work work;
    bool isTransposed = false;
  };

  /// Lazy values are computed where they are read, and others come from their buffers.
  void countOperand(Group &group, Value value, Use use) {
    value = skipForwarding(value);
    Operation *op = value.getDefiningOp();
    if (!isTensor(value) || !group.seen.insert(value).second || llvm::is_contained(group.ops, op))
      return;
    double rows = std::max(use.lanes / rowLength(value), 1.0);
    bool isUniform = use.lanes == 1;
    if (!schedule.isLazy(value)) {
      if (use.isTransposed)
        add(Work::Lane, use.runs * use.lanes);
      if (group.strips > 1 || !schedule.isResident(value))
        addMove(use.runs, use.lanes, value);
      return;
    }
    bool isAddress = use.work == Work::Scalar || use.work == Work::Address;
    if (isAddress || isUniform)
      add(isAddress ? use.work : Work::Scalar, use.runs * weigh(op) * rows);
    else
      add(use.work,
          use.runs * weigh(op) *
              registersFor(use.lanes, isa<arith::CmpIOp>(op) ? op->getOperand(0) : value));
    if (auto transpose = dyn_cast<tt::TransOp>(op))
      use.isTransposed ^= transpose.getOrder().back() + 1 != std::ssize(transpose.getOrder());
    if (isa<tt::BroadcastOp>(op)) {
      if (!isAddress && rows > 1)
        add(Work::Shuffle, use.runs * registersFor(use.lanes, value));
      // LLVM hoists what is the same in every strip.
      if (Value source = op->getOperand(0);
          sizeOf(source) == rowLength(source) && sizeOf(source) <= use.lanes)
        use.runs /= group.strips;
      use.lanes = std::min(use.lanes, rows * rowLength(op->getOperand(0)));
      use.lanes = std::min(use.lanes, sizeOf(op->getOperand(0)));
    }
    for (Value operand : op->getOperands())
      countOperand(group, operand, use);
  }

  //===--- Ops ------------------------------------------------------------===//

  void countAccess(Group &group, Operation *op, Value data) {
    Value pointers = op->getOperand(0);
    double lanes = std::max(sizeOf(data) / group.strips, 1.0), row = rowLength(data);
    double registers = registersFor(lanes, data), pieces = std::max(lanes / row, 1.0);
    bool isRegular =
        !isa<tt::AtomicRMWOp, tt::AtomicCASOp>(op) && (row == 1 || trace.hasConsecutiveRows(op));
    countOperand(group, pointers,
                 {lanes, group.runs, isRegular ? addressWork(pointers, lanes) : Work::Arithmetic});
    if (!isRegular)
      group.addressRegisters += registersFor(lanes, pointers);
    if (Value mask = maskOf(op)) {
      countOperand(group, mask, {lanes, group.runs * partialShare, Work::Mask});
      add(Work::Masked, group.runs * partialShare * std::max(registers, pieces));
    }
    if (!isRegular) {
      add(Work::Pattern, group.runs * lanes / (lanes == row ? group.strips : 1));
      return add(Work::Lane, group.runs * lanes);
    }
    add(Work::Access, group.runs * std::max(registers, pieces));
    add(Work::Shuffle, group.runs * (pieces - 1));
    add(Work::Scalar, group.runs * pieces);

    double run = trace.isDense(op) ? sizeOf(data) : row;
    double rows = group.runs * lanes / run;
    add(Work::DataLine, rows * std::max(run * elementBytes(data) / cacheLineBytes, 1.0));
    if (!trace.isDense(op))
      add(Work::RowJump, rows);
  }

  void countReduction(Group &group, Operation *op, unsigned axisNumber) {
    Value source = op->getOperand(0);
    AxisBits axis(source, axisNumber);
    double lanes = sizeOf(source) / group.strips, weight = 0;
    for (Operation &inner : op->getRegion(0).front().without_terminator())
      weight += weigh(&inner);
    double laneBits = std::log2(lanes), registers = registersFor(lanes, source);
    double foldedBits = std::clamp<double>(laneBits - axis.inner, 0, axis.axis);
    double stripsInRow = std::exp2(axis.axis - foldedBits);
    if (stripsInRow > 1) {
      add(Work::Arithmetic, group.runs * registers * (weight + 1));
      add(Work::Scalar, group.runs * 4);
      if (axis.inner > laneBits)
        addMove(2 * group.runs, lanes, source);
    }
    add(Work::Fold,
        group.runs / (isa<tt::ScanOp>(op) ? 1 : stripsInRow) * foldedBits * op->getNumOperands());
  }

  /// A block of the result stays in half of the registers while `k` runs.
  void countProduct(tt::DotOp dot, double runs) {
    Value result = dot.getD();
    auto [rowBits, columnBits] = chooseRegisterBlock(dot, processor);
    double rows = std::exp2(rowBits), columns = std::exp2(columnBits);
    double sums = processor.vectorRegisters / 2.0, depth = rowLength(dot.getA());
    double across = registersFor(columns, result);
    double blocks = runs * sizeOf(result) / (rows * columns), trips = blocks * depth;
    // Fewer sums than this wait for each other.
    add(Work::Product, trips * std::max(rows * across, sums / 2));
    // With RVV a row is one instruction, which waits for its factor from the scalar registers.
    add(Work::Product, processor.hasRvv ? trips * rows : 0);
    add(Work::Move, trips * across);
    add(Work::Scalar, trips * (rows + scalarsInTrip));
    add(Work::Loop, blocks);
    addMove(2 * blocks * rows, columns, result);
    // Rows of B are a power of two apart, so a few columns take as many of a cache's sets as all
    // do.
    addMisses(trips * columns * elementBytes(result), bytesOf(dot.getB()));
    addMisses(trips * rows * elementBytes(result), bytesOf(dot.getA()) + bytesOf(dot.getB()));
    census.liveRegisters =
        std::max(census.liveRegisters, static_cast<unsigned>((rows + 1) * across));
  }

  /// The loop runs all its trips on one strip, whose sums stay in registers.
  void countStripLoop(Group &outer, scf::ForOp loop) {
    SmallVector<Operation *> ops;
    for (Operation &op : loop.getBody()->without_terminator())
      if (!isCheap(&op) && !isShapeOp(&op))
        ops.push_back(&op);
    Group inner{ops, outer.strips, outer.strips * trace.runsOf(loop.getBody()), {}};
    inner.seen.insert_range(loop.getRegionIterArgs());
    add(Work::Loop, outer.runs);
    add(Work::Scalar, inner.runs * scalarsInTrip);
    for (Operation *op : ops)
      countOp(inner, op);
  }

  void countPrefetch(Group &group, Value pointers) {
    double lanes = sizeOf(pointers) / group.strips;
    countOperand(group, pointers, {lanes, group.runs, addressWork(pointers, lanes)});
    add(Work::Scalar,
        group.runs * 2 * std::max(lanes * pointeeBytes(pointers) / cacheLineBytes, 1.0));
  }

  void countOp(Group &group, Operation *op) {
    if (isa<PrefetchOp>(op))
      return countPrefetch(group, op->getOperand(0));
    if (auto loop = dyn_cast<scf::ForOp>(op))
      countStripLoop(group, loop);
    else if (isa<tt::LoadOp, tt::StoreOp, tt::AtomicRMWOp, tt::AtomicCASOp>(op))
      countAccess(group, op, isa<tt::StoreOp>(op) ? op->getOperand(1) : op->getResult(0));
    else if (isa<tt::ReduceOp, tt::ScanOp>(op))
      countReduction(group, op, op->getAttrOfType<IntegerAttr>("axis").getInt());
    else if (op->getNumResults() == 0 || !isTensor(op->getResult(0)))
      add(Work::Scalar, group.runs * weigh(op));
    else
      add(Work::Arithmetic, group.runs * weigh(op) * registersOf(group, op->getResult(0)));
    for (Value operand : op->getOperands())
      countOperand(group, operand,
                   {std::max(sizeOf(operand) / group.strips, 1.0), group.runs, Work::Arithmetic});
    if (group.strips == 1 && isLaneWise(op) && isTensor(op->getResult(0)) && !isa<tt::LoadOp>(op))
      add(Work::Wait, group.runs * weigh(op) / registersOf(group, op->getResult(0)));
    for (Value result : op->getResults())
      if (schedule.bufferOf(result) && !isa<tt::ReduceOp>(op))
        addMove(group.runs, sizeOf(result) / group.strips, result);
  }

  double registersOf(const Group &group, Value value) const {
    return isTensor(value) ? registersFor(sizeOf(value) / group.strips, value) : 0;
  }

  void countGroup(ArrayRef<Operation *> ops, double strips, double runs) {
    Group group{ops, strips, runs * strips, {}};
    for (Operation *op : ops)
      countOp(group, op);
    if (group.addressRegisters == 0)
      return;
    // StripCost.cpp has counted one gather's, as this many strips beyond an op's usual one.
    constexpr double countedStrips = 3;
    double counted = countedStrips * std::ldexp(32.0 / processor.vectorBits,
                                                static_cast<int>(plan.sizes.stripBits));
    double wanted = std::max(group.addressRegisters - counted, 0.0) + stripRegisters;
    add(Work::Spill, 2 * group.runs * std::max(wanted - processor.vectorRegisters, 0.0));
    census.liveRegisters = std::max(census.liveRegisters, static_cast<unsigned>(wanted));
  }

  //===--- Control flow ---------------------------------------------------===//

  double maskedShareOf(Operation *access) const {
    Value mask = maskOf(access);
    if (!mask)
      return 0;
    return plan.isLarge ? 1 : trace.coverageOf(access, 1).partial;
  }

  void countRegions(Operation *op, double runs) {
    if (isa<LoopLikeOpInterface>(op))
      add(Work::Loop, runs);
    // The first region of an `scf.while` has the stages of both.
    for (Region &region : op->getRegions().take_front(isa<scf::WhileOp>(op) ? 1 : 2))
      if (!region.empty())
        countBlock(&region.front());
  }

  /// In a partial tile, the strips that are empty may be skipped, and the full ones go unmasked.
  void countNest(const Stage &stage, double runs) {
    double strips = std::exp2(stage.counterBits), notFull = 0, skipped = !stage.guards.empty();
    bool testsStrips = false;
    for (Operation *member : stage.nest)
      member->walk([&](Operation *access) {
        Value mask = maskOf(access);
        if (!mask)
          return;
        IndexTrace::Coverage coverage = trace.coverageOf(access, strips);
        notFull = std::max(notFull, coverage.partial - coverage.full);
        testsStrips |= !plan.isLarge && indexBits(mask) >= leastIndexBitsToTestStrips;
        if (isa<tt::StoreOp>(access))
          skipped = std::min(skipped, coverage.empty);
      });
    add(Work::Loop, runs);
    add(Work::Strip, runs * strips);
    if (testsStrips)
      add(Work::Scalar, runs * strips * std::exchange(partialShare, notFull) * scalarsInMaskTest);
    Group idle{stage.nest, strips, runs * strips * skipped, {}};
    for (Value guard : stage.guards)
      countOperand(idle, guard, {sizeOf(guard) / strips, idle.runs, Work::Mask});
    if (skipped >= 1)
      return;
    partialShare = std::max(partialShare - skipped, 0.0) / (1 - skipped);
    countGroup(stage.nest, strips, runs * (1 - skipped));
  }

  void countBlock(Block *block) {
    double runs = trace.runsOf(block), bytes = measureWorkspace(block), partial = 0;
    DenseSet<Value> masks;
    for (Operation &op : *block) {
      if (isa<tt::LoadOp, tt::StoreOp>(op))
        bytes += sizeOf(op.getOperand(0)) * pointeeBytes(op.getOperand(0));
      if (Value mask = maskOf(&op); mask && masks.insert(mask).second)
        add(Work::Scalar, runs * scalarsInMaskTest);
      if (op.getNumRegions() == 0 || schedule.isStripLoop(&op))
        op.walk([&](Operation *access) { partial = std::max(partial, maskedShareOf(access)); });
    }
    add(Work::Scalar, runs * scalarsInTrip);
    for (const Stage &stage : schedule.stagesOf(block)) {
      SmallVector<Operation *> plain;
      for (Operation *op : stage.straight)
        if (isa<scf::SCFDialect>(op->getDialect()))
          countRegions(op, runs);
        else if (!isa<tt::DotOp>(op))
          plain.push_back(op);
      blockBytes = bytes;
      partialShare = partial;
      for (Operation *op : stage.straight)
        if (auto dot = dyn_cast<tt::DotOp>(op))
          countProduct(dot, runs);
      countGroup(plain, 1, runs);
      if (!stage.nest.empty())
        countNest(stage, runs);
    }
  }

  tt::FuncOp function;
  const Processor &processor;
  IndexTrace trace;
  StripPlan plan;
  /// The most that live values fill at once.
  unsigned stripRegisters;
  Schedule schedule;
  Census census;
  /// Of the current block: what one run touches, and the share of runs that need its masks.
  double blockBytes = 0, partialShare = 0;
};

} // namespace

Census countWork(const SizedLaunch &launch, const Processor &processor) {
  return Counter(launch, processor).run();
}

} // namespace weft::cpu
