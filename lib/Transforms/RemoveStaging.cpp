//===- RemoveStaging.cpp - Read staged tiles from their source ------------===//
//
//   tile[ty][tx] = f(tx, ty);  barrier;  ... tile[ty][k] ...   ->   ... f(k, ty) ...
//
// An array qualifies when one store, which every thread makes to a cell of its own, is followed by
// a barrier and then by all the loads; when each load provably reads a cell that some thread wrote;
// and when `f` reads only memory that the kernel never writes. If every array qualifies and the
// barriers order nothing else, they go too, and the kernel no longer depends on its block shape.
//
// This repeats loads that the author took care to share, so it pays only if a matrix product can
// then be formed. Tile.cpp tries it on a copy.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// Which thread wrote the cell that a load reads.
using Writer = std::array<LinearForm, 3>;

struct Forwarding {
  LoadOp load;
  StoreOp store;
  Writer writer;
};

class StagingRemover {
public:
  StagingRemover(Kernel kernel, Dim3 block)
      : kernel(kernel), block(block), indices(kernel), aliases(kernel, indices) {}

  void run() {
    SmallVector<BarrierOp> barriers = collect<BarrierOp>(kernel);
    SmallVector<StoreOp> stores;
    for (BufferOp buffer : collect<BufferOp>(kernel))
      if (buffer.getSpace() == Space::Shared && !matchArray(buffer, stores))
        return;
    if (stores.empty() || !orderNothingElse(barriers))
      return;

    for (auto &[load, store, writer] : forwardings) {
      ScalarBuilder builder(load);
      IRMapping mapping;
      load.getResult(0).replaceAllUsesWith(
          recompute(builder, store.getValues()[0], writer, mapping));
    }
    for (StoreOp store : stores)
      store.erase();
    for (BarrierOp barrier : barriers)
      barrier.erase();
  }

private:
  enum class Dependence : uint8_t { None, OnThreadId, Other };

  /// `OnThreadId` means that the value can be computed again for another thread.
  Dependence classify(Value value) {
    if (auto known = dependences.find(value); known != dependences.end())
      return known->second;
    Dependence found = Dependence::None;
    if (Operation *op = value.getDefiningOp()) {
      op->walk([&](Operation *inner) {
        auto load = dyn_cast<LoadOp>(inner);
        bool repeats = load ? !load.getIsVolatile() && aliases.isReadOnly(load.getRoot())
                            : isa<scf::IfOp>(inner) || (isPure(inner) && !inner->getNumRegions());
        if (!repeats || isa<WarpLaneOp>(inner) || isa<AddressOfOp>(inner))
          found = Dependence::Other;
        if (isa<ThreadIdOp, GlobalIdOp>(inner))
          found = std::max(found, Dependence::OnThreadId);
        for (Value operand : inner->getOperands())
          if (found != Dependence::Other && isInvariantIn(operand, op))
            found = std::max(found, classify(operand));
      });
    } else if (value.getParentBlock() != &kernel.getBody()) {
      scf::ForOp loop = getLoopOfCounter(value);
      found = loop && isMadeByAll(loop) ? Dependence::None : Dependence::Other;
    }
    return dependences[value] = found;
  }

  /// Whether every thread enters the op's regions, as often as any other.
  bool isMadeByAll(Operation *op) {
    if (op == kernel)
      return true;
    return isa<scf::IfOp, scf::ForOp>(op) && isMadeByAll(op->getParentOp()) &&
           llvm::all_of(op->getOperands().take_front(isa<scf::ForOp>(op) ? 3 : 1),
                        [&](Value value) { return classify(value) == Dependence::None; });
  }

  bool matchArray(BufferOp buffer, SmallVector<StoreOp> &stores) {
    StoreOp store;
    for (Operation *user : buffer->getUsers()) {
      if (!isa<LoadOp, StoreOp>(user) || (store && isa<StoreOp>(user)))
        return false;
      if (isa<StoreOp>(user))
        store = cast<StoreOp>(user);
    }
    if (!store || !buffer.getSize() || !isMadeByAll(store->getParentOp()) ||
        classify(store.getValues()[0]) == Dependence::Other)
      return false;
    Operation *barrier = store;
    while (barrier && !isa<BarrierOp>(barrier))
      barrier = barrier->getNextNode();

    for (Operation *user : buffer->getUsers()) {
      auto load = dyn_cast<LoadOp>(user);
      if (!load)
        continue;
      Operation *beside = store->getBlock()->findAncestorOpInBlock(*load);
      std::optional<Writer> writer = findWriter(store, load);
      if (!barrier || !beside || beside->isBeforeInBlock(barrier) || !writer ||
          load.getIsVolatile() || load.getValues().getTypes() != store.getValues().getTypes())
        return false;
      forwardings.push_back({load, store, *writer});
    }
    stores.push_back(store);
    return true;
  }

