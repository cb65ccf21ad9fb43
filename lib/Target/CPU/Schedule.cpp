//===- Schedule.cpp - Fuse ops into nests ---------------------------------===//
//
// Each op goes, in program order, to the earliest stage that its operands and the accesses before
// it allow. Barriers and control flow start a new stage that nothing later may precede.
//
//===----------------------------------------------------------------------===//

#include "Schedule.h"

#include "CpuOps.h"
#include "Place.h"
#include "StripLoops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace weft::cpu {

Value skipForwarding(Value value) {
  auto result = dyn_cast<OpResult>(value);
  Operation *owner = result ? result.getOwner() : value.getParentBlock()->getParentOp();
  auto loop = dyn_cast<scf::WhileOp>(owner);
  if (!loop || value.getParentBlock() == loop.getBeforeBody())
    return value;
  unsigned number = result ? result.getResultNumber() : cast<BlockArgument>(value).getArgNumber();
  return skipForwarding(loop.getConditionOp().getArgs()[number]);
}

bool staysInStrip(tt::GatherOp gather, unsigned counterBits) {
  return gather.getSrc().getType() == gather.getType() &&
         AxisBits(gather.getSrc(), gather.getAxis()).outer >= counterBits;
}

bool Schedule::isResident(Value value) const { return indexBits(value) <= sizes.residentBits; }

bool Schedule::isStripLoop(Operation *op) const {
  return isa<scf::ForOp>(op) && op->hasAttr(stripBitsAttr) && !isResident(op->getResult(0));
}

//===----------------------------------------------------------------------===//
// Lazy values
//===----------------------------------------------------------------------===//

/// Bounds the ops that a reader repeats, and so the depth of its recursion.
constexpr unsigned lazyCostLimit = 96;
constexpr unsigned allBits = 64;

/// The values from which cheap ops and shape ops compute addresses.
static DenseSet<Value> findAddressParts(tt::FuncOp function) {
  SmallVector<Value> pending;
  function.walk([&](Operation *op) {
    if (isa<tt::LoadOp, tt::StoreOp, tt::AtomicRMWOp, tt::AtomicCASOp, PrefetchOp>(op))
      pending.push_back(op->getOperand(0));
  });
  DenseSet<Value> parts;
  while (!pending.empty()) {
    Value value = skipForwarding(pending.pop_back_val());
    Operation *op = value.getDefiningOp();
    if (parts.insert(value).second && op && (isCheap(op) || isShapeOp(op)))
      llvm::append_range(pending, op->getOperands());
  }
  return parts;
}

static unsigned countUnchangedHighBits(Value result) {
  Place whole = Place::strip(result, indexBits(result)), operand = whole.inOperandOf(result);
  return std::mismatch(whole.bits.rbegin(), whole.bits.rend(), operand.bits.rbegin(),
                       operand.bits.rend())
             .first -
         whole.bits.rbegin();
}

Schedule::Leaves Schedule::leavesOf(Value value) const {
  value = skipForwarding(value);
  if (auto found = lazy.find(value); found != lazy.end())
    return found->second;
  Leaves itself;
  itself[value] = allBits;
  return itself;
}

Schedule::Leaves Schedule::leavesOfOperands(Operation *op) const {
  Leaves leaves;
  SmallVector<Value> operands(op->getOperands());
  if (isStripLoop(op))
    llvm::append_range(operands, cast<scf::ForOp>(op).getYieldedValues());
  for (Value operand : operands)
    for (auto [leaf, unchanged] : leavesOf(operand)) {
      if (leaf.getParentBlock()->getParentOp() == op)
        continue;
      unsigned &least = leaves.insert({leaf, unchanged}).first->second;
      least = std::min(least, unchanged);
    }
  return leaves;
}

