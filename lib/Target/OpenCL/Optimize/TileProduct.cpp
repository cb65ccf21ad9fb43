//===- TileProduct.cpp - Run a matrix product from local memory -----------===//
//
// A work-group takes a tile of the result, and each work-item keeps a block of it in registers:
//
//   for (each chunk of k) {
//     put this chunk of A and B into one half of local memory; barrier; start to load the next
//     for (k in the chunk) sum[i][j] = fma(A[k][i], B[k][j], sum[i][j])
//   }
//
// The loop leaves the branches around it, since all work-items must help to load. A factor that no
// thread needs is not read. Terms past the end are -0 times 0, which changes no sum. The code
// before and after the loop is copied for each thread.
//
//===----------------------------------------------------------------------===//

#include "Jam.h"
#include "Product.h"
#include "TensorCores.h"

#include "../Guards.h"

namespace weft::opencl {
namespace {

/// One factor's way through local memory, where it is `[2][depth][extent + padding]`, or
/// `[2][extent][depth]` for tensor cores.
struct Operand {
  Value factor;
  unsigned dim = 0;
  Value buffer;
  /// Whether its source is contiguous along the sum, and not along `dim`.
  bool followsDepth = false;
};

constexpr uint32_t padding = 4;

class ProductBuilder {
public:
  ProductBuilder(Kernel kernel, Position ids, const Product &product, const Tiling &tiling,
                 const Plan &plan, IndexAnalysis &indices, const AliasAnalysis &aliases)
      : kernel(kernel), ids(ids), product(product), loop(product.loop), tiling(tiling), plan(plan),
        indices(indices), slicer(getProductSlicer(kernel, ids, loop, &aliases)),
        builder(&kernel.getBody().front()) {
    builder.setLoc(loop.getLoc());
  }

  /// Builds the tiled loop at the start of the kernel. `initial` and the results hold the first sum
  /// of each thread, then the second.
  scf::IfOp build(ValueRange initial) {
    for (const std::array<Value, 2> &factors : product.factors)
      for (unsigned dim = 0; dim < 2; ++dim)
        addOperand(factors[dim], dim);
    Value isNeeded;
    for (unsigned dim = 0; dim < 2; ++dim) {
      Value any = builder.boolean(false);
      for (uint32_t copy = 0; copy < plan.merge[dim]; ++copy) {
        IRMapping mapping = moveTo(dim, tiling.getOffset(builder, dim, copy));
        any = builder.bitOr(any, isActive(dim, mapping));
      }
      isNeeded = builder.logicalAnd(isNeeded, any);
    }
    isNeeded = ReduceOp::create(builder, Combiner::Or, Scope::Block, isNeeded);
    return builder.guard(isNeeded, initial, [&] { return buildLoop(initial); });
  }

private:
  uint32_t getPitch(const Operand &operand) const { return plan.getExtent(operand.dim) + padding; }
  static int64_t getBytes(const Operand &operand) {
    return operand.factor.getType().getIntOrFloatBitWidth() / 8;
  }

  void addOperand(Value factor, unsigned dim) {
    if (plan.usesTensorCores)
      factor = factor.getDefiningOp<arith::ExtFOp>().getIn();
    Operand operand = {factor, dim, {}};
    for (Access load : collect<LoadOp>(loop)) {
      LinearForm offset = indices.getModularForm(load.getOffset());
      if (feeds(load, factor))
        operand.followsDepth |=
            offset.getCoefficient(loop.getInductionVar()) == load.getElementBytes();
    }
    uint64_t start = kernel.get(Property::SharedBytes);
    int64_t bytes = getBytes(operand) * 2 * plan.depth * getPitch(operand);
    operand.buffer =
        BufferOp::create(builder, Space::Shared, start, builder.getI64IntegerAttr(bytes));
    operand.buffer.setLoc(
        NameLoc::get(builder.getStringAttr(dim ? "rows" : "columns"), loop.getLoc()));
    kernel.set(Property::SharedBytes, start + bytes);
    operands.push_back(operand);
  }

  /// Follows a chain of single uses, which is how a load reaches its factor.
  bool feeds(Operation *op, Value factor) {
    while (op != factor.getDefiningOp() && op != loop) {
      if (op->getNumResults() != 0 && op->use_empty())
        return false;
      op = op->getNumResults() == 0 ? op->getParentOp() : *op->user_begin();
    }
    return op != loop;
  }

  /// Stands for the thread that is `offset` along `dim` from the tile's first.
  IRMapping moveTo(unsigned dim, Value offset) {
    IRMapping mapping;
    for (unsigned each = 0; each < 3; ++each) {
      Value origin = tiling.getOrigin(builder, each);
      mapping.map(ids[each], each == dim ? builder.addNoWrap(origin, offset) : origin);
    }
    return mapping;
  }