  /// Solves the store's offset, a mixed-radix number of thread ids, for the load's.
  std::optional<Writer> findWriter(StoreOp store, LoadOp load) {
    LinearForm cell = indices.getModularForm(store.getOffset());
    std::map<int64_t, unsigned, std::greater<>> dimOfStride;
    for (const LinearForm::Term &term : cell.terms) {
      auto id = term.atom.getDefiningOp<ThreadIdOp>();
      if (!id || term.coefficient <= 0)
        return std::nullopt;
      dimOfStride[term.coefficient] = id.getDim();
    }
    if (dimOfStride.size() !=
        static_cast<size_t>(llvm::count_if(block, [](uint32_t n) { return n > 1; })))
      return std::nullopt;

    Writer writer;
    LinearForm rest = indices.getModularForm(load.getOffset()).plus({{}, -cell.constant});
    int64_t room = INT64_MAX;
    for (auto [stride, dim] : dimOfStride) {
      LinearForm part =
          rest.filter([&](const auto &term) { return term.coefficient % stride == 0; });
      part.constant = rest.constant / stride * stride;
      writer[dim] = part.dividedBy(stride).value_or(part);
      if (stride * block[dim] > room || !indices.isWithin(writer[dim], 0, block[dim] - 1))
        return std::nullopt;
      rest = rest.minus(part);
      room = stride;
    }
    bool isSolved = rest.isConstant() && rest.constant == 0 && room >= Access(store).getSizeBytes();
    return isSolved ? std::optional(writer) : std::nullopt;
  }

  /// Whether all the memory that changes, shared memory aside, is used after the last barrier.
  bool orderNothingElse(ArrayRef<BarrierOp> barriers) {
    if (barriers.empty())
      return false;
    return llvm::all_of(collect<Access>(kernel), [&](Access access) {
      if (isIn(access.getRoot(), Space::Shared) || aliases.isReadOnly(access.getRoot()))
        return true;
      return llvm::all_of(barriers, [&](BarrierOp barrier) {
        Block &body = kernel.getBody();
        return body.findAncestorOpInBlock(*barrier)->isBeforeInBlock(
            body.findAncestorOpInBlock(*access));
      });
    });
  }

  Value recompute(ScalarBuilder &builder, Value value, const Writer &writer, IRMapping &mapping) {
    if (mapping.contains(value) || classify(value) == Dependence::None)
      return mapping.lookupOrDefault(value);
    Operation *op = value.getDefiningOp();
    op->walk([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        if (isInvariantIn(operand, op))
          recompute(builder, operand, writer, mapping);
    });
    Operation *copy = builder.clone(*op, mapping);
    for (Operation *position : collect<Operation *>(copy)) {
      if (!isa<ThreadIdOp, GlobalIdOp>(position))
        continue;
      ScalarBuilder local(position);
      unsigned dim = position->getAttrOfType<IntegerAttr>("dim").getInt();
      Value other = writer[dim].build(local, local.getI32Type());
      if (isa<GlobalIdOp>(position))
        other = local.add(local.mul(BlockIdOp::create(local, dim), block[dim]), other);
      position->getResult(0).replaceAllUsesWith(other);
      if (position == copy)
        mapping.map(value, other);
    }
    return mapping.lookup(value);
  }

  Kernel kernel;
  Dim3 block;
  IndexAnalysis indices;
  AliasAnalysis aliases;
  DenseMap<Value, Dependence> dependences;
  SmallVector<Forwarding, 0> forwardings;
};

} // namespace

void removeStaging(Kernel kernel) {
  if (std::optional<Dim3> block = kernel.getBlock())
    StagingRemover(kernel, *block).run();
}

} // namespace weft::simt
