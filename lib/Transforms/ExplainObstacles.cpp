//===- ExplainObstacles.cpp - Say what is still slow in a tiled kernel ----===//
//
// Each pass reports what it did. This one reports what none of them could remove, and what the
// author can do about it. It changes nothing.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/AxisAnalysis.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Analysis/Spaces.h"
#include "weft/Analysis/Stride.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

class Explainer {
public:
  explicit Explainer(Kernel kernel)
      : kernel(kernel), axes(kernel), aliases(kernel, axes.getIndices()) {}

  void run() {
    if (!kernel.getBlock())
      kernel.explain(kernel.getLoc(),
                     "the block's shape is unknown, so the tile is as large as any "
                     "block and nothing is merged; pass '--block'");
    explainFirst<BarrierOp>("this barrier keeps each block in one tile, so blocks are neither "
                            "merged nor split");
    explainFirst<ShuffleOp>("this shuffle keeps the tile in rows of one warp");
    for (scf::WhileOp loop : collect<scf::WhileOp>(kernel))
      if (!axes.isUniform(loop.getConditionOp().getCondition()))
        kernel.explain(loop.getLoc(), "threads leave this loop at different times, so each tile "
                                      "runs it until its last thread has left");
    SmallVector<Access> accesses = collect<Access>(kernel);
    for (Access access : accesses) {
      if (isIn(access.getRoot(), Space::Local))
        kernel.explain(access.getLoc(), "this local array is in memory, because its index is not a "
                                        "constant or its address is taken");
      else if (isIn(access.getRoot(), Space::Generic))
        kernel.explain(access.getLoc(), "this pointer may lead anywhere, so each thread makes its "
                                        "own access; pass it as an argument");
      else if (isGlobalMemory(access.getRoot()))
        explainPattern(access);
    }
    explainOverlaps(accesses);
  }

private:
  template <typename Op>
  void explainFirst(StringRef message) {
    if (SmallVector<Op> ops = collect<Op>(kernel); !ops.empty())
      kernel.explain(ops.front().getLoc(), message);
  }

  std::string describe(Value root) const {
    auto argument = dyn_cast<BlockArgument>(root);
    std::string name = argument ? kernel.getParameter(argument.getArgNumber()).name : "";
    return name.empty() ? "this array" : "'" + name + "'";
  }

  bool dependsOnData(Value offset) const {
    SetVector<Value> sources;
    sources.insert(offset);
    for (size_t next = 0; next < sources.size(); ++next) {
      Value source = sources[next];
      if (axes.isUniform(source))
        continue;
      if (source.getDefiningOp<Access>())
        return true;
      if (scf::ForOp loop = getLoopOfCounter(source))
        sources.insert(loop.getLowerBound());
      else if (Operation *op = source.getDefiningOp())
        sources.insert_range(op->getOperands());
    }
    return false;
  }

  /// Whether the next trip of a loop moves on to the next element.
  bool walksRow(Access access) {
    LinearForm form = axes.getIndices().getModularForm(access.getOffset());
    return llvm::any_of(form.terms, [&](const LinearForm::Term &term) {
      return getLoopOfCounter(term.atom) && term.coefficient == access.getElementBytes();
    });
  }

  void explainPattern(Access access) {
    Value offset = access.getOffset();
    if (axes.isUniform(offset))
      return;
    auto explain = [&](const Twine &message) { kernel.explain(access.getLoc(), message); };
    std::string name = describe(access.getRoot());
    if (dependsOnData(offset))
      return explain("the index into " + name +
                     " depends on data, so each thread makes its own access");
    constexpr int64_t vectorBytes = 16;
    std::optional<int64_t> alongX = estimateStride(axes, offset, AxisX);
    bool isDense = llvm::any_of(std::array{AxisX, AxisDepth, AxisY, AxisZ}, [&](Axis axis) {
      std::optional<int64_t> stride = estimateStride(axes, offset, axis);
      return stride && *stride != 0 && std::abs(*stride) <= vectorBytes;
    });
    if (isDense) {
      if (isa<BlockArgument>(access.getRoot()) && !kernel.isForCpu() &&
          isa<LoadOp, StoreOp>(*access) &&
          axes.getIndices().getDivisor(access.getRoot()) < vectorBytes &&
          unaligned.insert(access.getRoot()).second)
        explain("the alignment of " + name +
                " is unknown, so its accesses are not widened; pass '--align 16'");
    } else if (alongX != 0 && (alongX || isRowsApart(offset))) {
      explain("neighbouring threads are " +
              (alongX ? std::to_string(*alongX) + " bytes" : "a row") + " apart in " + name +
              (walksRow(access)
                   ? ", and each walks along its own row; a warp for each row would "
                     "read whole lines"
                   : ", so their accesses do not coalesce; let 'threadIdx.x' run along "
                     "the last index"));
    }
  }

  /// Whether the offset has a term that is a lane's position times a number known only at launch.
  bool isRowsApart(Value offset) {
    return llvm::any_of(axes.getIndices().getModularForm(offset).terms, [&](const auto &term) {
      auto product = term.atom.template getDefiningOp<arith::MulIOp>();
      return product && llvm::any_of(product->getOperands(), [&](Value factor) {
               return estimateStride(axes, factor, AxisX).value_or(0) != 0;
             });
    });
  }

  /// Names, for each argument that is stored to, another whose load has to wait for that.
  void explainOverlaps(ArrayRef<Access> accesses) {
    DenseSet<Value> explained;
    for (size_t position = 0; position < accesses.size(); ++position) {
      Access store = accesses[position];
      if (!isa<StoreOp>(*store) || !isa<BlockArgument>(store.getRoot()))
        continue;
      Operation *loop = getOutermostLoop(store);
      for (size_t other = 0; other < accesses.size(); ++other) {
        Access load = accesses[other];
        if (isa<LoadOp>(*load) && isa<BlockArgument>(load.getRoot()) &&
            load.getRoot() != store.getRoot() &&
            (other > position || (loop && loop->isAncestor(load))) &&
            aliases.mayShareMemory(load.getRoot(), store.getRoot()) &&
            explained.insert(store.getRoot()).second)
          kernel.explain(store.getLoc(),
                         "this store to " + describe(store.getRoot()) + " may change " +
                             describe(load.getRoot()) +
                             ", whose loads must wait for it; mark the pointers '__restrict__'");
      }
    }
  }

  Kernel kernel;
  AxisAnalysis axes;
  AliasAnalysis aliases;
  DenseSet<Value> unaligned;
};

} // namespace

void explainObstacles(Kernel kernel) { Explainer(kernel).run(); }

} // namespace weft::simt
