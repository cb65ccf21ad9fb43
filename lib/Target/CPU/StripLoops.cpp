//===- StripLoops.cpp - Keep a large tile's sums in registers -------------===//
//
// A loop around a nest loads and stores what it carries on every trip. Inside the nest, it does so
// once.
//
//   Before:  for k:  for strip:  sums[strip] += a[k] * b[k, strip]
//   After:   for strip:  for k:  sum += a[k] * b[k, strip]
//
// A loop that streams through memory has been given prefetches, and so stays as it is: it is better
// off reading whole rows.
//
//===----------------------------------------------------------------------===//

#include "StripLoops.h"

#include "Place.h"
#include "Stride.h"
#include "StripWidth.h"
#include "VectorBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/BitVector.h"

using namespace mlir;

namespace weft::cpu {
namespace {

/// The body's ops are computed on demand, by a recursion that this bounds.
constexpr size_t mostOps = 1024;

bool qualifies(scf::ForOp loop) {
  if (loop.getNumResults() == 0 || loop.getBody()->getOperations().size() > mostOps ||
      !llvm::all_equal(llvm::map_range(loop.getResults(), indexBits)))
    return false;
  DenseSet<Value> carried(loop.getRegionIterArgs().begin(), loop.getRegionIterArgs().end());
  DenseSet<Value> loaded;
  for (Operation &op : loop.getBody()->without_terminator()) {
    auto reads = [&](const DenseSet<Value> &values) {
      return llvm::any_of(op.getOperands(),
                          [&](Value operand) { return values.contains(operand); });
    };
    // A load may be made more than once. In a race, an address and its mask might then disagree.
    auto load = dyn_cast<tt::LoadOp>(op);
    if (load && reads(loaded))
      return false;
    if (load || reads(loaded))
      loaded.insert_range(op.getResults());
    bool readsCarried = reads(carried);
    if (!isLaneWise(&op) &&
        (readsCarried || !(isShapeOp(&op) || isa<arith::ConstantOp, tt::MakeRangeOp>(op))))
      return false;
    if (readsCarried)
      carried.insert(op.getResult(0));
  }
  return true;
}

/// Some of a loop's carried values, with all that they need.
struct Part {
  llvm::BitVector carried, ops;

  Part &operator|=(const Part &other) {
    carried |= other.carried;
    ops |= other.ops;
    return *this;
  }
};

class LoopSplitter {
public:
  explicit LoopSplitter(scf::ForOp loop)
      : loop(loop), ops(llvm::make_pointer_range(loop.getBody()->without_terminator())) {
    for (auto [number, op] : llvm::enumerate(ops)) {
      numbers[op] = number;
      costs.push_back(costOf(op));
    }
  }

  /// Returns loops that each carry at most `most` values, where those are independent.
  SmallVector<scf::ForOp> split(unsigned most) {
    SmallVector<Part> pending = findIndependentParts();
    if (loop.getNumResults() <= most || pending.size() == 1)
      return {loop};
    SmallVector<Part> groups;
    while (!pending.empty()) {
      // Sums that share their dearest operands go together.
      Part &group = groups.emplace_back(pending.front());
      pending.erase(pending.begin());
      while (!pending.empty()) {
        Part *cheapest = std::ranges::min_element(
            pending, {}, [&](const Part &part) { return addedCost(group, part); });
        if (group.carried.count() + cheapest->carried.count() > most)
          break;
        group |= *cheapest;
        pending.erase(cheapest);
      }
    }
    auto loops = llvm::map_to_vector(groups, [&](const Part &group) { return extract(group); });
    loop.erase();
    return loops;
  }

private:
  static unsigned costOf(Operation *op) {
    auto load = dyn_cast<tt::LoadOp>(op);
    if (!load || !isTensor(load))
      return isCheapInteger(op) ? 0 : 1;
    std::optional<int64_t> stride = estimateTrend(load.getPtr()).stride;
    return stride == 0 || stride == pointeeBytes(load.getPtr()) ? 1 : 8;
  }