void Schedule::findLazyValues(tt::FuncOp function) {
  DenseSet<Value> addressParts = findAddressParts(function);
  DenseMap<Value, unsigned> costs;
  function.walk([&](Operation *op) {
    if (op->getNumResults() == 0)
      return;
    if (isa<arith::ConstantOp, ub::PoisonOp, tt::MakeRangeOp>(op))
      lazy[op->getResult(0)] = {};
    bool isAlwaysLazy = isShapeOp(op) || isStripLoop(op->getParentOp());
    if (!isAlwaysLazy && !isCheap(op))
      return;
    Leaves leaves = leavesOfOperands(op);
    // No load may be made before its loop has begun.
    if (isa<tt::LoadOp>(op))
      leaves[op->getParentOfType<scf::ForOp>().getInductionVar()] = 0;
    unsigned cost = isShapeOp(op) ? 0 : 1;
    for (Value operand : op->getOperands())
      cost = std::min(cost + costs.lookup(skipForwarding(operand)), lazyCostLimit);
    // Storing several operands costs more than storing their result, but an address is worth
    // keeping in a form that can be analysed.
    bool storesMore =
        llvm::count_if(leaves.keys(), isTensor) > 1 && !addressParts.contains(op->getResult(0));
    // A choice has no form worth analysing, and in registers it costs nothing to keep.
    bool isBetterKept =
        isResident(op->getResult(0)) &&
        isa<arith::SelectOp, arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp>(op);
    if (!isAlwaysLazy && (cost == lazyCostLimit || storesMore || isBetterKept))
      return;
    for (auto &[leaf, unchanged] : leaves)
      unchanged = std::min(unchanged, countUnchangedHighBits(op->getResult(0)));
    for (Value result : op->getResults()) {
      lazy[result] = leaves;
      costs[result] = cost;
    }
  });
}

//===----------------------------------------------------------------------===//
// Stages
//===----------------------------------------------------------------------===//

/// The tensor whose elements are the op's units of work.
static Value domainOf(Operation *op) {
  return isa<tt::StoreOp, tt::ReduceOp, PrefetchOp, TransposeOp>(op) ? op->getOperand(0)
                                                                     : op->getResult(0);
}

/// The low index bits that number the fields of a wide access, such as those of a `float4`. Its
/// strips are that much longer, so that it can share a nest with the ops on single fields.
static unsigned countFieldBits(Operation *op) {
  constexpr unsigned mostFieldBits = 3;
  unsigned bits = 0;
  if (auto store = dyn_cast<tt::StoreOp>(op)) {
    Operation *maker = store.getValue().getDefiningOp();
    for (; maker && isShapeOp(maker); maker = maker->getOperand(0).getDefiningOp())
      bits += isa<tt::JoinOp>(maker);
  } else if (isa<tt::LoadOp>(op)) {
    auto firstUser = [](Operation *of) { return of->use_empty() ? nullptr : *of->user_begin(); };
    for (Operation *user = firstUser(op); user && isShapeOp(user); user = firstUser(user))
      bits += isa<tt::SplitOp>(user);
  }
  return std::min({bits, mostFieldBits, indexBits(domainOf(op))});
}

/// Whether the result is complete only after the last strip.
static bool reducesAcrossStrips(Operation *op, unsigned counterBits) {
  auto reduce = dyn_cast<tt::ReduceOp>(op);
  return reduce && AxisBits(domainOf(op), reduce.getAxis()).outer < counterBits;
}

class Schedule::BodyPlanner {
public:
  BodyPlanner(Schedule &schedule, Block *body) : schedule(schedule), stages(schedule.stages[body]) {
    stages.emplace_back();
  }

  void addOps(Block *block) {
    for (Operation &op : llvm::make_early_inc_range(*block))
      if (!isa<scf::YieldOp, tt::ReturnOp>(op) &&
          (op.getNumResults() == 0 || !schedule.isLazy(op.getResult(0))))
        add(&op);
  }

  /// Makes the tensors that `yield` passes end up in the buffers of `destinations`.
  void deliver(Operation *yield, ValueRange destinations) {
    SmallVector<std::pair<OpOperand *, Value>> moves;
    for (auto [operand, destination] : llvm::zip(yield->getOpOperands(), destinations)) {
      if (schedule.isResident(destination))
        noteReads(schedule.leavesOf(operand.get()), {static_cast<unsigned>(stages.size())});
      else if (skipForwarding(operand.get()) != destination)
        moves.emplace_back(&operand, destination);
    }
    // Compute every new value before deciding which may overwrite an old one.
    DenseSet<Value> taken;
    for (auto [operand, destination] : moves) {
      Value value = skipForwarding(operand->get());
      Operation *producer = value.getDefiningOp();
      bool canWrite = positions.contains(producer) && !schedule.bufferOf(value) &&
                      (isa<tt::DotOp>(producer) ||
                       (positions[producer].inNest && !isa<tt::ReduceOp>(producer)));
      if (!canWrite || !taken.insert(value).second)
        place(copy(*operand), lastReadStage(destination));
    }
    for (auto [operand, destination] : moves) {
      Value value = skipForwarding(operand->get());
      if (!canOverwrite(destination, positions[value.getDefiningOp()]))
        value = copyAfterReads(*operand, destination);
      schedule.buffers[value] = destination;
    }
  }

private:
  struct Position {
    unsigned stage = 0;
    bool inNest = false;
    unsigned order = 0;