  Value isActive(unsigned dim, IRMapping &mapping) {
    Value active = builder.boolean(true);
    for (const Product::Condition &condition : product.conditions)
      if (condition.dim == dim) {
        Value holds = slicer.recompute(builder, condition.value, mapping);
        active = builder.bitAnd(active, condition.isNegated ? builder.logicalNot(holds) : holds);
      }
    return active;
  }

  /// Visits the runs of a chunk that this work-item loads. A run lies along the sum.
  void forEachRun(const Operand &operand,
                  function_ref<void(Value offset, Value trip, uint32_t length)> visit) {
    uint32_t extent = plan.getExtent(operand.dim), lanes = plan.getGroupSize();
    uint32_t cells = extent * plan.depth / lanes;
    uint32_t longest = plan.usesTensorCores ? 8 : (operand.followsDepth ? 4 : 1);
    uint32_t length = std::min({cells, longest, wholeTrips});
    uint32_t inRow = operand.followsDepth ? plan.depth / length : extent;
    Value rank = tiling.getRank(builder);
    for (uint32_t run = 0; run < cells / length; ++run) {
      Value fast = builder.urem(rank, inRow);
      Value slow = builder.add(builder.udiv(rank, inRow), run * lanes / inRow);
      if (operand.followsDepth)
        visit(slow, builder.mul(fast, length), length);
      else
        visit(fast, builder.mul(slow, length), length);
    }
  }

  SmallVector<Value> fetch(Value start, Value end) {
    SmallVector<Value> values;
    for (const Operand &operand : operands)
      forEachRun(operand, [&](Value offset, Value trip, uint32_t length) {
        IRMapping thread = moveTo(operand.dim, offset);
        Value first = builder.addNoWrap(start, builder.signedCast(trip, start.getType()));
        Value isNeeded = builder.bitAnd(isActive(operand.dim, thread),
                                        builder.compare(Predicate::slt, first, end));
        Value nothing = arith::ConstantOp::create(
            builder, builder.getFloatAttr(operand.factor.getType(), operand.dim ? -0.0 : 0.0));
        auto loadRun = [&] {
          SmallVector<Value> run;
          for (uint32_t next = 0; next < length; ++next) {
            IRMapping mapping = thread;
            mapping.map(loop.getInductionVar(),
                        builder.addNoWrap(first, builder.constant(first.getType(), next)));
            run.push_back(slicer.recompute(builder, operand.factor, mapping));
          }
          return run;
        };
        llvm::append_range(
            values,
            builder.guard(isNeeded, SmallVector<Value>(length, nothing), loadRun).getResults());
      });
    return values;
  }

  Value getCell(const Operand &operand, Value half, Value trip, Value offset) {
    auto scale = [&](Value value, uint32_t by) {
      return builder.mulNoWrap(value, builder.i32(by));
    };
    Value index =
        plan.usesTensorCores
            ? builder.addNoWrap(builder.addNoWrap(scale(half, plan.getExtent(operand.dim)),
                                                  scale(offset, plan.depth)),
                                trip)
            : builder.addNoWrap(scale(builder.addNoWrap(half, trip), getPitch(operand)), offset);
    return builder.mulNoWrap(builder.signedCast(index, builder.getI64Type()),
                             builder.i64(getBytes(operand)));
  }

  void deposit(ValueRange fetched, Value half) {
    auto value = fetched.begin();
    for (const Operand &operand : operands)
      forEachRun(operand, [&](Value offset, Value trip, uint32_t length) {
        for (uint32_t next = 0; next < length; ++next)
          StoreOp::create(builder, operand.buffer,
                          getCell(operand, half, builder.add(trip, next), offset), *value++,
                          Value(), getBytes(operand));
      });
    BarrierOp::create(builder);
  }

  SmallVector<Value> read(const Operand &operand, Value half, uint32_t trip) {
    SmallVector<Value> values;
    for (uint32_t copy = 0; copy < plan.merge[operand.dim]; ++copy) {
      Value cell =
          getCell(operand, half, builder.i32(trip), tiling.getOffset(builder, operand.dim, copy));
      values.push_back(LoadOp::create(builder, operand.factor.getType(), operand.buffer, cell,
                                      Value(), getBytes(operand), TypedAttr())
                           .getResult(0));
    }
    return values;
  }

  SmallVector<Value> multiply(SmallVector<Value> sums, Value half) {
    auto readWords = [&](unsigned dim, Value offset, Value trip) -> ValueRange {
      return LoadOp::create(builder, SmallVector<Type>(4, builder.getI32Type()),
                            operands[dim].buffer, getCell(operands[dim], half, trip, offset),
                            Value(), 16, TypedAttr())
          .getResults();
    };
    if (plan.usesTensorCores)
      return multiplyOnTensorCores(builder, tiling.getRank(builder), operands[0].factor.getType(),
                                   std::move(sums), readWords);
    for (uint32_t trip = 0; trip < plan.depth; ++trip) {
      Value *sum = sums.begin();
      for (size_t pair = 0; pair < operands.size(); pair += 2) {
        SmallVector<Value> columns = read(operands[pair], half, trip);
        for (Value row : read(operands[pair + 1], half, trip))
          for (Value column : columns) {
            *sum = math::FmaOp::create(builder, row, column, *sum);
            ++sum;
          }
      }
    }
    return sums;
  }

