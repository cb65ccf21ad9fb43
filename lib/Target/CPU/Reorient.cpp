//===- Reorient.cpp - Turn accesses across rows into accesses along them --===//
//
// A thread that walks its own row makes each trip a gather. Sixteen trips together read sixteen
// consecutive elements from each row, so they are loaded ahead and transposed, and stores likewise
// wait in an array until the last of the sixteen.
//
//   Before:  for i:  use(load(rows + i))
//   After:   for chunk:  array = transpose(load(rows[:, None] + chunk + range(16)))
//                        for j:  use(array[j])
//
// The loop must have no barrier, so that no trip reads what an earlier one wrote.
//
//===----------------------------------------------------------------------===//

#include "Reorient.h"

#include "CpuOps.h"
#include "Origin.h"
#include "Place.h"
#include "Stride.h"

#include "weft/Dialect/Triton/TensorBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace weft::cpu {
namespace {

constexpr int64_t chunkTrips = 16;
/// A transposition pays only if both sides are at least this long.
constexpr int64_t shortestSide = 8;

/// A load or a store, other than a volatile one.
struct PlainAccess {
  static std::optional<PlainAccess> of(Operation *op) {
    if (auto store = dyn_cast<tt::StoreOp>(op))
      return PlainAccess{op, store.getPtr(), store.getMask(), {}, store.getValue()};
    if (auto load = dyn_cast<tt::LoadOp>(op); load && !load.getIsVolatile())
      return PlainAccess{op, load.getPtr(), load.getMask(), load.getOther(), load};
    return std::nullopt;
  }

  bool isLoad() const { return isa<tt::LoadOp>(op); }
  int64_t bytes() const { return pointeeBytes(pointers); }
  /// Whether neighbouring lanes are too far apart for one vector access.
  bool isScattered() const {
    ArrayRef<int64_t> shape = tt::getShape(pointers.getType());
    if (shape.empty() || shape.back() < shortestSide || !getElementTypeOrSelf(data).isIntOrFloat())
      return false;
    std::optional<int64_t> stride = estimateStride(pointers, shape.size() - 1);
    return !stride || std::abs(*stride) > 4 * bytes();
  }

  Operation *op;
  Value pointers, mask, other, data;
};

class ArrayBuilder : public tt::TensorBuilder {
public:
  using TensorBuilder::TensorBuilder;

  Value reshape(Value value, ArrayRef<int64_t> shape) {
    Type type = tt::getTileType(shape, getElementTypeOrSelf(value));
    if (isTensor(value))
      return tt::ReshapeOp::create(*this, type, value);
    return tt::SplatOp::create(*this, type, value);
  }

  /// Swaps the axes of a matrix. Null stays null.
  Value turn(Value matrix) { return matrix ? tt::TransOp::create(*this, matrix, {1, 0}) : Value(); }

  Value newArray(Type element, int64_t count) {
    return ArrayOp::create(*this, tt::PointerType::get(element), count);
  }

  Value read(Value array, ArrayRef<int64_t> shape) {
    return tt::LoadOp::create(*this, elementsOf(array, shape));
  }

  void write(Value array, Value tensor) {
    tt::StoreOp::create(*this, elementsOf(array, tt::getShape(tensor.getType())), tensor);
  }

  /// Returns a new array.
  Value transpose(Value array, int64_t rows, int64_t columns) {
    Value turned = newArray(tt::getPointeeType(array.getType()), rows * columns);
    TransposeOp::create(*this, array, turned, rows, columns);
    return turned;
  }

  Value transposeToArray(Value matrix) {
    ArrayRef<int64_t> shape = tt::getShape(matrix.getType());
    Value array = newArray(getElementTypeOrSelf(matrix), countElements(matrix));
    write(array, matrix);
    return transpose(array, shape[0], shape[1]);
  }

