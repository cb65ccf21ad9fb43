//===- CrossLane.cpp - Reductions, scans and gathers ----------------------===//
//
// The part of the axis that lies within a strip takes one shuffle for each of its bits. Across
// strips, a whole vector is carried from one to the next, so a long sum shuffles only at its end.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Emit.h"
#include "Supported.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace weft::cpu {
namespace {

/// One vector for each source of the op.
using Vectors = SmallVector<llvm::Value *, 2>;

class Combiner {
public:
  Combiner(Evaluator &evaluator, Operation *op, unsigned axisNumber)
      : evaluator(evaluator), b(evaluator.builder), op(op), region(op->getRegion(0).front()),
        axis(op->getOperand(0), axisNumber),
        laneBits(evaluator.stripOf(op->getOperand(0)).laneBits),
        innerCounterBits(axis.inner - std::min(axis.inner, laneBits)),
        axisLaneBits(std::min(axis.axis, laneBits + innerCounterBits - axis.inner)),
        axisCounterBits(axis.axis - axisLaneBits) {}

  LogicalResult reduce() {
    Vectors values = sources();
    if (axis.outer >= evaluator.counterBits) {
      define(reduceLanes(values));
      return status;
    }
    values = combineWithCarry(values);
    setCarry(values);
    b.ifThen(isAlongAxis(llvm::maskTrailingOnes<uint64_t>(axisCounterBits)), [&] {
      // The result's strips are numbered by the counter without its bits of the axis.
      llvm::Value *outer = b.CreateLShr(evaluator.counter, innerCounterBits + axisCounterBits);
      llvm::Value *strip = b.CreateOr(b.CreateShl(outer, innerCounterBits), innerCounter());
      llvm::Value *first = b.CreateShl(strip, laneBits - axisLaneBits);
      for (auto [result, value] : llvm::zip(op->getResults(), reduceLanes(values)))
        if (llvm::Value *buffer = evaluator.bufferOf(result))
          b.writeArray(b.widen(value, 1U << (laneBits - axisLaneBits)),
                       b.elementAddress(evaluator.elementType(result), buffer, first));
    });
    return status;
  }

  LogicalResult scan() {
    Vectors values = sources();
    int64_t axisLanes = ((int64_t{1} << axisLaneBits) - 1) << axis.inner;
    for (unsigned bit = axis.inner; bit < axis.inner + axisLaneBits; ++bit) {
      // The upper half of each run takes in the last element of its lower half.
      int64_t upper = int64_t{1} << bit;
      Vectors lower = pick(values, laneBits, [&](int64_t lane) {
        return (lane & ~upper) | (axisLanes & (upper - 1));
      });
      Vectors combined = combine(lower, values);
      auto isUpper = llvm::map_to_vector(llvm::seq<int64_t>(int64_t{1} << laneBits),
                                         [&](int64_t lane) { return (lane >> bit) & 1; });
      values = select(b.constants(b.getInt1Ty(), isUpper), combined, values);
    }
    if (axisCounterBits > 0) {
      values = combineWithCarry(values);
      setCarry(pick(values, laneBits, [&](int64_t lane) { return lane | axisLanes; }));
    }
    define(values);
    return status;
  }

private:
  Vectors sources() {
    return llvm::map_to_vector<2>(op->getOperands(),
                                  [&](Value source) { return evaluator.evaluateWide(source); });
  }

  void define(const Vectors &values) {
    for (auto [result, value] : llvm::zip(op->getResults(), values))
      evaluator.define(result, value);
  }

  Vectors pick(const Vectors &values, unsigned bits, function_ref<int64_t(int64_t)> sourceOf) {
    auto lanes = llvm::map_to_vector(llvm::seq<int64_t>(int64_t{1} << bits), sourceOf);
    return llvm::map_to_vector<2>(
        values, [&](llvm::Value *value) { return b.widen(b.pick(value, lanes), lanes.size()); });
  }

  Vectors select(llvm::Value *condition, Vectors whenTrue, const Vectors &whenFalse) {
    for (auto [chosen, other] : llvm::zip(whenTrue, whenFalse))
      chosen = b.CreateSelect(condition, chosen, other);
    return whenTrue;
  }

  /// Runs the region on every lane at once.
  Vectors combine(const Vectors &left, const Vectors &right) {
    DenseMap<Value, llvm::Value *> values;
    for (auto [argument, value] :
         llvm::zip(region.getArguments(), llvm::concat<llvm::Value *const>(left, right)))
      values[argument] = value;
    auto lookUp = [&](Value value) {
      llvm::Value *local = values.lookup(value);
      return b.widen(local ? local : evaluator.evaluate(value, Place()), laneCount(left.front()));
    };
    for (Operation &inner : region.without_terminator()) {
      if (matchPattern(&inner, m_Constant()))
        continue;
      llvm::Value *result =
          emitElementwise(b, &inner, llvm::map_to_vector(inner.getOperands(), lookUp));
      if (!result) {
        if (succeeded(status))
          status = reportUnsupported(&inner);
        return left;
      }
      values[inner.getResult(0)] = result;
    }
    return llvm::map_to_vector<2>(region.getTerminator()->getOperands(), lookUp);
  }