    auto operator<=>(const Position &) const = default;
  };
  struct Read {
    Position position;
    unsigned unchangedBits;
  };

  static Operation *copy(OpOperand &operand) {
    OpBuilder builder(operand.getOwner());
    Value value = operand.get();
    auto op = CopyOp::create(builder, operand.getOwner()->getLoc(), value.getType(), value);
    operand.set(op.getResult(0));
    return op;
  }

  /// Gives the operand a copy of its own, in the buffer of `owner` or else in a new one.
  void copyToBuffer(OpOperand &operand, Value owner = {}) {
    place(copy(operand), floor);
    schedule.buffers[operand.get()] = owner ? owner : operand.get();
  }

  /// Every strip makes the loads of smaller tensors again, so no store shares the loop's nest.
  void addStripLoop(Operation *loop) {
    place(loop, std::max(floor, earliestAfter(lastWrite, 0)));
    lastAccess = std::max(lastAccess, {positions[loop].stage + 1});
  }

  void add(Operation *op) {
    if (schedule.isStripLoop(op))
      return addStripLoop(op);
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
      for (auto [init, carried] : llvm::zip(loop.getInitsMutable(), loop.getRegionIterArgs()))
        if (!schedule.isResident(carried))
          copyToBuffer(init, carried);
    } else if (auto dot = dyn_cast<tt::DotOp>(op)) {
      copyToBuffer(dot.getAMutable());
      copyToBuffer(dot.getBMutable());
    } else if (auto gather = dyn_cast<tt::GatherOp>(op)) {
      if (!staysInStrip(gather, counterBitsOf(op)))
        copyToBuffer(gather.getSrcMutable());
    }

    if (isa<scf::SCFDialect, tt::BarrierDialect>(op->getDialect()) || isa<tt::DotOp>(op))
      return placeLast(op);
    if (isMemoryEffectFree(op) || isa<ArrayOp, PrefetchOp>(op))
      return place(op, floor);
    bool writes = hasEffect<MemoryEffects::Write>(op);
    place(op, std::max(floor, earliestAfter(writes ? lastAccess : lastWrite, counterBitsOf(op))));
    lastAccess = std::max(lastAccess, positions[op]);
    if (writes)
      lastWrite = lastAccess;
  }

  unsigned counterBitsOf(Operation *op) const {
    if (schedule.isStripLoop(op))
      return indexBits(domainOf(op)) - op->getAttrOfType<IntegerAttr>(stripBitsAttr).getInt();
    unsigned bits = indexBits(domainOf(op)) - countFieldBits(op);
    return bits <= schedule.sizes.residentBits ? 0 : bits - schedule.sizes.stripBits;
  }

  /// The first stage in which an op with this many counter bits runs after `position`.
  static unsigned earliestAfter(Position position, unsigned counterBits) {
    return position.stage + (position.inNest && counterBits == 0);
  }

  /// The op of this body that computes `value`, or that holds the region in which it is computed.
  Operation *findProducer(Value value) const {
    Operation *op = value.getDefiningOp();
    if (!op)
      op = value.getParentBlock()->getParentOp();
    while (op && !positions.contains(op))
      op = op->getParentOp();
    return op;
  }

  void place(Operation *op, unsigned stage) {
    unsigned counterBits = counterBitsOf(op);
    Leaves leaves = schedule.leavesOfOperands(op);
    if (auto gather = dyn_cast<tt::GatherOp>(op); gather && !staysInStrip(gather, counterBits))
      leaves[gather.getSrc()] = 0;
    for (auto [leaf, unchangedBits] : leaves)
      if (Operation *producer = findProducer(leaf)) {
        Position made = positions[producer];
        bool stripForStrip = counterBits > 0 && unchangedBits >= counterBits &&
                             !reducesAcrossStrips(producer, counterBits);
        stage = std::max(stage, made.stage + (made.inNest && !stripForStrip));
      }
    while (counterBits > 0 && stage < stages.size() && !stages[stage].nest.empty() &&
           stages[stage].counterBits != counterBits)
      ++stage;
    append(op, stage, counterBits);
    noteReads(leaves, positions[op]);
  }

  void placeLast(Operation *op) {
    floor = stages.size() - stages.back().nest.empty();
    append(op, floor, 0);
    schedule.plan(op);
    op->walk([&](Operation *inner) { noteReads(schedule.leavesOfOperands(inner), positions[op]); });
  }

  void append(Operation *op, unsigned number, unsigned counterBits) {
    if (number == stages.size())
      stages.emplace_back();
    Stage &stage = stages[number];
    Position position{number, counterBits > 0, positions.size()};
    positions[op] = position;
    if (counterBits == 0)
      return stage.straight.push_back(op);
    stage.nest.push_back(op);
    stage.counterBits = counterBits;
    schedule.nestOf[op] = stage.nest.front();
  }

  void noteReads(const Leaves &leaves, Position position) {
    for (auto [leaf, unchangedBits] : leaves)
      reads[leaf].push_back({position, unchangedBits});
  }

  unsigned lastReadStage(Value value) {
    unsigned stage = 0;
    for (Read read : reads[value])
      stage = std::max(stage, read.position.stage);
    return stage;
  }

  /// Whether an op at `write` leaves every reader of `old` the elements that it wants.
  bool canOverwrite(Value old, Position write) {
    return llvm::all_of(reads[old], [&](Read read) {
      if (write.inNest && read.position.inNest && read.position.stage == write.stage)
        return read.position <= write && read.unchangedBits >= stages[write.stage].counterBits;
      return read.position < write ||
             (read.position == write && read.unchangedBits >= indexBits(old));
    });
  }

  Value copyAfterReads(OpOperand &operand, Value old) {
    unsigned stage = lastReadStage(old);
    Position endOfNest{stage, true, positions.size()};
    place(copy(operand), stage + (stage < stages.size() && !canOverwrite(old, endOfNest)));
    return operand.get();
  }

  Schedule &schedule;
  std::vector<Stage> &stages;
  DenseMap<Operation *, Position> positions;
  DenseMap<Value, SmallVector<Read, 2>> reads;
  /// The stage of the latest barrier or control flow.
  unsigned floor = 0;
  Position lastAccess, lastWrite;
};