  /// As `turn`, but for data, which the lazy form would move one element at a time.
  Value turnData(Value matrix) {
    ArrayRef<int64_t> shape = tt::getShape(matrix.getType());
    return read(transposeToArray(matrix), {shape[1], shape[0]});
  }

private:
  Value elementsOf(Value array, ArrayRef<int64_t> shape) {
    Value offsets = tt::MakeRangeOp::create(*this, ShapedType::getNumElements(shape));
    return tt::AddPtrOp::create(*this, reshape(array, shape), reshape(offsets, shape));
  }
};

//===----------------------------------------------------------------------===//
// Across axes
//===----------------------------------------------------------------------===//

bool isLargeMatrix(Value value) {
  ArrayRef<int64_t> shape = tt::getShape(value.getType());
  return shape.size() == 2 && std::min(shape[0], shape[1]) >= shortestSide;
}

void reorientMatrix(const PlainAccess &access) {
  if (!isLargeMatrix(access.pointers) || !access.isScattered() ||
      estimateStride(access.pointers, 0) != access.bytes())
    return;
  ArrayBuilder b(access.op);
  Value pointers = b.turn(access.pointers), mask = b.turn(access.mask);
  if (access.isLoad())
    Value(access.data)
        .replaceAllUsesWith(
            b.turnData(tt::LoadOp::create(b, pointers, mask, b.turn(access.other))));
  else
    tt::StoreOp::create(b, pointers, b.turnData(access.data), mask);
  access.op->erase();
}

void expandTransposition(tt::TransOp op) {
  if (isLargeMatrix(op) && op.getOrder().front() == 1 && isa<FloatType>(getElementTypeOrSelf(op))) {
    op.replaceAllUsesWith(ArrayBuilder(op).turnData(op.getSrc()));
    op.erase();
  }
}

//===----------------------------------------------------------------------===//
// Across trips
//===----------------------------------------------------------------------===//

class ChunkedLoop {
public:
  explicit ChunkedLoop(scf::ForOp loop) : loop(loop), b(loop) {}

  void run() {
    if (!matchPattern(loop.getStep(), m_One()) || !hasIndependentTrips() ||
        loop.getStaticTripCount().value_or(APInt(64, chunkTrips)).ult(shortestSide))
      return;
    SmallVector<PlainAccess> walkers;
    for (Operation &op : *loop.getBody())
      if (std::optional<PlainAccess> access = PlainAccess::of(&op); access && walksRows(*access))
        walkers.push_back(*access);
    constexpr size_t mostWalkers = 8;
    if (walkers.empty() || walkers.size() > mostWalkers)
      return;
    splitLoop();
    // A store's data may be a load that has been replaced by then, so each is looked up afresh.
    for (const PlainAccess &walker : walkers)
      if (std::optional<PlainAccess> access = PlainAccess::of(walker.op))
        reorient(*access);
  }

private:
  /// Triton's front end emits no barriers, and its users do rely on a lane seeing its own stores.
  /// So a store must also keep clear of the other addresses within its argument.
  bool hasIndependentTrips() {
    SmallVector<PlainAccess> accesses;
    WalkResult outcome = loop.getBody()->walk([&](Operation *op) {
      if (std::optional<PlainAccess> access = PlainAccess::of(op))
        accesses.push_back(*access);
      else if (op->getNumRegions() == 0 && !isMemoryEffectFree(op))
        return WalkResult::interrupt();
      return WalkResult::advance();
    });
    auto mayConflict = [&](const PlainAccess &first, const PlainAccess &second) {
      if (first.op == second.op || (first.isLoad() && second.isLoad()))
        return false;
      if (first.pointers == second.pointers)
        return !first.isLoad() || !walksRows(first) || !walksRows(second);
      Value root = findRoot(first.pointers), otherRoot = findRoot(second.pointers);
      return !root || !otherRoot || root == otherRoot;
    };
    for (size_t second = 0; second < accesses.size(); ++second)
      for (size_t first = 0; first < second; ++first)
        if (mayConflict(accesses[first], accesses[second]))
          return false;
    return !outcome.wasInterrupted();
  }