  SmallVector<Value> buildLoop(ValueRange initial) {
    wholeTrips = std::min(indices.getDivisor(loop.getLowerBound()),
                          indices.getDivisor(loop.getUpperBound()));
    IRMapping mapping = moveTo(0, builder.i32(0));
    Value first = slicer.recompute(builder, loop.getLowerBound(), mapping);
    Value end = slicer.recompute(builder, loop.getUpperBound(), mapping);
    Value step = builder.constant(first.getType(), plan.depth);
    SmallVector<Value> state(initial);
    llvm::append_range(state, fetch(first, end));
    scf::ForOp chunks = builder.loop(first, end, step, state, [&](Value start, ValueRange carried) {
      Value done = builder.signedCast(builder.sub(start, first), builder.getI32Type());
      Value half = builder.bitAnd(done, plan.depth);
      deposit(carried.drop_front(initial.size()), half);
      SmallVector<Value> fetched = fetch(builder.addNoWrap(start, step), end);
      SmallVector<Value> next = multiply(carried.take_front(initial.size()), half);
      llvm::append_range(next, fetched);
      return next;
    });
    return chunks.getResults().take_front(initial.size());
  }

  Kernel kernel;
  Position ids;
  const Product &product;
  scf::ForOp loop;
  const Tiling &tiling;
  const Plan &plan;
  IndexAnalysis &indices;
  Slicer slicer;
  ScalarBuilder builder;
  SmallVector<Operand> operands;
  /// The loop's trips come in whole runs of this many.
  uint32_t wholeTrips = 1;
};

/// Moves the loop, and under their own guards the ops before it, out of the branches around it.
void liftOut(scf::ForOp loop) {
  while (auto branch = dyn_cast<scf::IfOp>(loop->getParentOp())) {
    Value condition = branch.getCondition();
    if (loop->getBlock() != branch.thenBlock())
      condition = ScalarBuilder(branch).logicalNot(condition);
    SmallVector<Operation *> head(
        llvm::make_pointer_range(llvm::make_range(loop->getBlock()->begin(), loop->getIterator())));
    for (Operation *op : head)
      op->moveBefore(branch);
    loop->moveBefore(branch);
    guardEffects(condition, head);
  }
}

} // namespace

void tileProduct(Kernel kernel, const Plan &plan) {
  Position ids = gatherGlobalIds(kernel);
  Tiling tiling(kernel, plan);
  SmallVector<Operation *> body = getOps(kernel.getBody());
  llvm::erase_if(body, llvm::IsaPred<GlobalIdOp>);
  ScalarBuilder builder(body.front());
  Value inGrid;
  for (unsigned dim = 0; dim < 2; ++dim)
    inGrid = builder.logicalAnd(inGrid, tiling.isInGrid(builder, dim, ids[dim]));
  if (inGrid)
    guardOps(inGrid, body);

  IndexAnalysis indices(kernel);
  AliasAnalysis aliases(kernel, indices);
  Product product = *findProduct(kernel, ids, aliases);
  scf::ForOp loop = product.loop;
  kernel.explain(loop.getLoc(), "this loop runs as a matrix product, from local memory");
  Operation *firstOriginal = &kernel.getBody().front();
  builder.setInsertionPoint(firstOriginal);
  SmallVector<Position> threads = tiling.getThreads(builder);
  // The sums' first values exist only once the code before the loop is copied.
  SmallVector<Value> pending;
  for (Type type : loop.getResultTypes())
    for (size_t thread = 0; thread < threads.size(); ++thread)
      pending.push_back(ub::PoisonOp::create(builder, type));
  scf::IfOp tiled =
      ProductBuilder(kernel, ids, product, tiling, plan, indices, aliases).build(pending);

  liftOut(loop);
  SmallVector<Operation *> original(llvm::make_pointer_range(
      llvm::make_range(firstOriginal->getIterator(), std::prev(kernel.getBody().end()))));
  Jam jam(kernel, plan, ids, threads);
  builder.setInsertionPoint(kernel.getBody().getTerminator());
  size_t position = llvm::find(original, loop) - original.begin();
  jam.copy(builder, ArrayRef(original).take_front(position));
  tiled->moveBefore(kernel.getBody().getTerminator());
  for (auto [index, placeholder] : llvm::enumerate(pending)) {
    IRMapping &mapping = jam.getMapping(index % threads.size());
    size_t sum = index / threads.size();
    placeholder.replaceAllUsesWith(mapping.lookupOrDefault(loop.getInitArgs()[sum]));
    mapping.map(loop.getResult(sum), tiled.getResult(index));
  }
  jam.copy(builder, ArrayRef(original).drop_front(position + 1));
  for (Operation *op : llvm::reverse(original))
    op->erase();
}

} // namespace weft::opencl