  /// LLVM knows better ways than shuffles to reduce masks, however they have been widened.
  llvm::Intrinsic::ID findReduction() {
    Operation &only = region.front();
    if (region.getOperations().size() != 2 || region.getNumArguments() != 2 ||
        !llvm::all_of(region.getArguments(),
                      [&](Value side) { return llvm::is_contained(only.getOperands(), side); }) ||
        region.getTerminator()->getOperand(0) != only.getResult(0))
      return llvm::Intrinsic::not_intrinsic;
    return llvm::StringSwitch<llvm::Intrinsic::ID>(only.getName().getStringRef())
        .Case("arith.addi", llvm::Intrinsic::vector_reduce_add)
        .Case("arith.andi", llvm::Intrinsic::vector_reduce_and)
        .Case("arith.ori", llvm::Intrinsic::vector_reduce_or)
        .Case("arith.maxsi", llvm::Intrinsic::vector_reduce_smax)
        .Case("arith.maxui", llvm::Intrinsic::vector_reduce_umax)
        .Case("arith.minsi", llvm::Intrinsic::vector_reduce_smin)
        .Case("arith.minui", llvm::Intrinsic::vector_reduce_umin)
        .Default(llvm::Intrinsic::not_intrinsic);
  }

  Vectors reduceLanes(Vectors values) {
    if (llvm::Intrinsic::ID reduction = findReduction();
        reduction && axisLaneBits == laneBits && laneBits > 0)
      return {b.CreateUnaryIntrinsic(reduction, values.front())};
    for (unsigned done = 1; done <= axisLaneBits; ++done) {
      int64_t top = int64_t{1} << (axis.inner + axisLaneBits - done);
      auto lower = [&](int64_t lane) { return ((lane & -top) << 1) | (lane & (top - 1)); };
      Vectors left = pick(values, laneBits - done, lower);
      values = combine(
          left, pick(values, laneBits - done, [&](int64_t lane) { return lower(lane) | top; }));
    }
    return values;
  }

  llvm::Value *innerCounter() {
    return b.CreateAnd(evaluator.counter, llvm::maskTrailingOnes<uint64_t>(innerCounterBits));
  }

  /// Whether this is strip `number` along the axis.
  llvm::Value *isAlongAxis(uint64_t number) {
    llvm::Value *position = b.CreateAnd(b.CreateLShr(evaluator.counter, innerCounterBits),
                                        llvm::maskTrailingOnes<uint64_t>(axisCounterBits));
    return b.CreateICmpEQ(position, b.getInt64(number));
  }

  Vectors combineWithCarry(const Vectors &values) {
    Vectors carried;
    for (Value result : op->getResults()) {
      llvm::Type *element = evaluator.elementType(result);
      unsigned lanes = 1U << laneBits;
      llvm::Value *carry = evaluator.carryOf(result, lanes, int64_t{1} << innerCounterBits);
      carries.push_back(b.elementAddress(element, carry, b.CreateShl(innerCounter(), laneBits)));
      carried.push_back(innerCounterBits == 0 ? b.CreateLoad(vectorOf(element, lanes), carry)
                                              : b.readArray(element, carries.back(), lanes));
    }
    return select(isAlongAxis(0), values, combine(carried, values));
  }

  void setCarry(const Vectors &values) {
    for (auto [value, carry] : llvm::zip(values, carries))
      if (innerCounterBits == 0)
        b.CreateStore(value, carry);
      else
        b.writeArray(value, carry);
  }

  Evaluator &evaluator;
  VectorBuilder &b;
  Operation *op;
  Block &region;
  AxisBits axis;
  unsigned laneBits;
  /// How the bits below the axis, and those of the axis, are shared between lanes and the counter.
  unsigned innerCounterBits, axisLaneBits, axisCounterBits;
  Vectors carries;
  LogicalResult status = success();
};

} // namespace

LogicalResult emitReduce(Evaluator &evaluator, tt::ReduceOp reduce) {
  return Combiner(evaluator, reduce, reduce.getAxis()).reduce();
}

LogicalResult emitScan(Evaluator &evaluator, tt::ScanOp scan) {
  return Combiner(evaluator, scan, scan.getAxis()).scan();
}

void emitGather(Evaluator &evaluator, tt::GatherOp gather) {
  VectorBuilder &b = evaluator.builder;
  AxisBits from(gather.getSrc(), gather.getAxis()), to(gather, gather.getAxis());
  Place strip = evaluator.stripOf(gather);
  bool inStrip = staysInStrip(gather, evaluator.counterBits);

  llvm::Value *indices = evaluator.evaluate(gather.getIndices());
  indices = b.CreateZExtOrTrunc(indices, indices->getType()->getWithNewBitWidth(32));
  llvm::Value *sources =
      b.CreateShl(b.CreateAnd(indices, llvm::maskTrailingOnes<uint32_t>(from.axis)), from.inner);
  if (from.inner > 0 || from.outer > (inStrip ? evaluator.counterBits : 0)) {
    llvm::Value *own = b.constants(b.getInt32Ty(), strip.laneOffsets());
    if (!inStrip)
      own = b.CreateAdd(
          own, b.widen(b.CreateTrunc(evaluator.firstIndex(strip), b.getInt32Ty()), strip.lanes()));
    llvm::Value *outer = b.CreateShl(b.CreateLShr(own, to.inner + to.axis), from.inner + from.axis);
    llvm::Value *inner = b.CreateAnd(own, llvm::maskTrailingOnes<uint32_t>(to.inner));
    sources = b.CreateOr(b.widen(sources, strip.lanes()), b.CreateOr(outer, inner));
  }
  evaluator.define(gather, inStrip ? b.permute(evaluator.evaluate(gather.getSrc()), sources)
                                   : b.gatherArray(evaluator.elementType(gather),
                                                   evaluator.bufferOf(gather.getSrc()), sources));
}

} // namespace weft::cpu
