//===- StageRows.cpp - Coalesce the rows that threads walk ----------------===//
//
//   for (i...) s += a[row(x) + i]   ->   for (each chunk of trips) {
//                                          the group reads its rows' chunks into local memory
//                                          for (i in the chunk) s += staged[x][i]
//                                        }
//
// A thread that walks a row of its own touches one word of a cache line at a time, and its
// neighbours touch other lines. Here neighbours move one row together, for stores too, and the next
// chunk is on its way while this one is used. The original loop runs the trips that are left.
//
// Takes an interior kernel, in which all work-items of a group reach the loop.
//
//===----------------------------------------------------------------------===//

#include "Slices.h"
#include "Tiling.h"

#include "../Variance.h"

#include "weft/Analysis/LoopNest.h"
#include "weft/Analysis/Spaces.h"

namespace weft::opencl {
namespace {

constexpr uint32_t minTrips = 32;

/// The accesses of a loop to one element of a row, in order.
struct Stream {
  SmallVector<Access> accesses;
  /// The elements that a work-item moves at once.
  uint32_t run = 1;

  Access front() const { return accesses.front(); }
  bool isRead() const { return isa<LoadOp>(*front()); }
  bool isWritten() const { return llvm::any_of(accesses, llvm::IsaPred<StoreOp>); }
};

class RowFinder {
public:
  explicit RowFinder(Kernel kernel)
      : kernel(kernel), ids(gatherGlobalIds(kernel)), indices(kernel), aliases(kernel, indices),
        variance(kernel) {}

  SmallVector<Stream> findStreams(scf::ForOp loop) {
    LinearForm length = getLength(loop);
    if (getConstant(loop.getStep()) != 1 || !isReachedByAll(loop) ||
        llvm::any_of(length.terms, [&](const auto &term) { return varies(term.atom); }) ||
        (length.isConstant() && length.constant < minTrips) ||
        !getSlicer(loop).canRecompute(loop.getLowerBound()))
      return {};
    llvm::MapVector<std::pair<Value, Value>, Stream> streams;
    for (Access access : loop.getOps<Access>())
      streams[{access.getRoot(), access.getOffset()}].accesses.push_back(access);
    SmallVector<Stream> found;
    for (Stream &stream : llvm::make_second_range(streams))
      if (walksRow(stream, loop) && isAlone(stream, loop))
        found.push_back(stream);
    return found;
  }

  LinearForm getLength(scf::ForOp loop) {
    return indices.getExactForm(loop.getUpperBound())
        .minus(indices.getExactForm(loop.getLowerBound()));
  }

  Slicer getSlicer(scf::ForOp loop) {
    return {[this, loop](Value value) mutable {
              return value == ids[0] || value == loop.getInductionVar() ||
                     (!varies(value) && isInvariantIn(value, loop));
            },
            &aliases};
  }

  Value getId() const { return ids[0]; }

private:
  bool varies(Value value) const { return variance.varies(value, Variance::along(0)); }

  bool isReachedByAll(Operation *op) const {
    while (!isa<func::FuncOp>(op = op->getParentOp())) {
      auto loop = dyn_cast<scf::ForOp>(op);
      if (loop ? varies(loop.getInductionVar()) || varies(loop.getUpperBound())
               : !isa<scf::IfOp>(op) || varies(op->getOperand(0)))
        return false;
    }
    return true;
  }

  bool walksRow(Stream &stream, scf::ForOp loop) {
    Access access = stream.front();
    int64_t bytes = access.getElementBytes();
    auto isPlain = [&](Access other) {
      return !isSynchronizing(other) && other.getElementType() == access.getElementType();
    };
    LinearForm offset = indices.getModularForm(access.getOffset());
    LinearForm start = offset.minus({{{loop.getInductionVar(), bytes}}})
                           .plus(indices.getExactForm(loop.getLowerBound()), bytes);
    auto spreads = [&](const LinearForm::Term &term) {
      // A row that comes from a division is shared by neighbours.
      auto followsId = [&](Value factor) {
        return indices.getModularForm(factor).getCoefficient(ids[0]) != 0;
      };
      auto product = term.atom.getDefiningOp<arith::MulIOp>();
      return product ? llvm::any_of(product->getOperands(), followsId)
                     : term.atom == ids[0] && std::abs(term.coefficient) >= 64;
    };
    auto isFixed = [&](const LinearForm::Term &term) { return isInvariantIn(term.atom, loop); };
    if (bytes == 4 &&
        std::min(indices.getDivisor(start), indices.getDivisor(access.getRoot())) >= 16)
      stream.run = 4;
    return isGlobalMemory(access.getRoot()) && llvm::all_of(stream.accesses, isPlain) &&
           llvm::all_of(start.terms, isFixed) && llvm::any_of(start.terms, spreads) &&
           getSlicer(loop).canRecompute(access.getOffset());
  }