  bool walksRows(const PlainAccess &access) {
    constexpr int64_t mostLanes = 1024;
    return access.op->getParentOp() == loop && access.isScattered() &&
           countElements(access.pointers) <= mostLanes &&
           findTripStride(access.pointers, cast<BlockArgument>(loop.getInductionVar())) ==
               access.bytes() &&
           isKnownAhead(access.pointers) && isKnownAhead(access.mask) && isKnownAhead(access.other);
  }

  /// Whether `value` follows from the loop's index and from what the loop does not change.
  bool isKnownAhead(Value value) {
    if (!value || loop.isDefinedOutsideOfLoop(value) || value == loop.getInductionVar())
      return true;
    if (auto found = knownAhead.find(value); found != knownAhead.end())
      return found->second;
    Operation *op = value.getDefiningOp();
    bool isKnown =
        op && op->getNumResults() == 1 && isPure(op) &&
        (op->hasTrait<OpTrait::Elementwise>() || op->getNumOperands() == 0 ||
         isa<tt::SplatOp, tt::BroadcastOp, tt::ExpandDimsOp, tt::ReshapeOp>(op)) &&
        llvm::all_of(op->getOperands(), [&](Value operand) { return isKnownAhead(operand); });
    return knownAhead[value] = isKnown;
  }

  /// Puts the loop inside one over chunks. Counting trips without sign avoids any overflow.
  void splitLoop() {
    Type type = loop.getLowerBound().getType();
    Value zero = b.integer(type, 0), one = b.integer(type, 1), full = b.integer(type, chunkTrips);
    Value lower = loop.getLowerBound(), upper = loop.getUpperBound();
    Value runs = arith::CmpIOp::create(
        b, loop.getUnsignedCmp() ? arith::CmpIPredicate::ult : arith::CmpIPredicate::slt, lower,
        upper);
    Value trips = arith::SubIOp::create(b, upper, lower);
    Value lastChunk = arith::DivUIOp::create(b, arith::SubIOp::create(b, trips, one), full);
    Value chunks = arith::SelectOp::create(b, runs, arith::AddIOp::create(b, lastChunk, one), zero);
    auto outer = scf::ForOp::create(b, zero, chunks, one, loop.getInitArgs(),
                                    [](OpBuilder &, Location, Value, ValueRange) {});
    loop->replaceAllUsesWith(outer);

    b.setInsertionPointToStart(outer.getBody());
    Value done = arith::MulIOp::create(b, outer.getInductionVar(), full);
    Value first = arith::AddIOp::create(b, lower, done);
    Value count = arith::MinUIOp::create(b, arith::SubIOp::create(b, trips, done), full);
    Value steps = tt::MakeRangeOp::create(b, chunkTrips);
    Value narrowCount = b.resizeInteger(count, 32, /*isSigned=*/false);
    isTrip = arith::CmpIOp::create(b, arith::CmpIPredicate::slt, steps,
                                   b.reshape(narrowCount, chunkTrips));
    loop->moveBefore(scf::YieldOp::create(b, loop.getResults()));
    loop.getInitArgsMutable().assign(outer.getRegionIterArgs());
    loop.setLowerBound(zero);
    loop.setUpperBound(count);

    b.setInsertionPointToStart(loop.getBody());
    auto index = arith::AddIOp::create(b, first, loop.getInductionVar());
    loop.getInductionVar().replaceAllUsesExcept(index, index);
    b.setInsertionPoint(loop);
    lifted.map(loop.getInductionVar(),
               b.resizeInteger(steps, type.getIntOrFloatBitWidth(), /*isSigned=*/false));
  }

  static SmallVector<int64_t> withLastAxis(Type type, int64_t size) {
    SmallVector<int64_t> shape(tt::getShape(type));
    shape.push_back(size);
    return shape;
  }