void Schedule::plan(Operation *op) {
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  SmallVector<Value> passed(op->getResults());
  if (loop)
    passed.assign(loop.getRegionIterArgs().begin(), loop.getRegionIterArgs().end());
  for (Value value : passed)
    if (!isResident(value) || isa<tt::DotOp>(op))
      buffers[value] = value;
  if (isa<scf::ForOp>(op))
    for (auto [result, carried] : llvm::zip(op->getResults(), passed))
      if (!isResident(carried))
        buffers[result] = carried;

  if (auto whileOp = dyn_cast<scf::WhileOp>(op)) {
    BodyPlanner planner(*this, whileOp.getBeforeBody());
    planner.addOps(whileOp.getBeforeBody());
    planner.addOps(whileOp.getAfterBody());
    return planner.deliver(whileOp.getYieldOp(), passed);
  }
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      BodyPlanner planner(*this, &block);
      planner.addOps(&block);
      planner.deliver(block.getTerminator(), passed);
    }
}

void Schedule::findGuards(Stage &stage) const {
  constexpr size_t mostGuards = 4;
  SetVector<Value> masks;
  auto isMember = [&](Value value) {
    return nestOf.lookup(value.getDefiningOp()) == stage.nest.front();
  };
  for (Operation *op : stage.nest) {
    if (llvm::any_of(op->getResults(), [&](Value result) { return buffers.contains(result); }))
      return;
    if (!hasEffect<MemoryEffects::Write>(op))
      continue;
    auto store = dyn_cast<tt::StoreOp>(op);
    if (!store || !store.getMask() || llvm::any_of(leavesOf(store.getMask()).keys(), isMember))
      return;
    masks.insert(store.getMask());
  }
  if (masks.size() <= mostGuards)
    stage.guards.assign(masks.begin(), masks.end());
}

Schedule::Schedule(tt::FuncOp function, StripSizes sizes) : sizes(sizes) {
  findLazyValues(function);
  plan(function);
  function.walk([&](Operation *op) {
    if (op->getNumResults() > 0 ? isLazy(op->getResult(0)) : isStripLoop(op->getParentOp()))
      return;
    for (auto [leaf, unchangedBits] : leavesOfOperands(op)) {
      Operation *nest = nestOf.lookup(leaf.getDefiningOp());
      if (nest && nest != nestOf.lookup(op))
        buffers.insert({leaf, leaf});
    }
  });
  for (auto &[block, list] : stages)
    for (Stage &stage : list)
      findGuards(stage);
}

} // namespace weft::cpu