  /// Whether the loop can tell no difference if a chunk of the row lives elsewhere for a while.
  bool isAlone(const Stream &stream, scf::ForOp loop) {
    return llvm::all_of(collect<Access>(loop), [&](Access other) {
      return llvm::is_contained(stream.accesses, other) ||
             (isa<LoadOp>(*other) && !stream.isWritten()) ||
             !aliases.mayShareMemory(other.getRoot(), stream.front().getRoot());
    });
  }

  Kernel kernel;
  Position ids;
  IndexAnalysis indices;
  AliasAnalysis aliases;
  Variance variance;
};

class RowStager {
public:
  RowStager(RowFinder &finder, scf::ForOp loop, ArrayRef<Stream> streams, const Tiling &tiling,
            const Plan &plan)
      : finder(finder), loop(loop), streams(streams), plan(plan), slicer(finder.getSlicer(loop)),
        builder(loop), type(loop.getInductionVar().getType()), chunk(plan.depth),
        origin(tiling.getOrigin(builder, 0)), lane(Tiling::getLane(builder, 0)) {
    for (auto [index, stream] : llvm::enumerate(streams)) {
      if (stream.front().getElementBytes() == 8)
        chunk = plan.depth / 2;
      buffers.push_back(BufferOp::create(builder, Space::Shared, index * getRowBufferBytes(plan),
                                         builder.getI64IntegerAttr(getRowBufferBytes(plan))));
      buffers.back().setLoc(NameLoc::get(builder.getStringAttr("staged"), loop.getLoc()));
    }
  }

  void run() {
    Value zero = builder.zero(type), step = builder.constant(type, chunk);
    // In 64 bits, since a loop that does not run may have any length.
    Value length = builder.binary<arith::MaxSIOp>(
        finder.getLength(loop).build(builder, builder.getI64Type()), 0);
    if (type.isInteger(32))
      length = builder.binary<arith::MinSIOp>(length, INT32_MAX);
    Value end = builder.mulNoWrap(builder.udiv(builder.signedCast(length, type), step), step);
    // Others are about to read what this work-item may have written.
    BarrierOp::create(builder);
    SmallVector<Value> initial = fetch(zero, end);
    size_t fetched = initial.size();
    llvm::append_range(initial, loop.getInitArgs());
    scf::ForOp chunks =
        builder.loop(zero, end, step, initial, [&](Value start, ValueRange carried) {
          deposit(carried.take_front(fetched));
          SmallVector<Value> next = fetch(builder.addNoWrap(start, step), end);
          llvm::append_range(next, runChunk(start, carried.drop_front(fetched)));
          writeBack(start);
          return next;
        });
    loop.setLowerBound(builder.addNoWrap(loop.getLowerBound(), end));
    loop.getInitArgsMutable().assign(chunks.getResults().drop_front(fetched));
  }

private:
  /// Rows are padded, so that the same column of neighbouring rows is in different banks.
  Value getCell(const Stream &stream, Value row, Value column) {
    Value index = builder.add(builder.mul(row, chunk + 1), column);
    return builder.mul(builder.signedCast(index, builder.getI64Type()),
                       stream.front().getElementBytes());
  }

  /// Visits the cells of a chunk that this work-item moves.
  void forEachCell(const Stream &stream, function_ref<void(Value row, Value column)> visit) {
    uint32_t lanesInRow = chunk / stream.run, rowsAtOnce = plan.group[0] / lanesInRow;
    Value firstRow = builder.udiv(lane, lanesInRow);
    Value firstColumn = builder.mul(builder.urem(lane, lanesInRow), stream.run);
    for (uint32_t row = 0; row < plan.group[0]; row += rowsAtOnce)
      for (uint32_t column = 0; column < stream.run; ++column)
        visit(builder.add(firstRow, row), builder.add(firstColumn, column));
  }

  Value getAddress(const Stream &stream, Value start, Value row, Value column) {
    IRMapping mapping;
    mapping.map(finder.getId(), builder.addNoWrap(origin, row));
    Value first =
        builder.addNoWrap(slicer.recompute(builder, loop.getLowerBound(), mapping), start);
    mapping.map(loop.getInductionVar(), builder.addNoWrap(first, builder.signedCast(column, type)));
    return slicer.recompute(builder, stream.front().getOffset(), mapping);
  }

  Value load(const Stream &stream, Value root, Value offset) {
    return LoadOp::create(builder, stream.front().getElementType(), root, offset, Value(),
                          stream.front().getElementBytes(), TypedAttr())
        .getResult(0);
  }