  /// Repeats the values of each trip over the axes of `type`.
  Value spread(Value trips, Type type) {
    SmallVector<int64_t> shape = withLastAxis(type, chunkTrips), ones(shape.size(), 1);
    ones.back() = chunkTrips;
    return tt::BroadcastOp::create(b, tt::getTileType(shape, getElementTypeOrSelf(trips)),
                                   b.reshape(trips, ones));
  }

  /// The value in each trip of the chunk, along a new last axis.
  Value lift(Value value) {
    if (Value known = lifted.lookupOrNull(value))
      return known;
    SmallVector<int64_t> shape = withLastAxis(value.getType(), chunkTrips);
    Type type = tt::getTileType(shape, getElementTypeOrSelf(value));
    Operation *op = value.getDefiningOp();
    Value result;
    if (loop.isDefinedOutsideOfLoop(value) || op->getNumOperands() == 0) {
      Value same = loop.isDefinedOutsideOfLoop(value) ? value : b.clone(*op)->getResult(0);
      result = tt::BroadcastOp::create(b, type, b.reshape(same, withLastAxis(value.getType(), 1)));
    } else if (isa<tt::ExpandDimsOp, tt::ReshapeOp>(op)) {
      result = b.reshape(lift(op->getOperand(0)), shape);
    } else if (isa<tt::SplatOp>(op)) {
      result = spread(lift(op->getOperand(0)), value.getType());
    } else {
      auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
        bool isScalar = !isTensor(operand);
        return isScalar ? spread(lift(operand), value.getType()) : lift(operand);
      });
      Operation *wider = b.clone(*op);
      wider->setOperands(operands);
      result = wider->getResult(0);
      result.setType(type);
    }
    lifted.map(value, result);
    return result;
  }

  void reorient(const PlainAccess &access) {
    int64_t lanes = countElements(access.pointers);
    auto asMatrix = [&](Value value) { return b.reshape(value, {lanes, chunkTrips}); };
    b.setLoc(access.op->getLoc());
    b.setInsertionPoint(loop);
    Value pointers = asMatrix(lift(access.pointers));
    Value mask = spread(isTrip, access.pointers.getType());
    if (access.mask)
      mask = arith::AndIOp::create(b, mask, lift(access.mask));
    mask = asMatrix(mask);

    Value array;
    if (access.isLoad()) {
      Value other = access.other ? asMatrix(lift(access.other)) : Value();
      array = b.transposeToArray(tt::LoadOp::create(b, pointers, mask, other));
    } else {
      array = b.newArray(getElementTypeOrSelf(access.data), chunkTrips * lanes);
      b.setInsertionPoint(loop->getBlock()->getTerminator());
      Value rows = b.read(b.transpose(array, chunkTrips, lanes), {lanes, chunkTrips});
      tt::StoreOp::create(b, pointers, rows, mask);
    }

    b.setInsertionPoint(access.op);
    Value trip = b.resizeInteger(loop.getInductionVar(), 64, /*isSigned=*/false);
    Value row = tt::AddPtrOp::create(
        b, array, arith::MulIOp::create(b, trip, b.integer(trip.getType(), lanes)));
    if (access.isLoad())
      Value(access.data).replaceAllUsesWith(b.read(row, tt::getShape(access.data.getType())));
    else
      b.write(row, cast<tt::StoreOp>(access.op).getValue());
    access.op->erase();
  }

  scf::ForOp loop;
  ArrayBuilder b;
  DenseMap<Value, bool> knownAhead;
  IRMapping lifted;
  /// Which of the chunk's trips the loop makes.
  Value isTrip;
};

} // namespace

void reorientAccesses(tt::FuncOp function) {
  SmallVector<scf::ForOp> loops;
  function.walk([&](scf::ForOp loop) { loops.push_back(loop); });
  for (scf::ForOp loop : loops)
    ChunkedLoop(loop).run();
  function.walk([&](Operation *op) {
    if (std::optional<PlainAccess> access = PlainAccess::of(op))
      reorientMatrix(*access);
    else if (auto transposition = dyn_cast<tt::TransOp>(op))
      expandTransposition(transposition);
  });
}

} // namespace weft::cpu