  static bool isCheapInteger(Operation *op) {
    return isShapeOp(op) || !isa<FloatType>(getElementTypeOrSelf(op->getResult(0)));
  }

  unsigned addedCost(const Part &group, const Part &part) const {
    unsigned cost = 0;
    for (unsigned op : part.ops.set_bits())
      cost += group.ops[op] ? 0 : costs[op];
    return cost;
  }

  Part sliceOf(unsigned result) {
    Part part{llvm::BitVector(loop.getNumResults()), llvm::BitVector(ops.size())};
    part.carried.set(result);
    for (SmallVector<Value> pending = {loop.getYieldedValues()[result]}; !pending.empty();) {
      Value value = pending.pop_back_val();
      if (auto found = numbers.find(value.getDefiningOp()); found != numbers.end()) {
        if (!part.ops[found->second])
          llvm::append_range(pending, found->first->getOperands());
        part.ops.set(found->second);
      } else if (auto argument = dyn_cast<BlockArgument>(value);
                 argument && loop.getTiedLoopResult(argument)) {
        part.carried.set(loop.getTiedLoopResult(argument).getResultNumber());
      }
    }
    return part;
  }

  SmallVector<Part> findIndependentParts() {
    SmallVector<Part> parts;
    for (unsigned result = 0; result < loop.getNumResults(); ++result) {
      Part own = sliceOf(result);
      llvm::erase_if(parts, [&](const Part &earlier) {
        bool isTied = earlier.carried.anyCommon(own.carried);
        if (isTied)
          own |= earlier;
        return isTied;
      });
      parts.push_back(own);
    }
    return parts;
  }

  scf::ForOp extract(const Part &part) {
    auto pick = [&](ValueRange values) {
      return llvm::map_to_vector(part.carried.set_bits(), [&](unsigned at) { return values[at]; });
    };
    auto copyBody = [&](OpBuilder &body, Location loc, Value counter, ValueRange carried) {
      IRMapping copies;
      copies.map(loop.getInductionVar(), counter);
      copies.map(pick(loop.getRegionIterArgs()), carried);
      for (unsigned op : part.ops.set_bits())
        body.clone(*ops[op], copies);
      scf::YieldOp::create(body, loc,
                           llvm::map_to_vector(pick(loop.getYieldedValues()), [&](Value next) {
                             return copies.lookupOrDefault(next);
                           }));
    };
    OpBuilder builder(loop);
    auto copy = scf::ForOp::create(builder, loop.getLoc(), loop.getLowerBound(),
                                   loop.getUpperBound(), loop.getStep(), pick(loop.getInitArgs()),
                                   copyBody, loop.getUnsignedCmp());
    for (auto [result, own] : llvm::zip(pick(loop.getResults()), copy.getResults()))
      result.replaceAllUsesWith(own);
    return copy;
  }

  scf::ForOp loop;
  SmallVector<Operation *> ops;
  DenseMap<Operation *, unsigned> numbers;
  SmallVector<unsigned> costs;
};

} // namespace

void markStripLoops(tt::FuncOp function, const Processor &processor) {
  // Up to four registers of each value stay in registers as it is, and hide latency.
  constexpr unsigned mostRegisters = 4;
  unsigned registerLanes = processor.vectorBits / 32, budget = processor.vectorRegisters / 2;
  function.walk([&](scf::ForOp whole) {
    if (!qualifies(whole) || countElements(whole.getResult(0)) <= mostRegisters * registerLanes)
      return;
    for (scf::ForOp loop : LoopSplitter(whole).split(budget)) {
      unsigned registers = std::clamp(budget / loop.getNumResults(), 1U, mostRegisters);
      unsigned lanes =
          std::min(forcedLanes(processor).value_or(registers * registerLanes), mostMaskLanes);
      loop->setAttr(stripBitsAttr, Builder(loop).getI32IntegerAttr(llvm::Log2_32(lanes)));
    }
  });
}

} // namespace weft::cpu