  void store(const Stream &stream, Value root, Value offset, Value value) {
    StoreOp::create(builder, root, offset, value, Value(), stream.front().getElementBytes());
  }

  SmallVector<Value> fetch(Value start, Value end) {
    SmallVector<Value> zeros;
    for (const Stream &stream : llvm::make_filter_range(streams, std::mem_fn(&Stream::isRead)))
      zeros.append(chunk, builder.zero(stream.front().getElementType()));
    auto loadAll = [&] {
      SmallVector<Value> values;
      for (const Stream &stream : llvm::make_filter_range(streams, std::mem_fn(&Stream::isRead)))
        forEachCell(stream, [&](Value row, Value column) {
          values.push_back(
              load(stream, stream.front().getRoot(), getAddress(stream, start, row, column)));
        });
      return values;
    };
    return builder.guard(builder.compare(Predicate::slt, start, end), zeros, loadAll).getResults();
  }

  void deposit(ValueRange fetched) {
    auto next = fetched.begin();
    for (auto [stream, buffer] : llvm::zip(streams, buffers))
      if (stream.isRead())
        forEachCell(stream, [&](Value row, Value column) {
          store(stream, buffer, getCell(stream, row, column), *next++);
        });
    BarrierOp::create(builder);
  }

  SmallVector<Value> runChunk(Value start, ValueRange initial) {
    Value first = builder.addNoWrap(loop.getLowerBound(), start);
    auto runTrip = [&](Value column, ValueRange carried) {
      IRMapping mapping;
      mapping.map(loop.getInductionVar(),
                  builder.addNoWrap(first, builder.signedCast(column, type)));
      mapping.map(loop.getRegionIterArgs(), carried);
      for (Operation &op : loop.getBody()->without_terminator())
        builder.clone(op, mapping);
      for (auto [stream, buffer] : llvm::zip(streams, buffers))
        for (Access access : stream.accesses) {
          Operation *copy = mapping.lookup(access.getOperation());
          OpBuilder::InsertionGuard restore(builder);
          builder.setInsertionPoint(copy);
          copy->setOperand(0, buffer);
          copy->setOperand(1, getCell(stream, lane, column));
          copy->setAttr("align", builder.getI32IntegerAttr(access.getElementBytes()));
        }
      return llvm::map_to_vector(loop.getYieldedValues(),
                                 [&](Value value) { return mapping.lookupOrDefault(value); });
    };
    scf::ForOp trips =
        builder.loop(builder.i32(0), builder.i32(chunk), builder.i32(1), initial, runTrip);
    BarrierOp::create(builder);
    return trips.getResults();
  }

  void writeBack(Value start) {
    for (auto [stream, buffer] : llvm::zip(streams, buffers))
      if (stream.isWritten())
        forEachCell(stream, [&](Value row, Value column) {
          Value value = load(stream, buffer, getCell(stream, row, column));
          store(stream, stream.front().getRoot(), getAddress(stream, start, row, column), value);
        });
    if (llvm::any_of(streams, std::mem_fn(&Stream::isWritten)))
      BarrierOp::create(builder);
  }

  RowFinder &finder;
  scf::ForOp loop;
  ArrayRef<Stream> streams;
  const Plan &plan;
  Slicer slicer;
  ScalarBuilder builder;
  Type type;
  uint32_t chunk;
  Value origin, lane;
  SmallVector<Value> buffers;
};

/// Only innermost loops, so that no chunk holds another.
SmallVector<std::pair<scf::ForOp, SmallVector<Stream>>> findLoops(Kernel kernel,
                                                                  RowFinder &finder) {
  SmallVector<std::pair<scf::ForOp, SmallVector<Stream>>> loops;
  for (scf::ForOp loop : llvm::filter_to_vector(collect<scf::ForOp>(kernel), isInnermostLoop))
    if (SmallVector<Stream> streams = finder.findStreams(loop); !streams.empty())
      loops.emplace_back(loop, std::move(streams));
  return loops;
}

} // namespace

unsigned countRowStreams(Kernel interior) {
  RowFinder finder(interior);
  size_t most = 0;
  for (auto &[loop, streams] : findLoops(interior, finder))
    most = std::max(most, streams.size());
  return most;
}

void stageRows(Kernel interior, const Tiling &tiling, const Plan &plan) {
  RowFinder finder(interior);
  for (auto &[loop, streams] : findLoops(interior, finder)) {
    interior.explain(loop.getLoc(), "the rows that this loop walks pass through local memory");
    RowStager(finder, loop, streams, tiling, plan).run();
    interior.set(Property::SharedBytes,
                 std::max<uint64_t>(interior.get(Property::SharedBytes),
                                    streams.size() * getRowBufferBytes(plan)));
  }
}

} // namespace weft::opencl
