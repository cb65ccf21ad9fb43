//===- AliasAnalysis.cpp - Which accesses may touch the same bytes --------===//
//
// Roots are told apart by their memory, by `__restrict__` and by the alias classes that each launch
// checks. Accesses through one root are told apart by the difference of their offsets.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/LoopNest.h"

#include "weft/Analysis/Spaces.h"
#include "weft/Analysis/Waiting.h"

using namespace mlir;

namespace weft::simt {

AliasAnalysis::AliasAnalysis(Kernel kernel, IndexAnalysis &indices)
    : kernel(kernel), indices(indices) {
  kernel.getFunction().walk([&](Operation *op) {
    if (isa<StoreOp, AtomicOp, CompareSwapOp>(op))
      writtenRoots.insert(cast<Access>(op).getRoot());
    if (auto address = dyn_cast<AddressOfOp>(op))
      if (auto buffer = address.getRoot().getDefiningOp<BufferOp>())
        escaped.insert(buffer.getSpace());
    if (auto lane = dyn_cast<LaneOp>(op); lane && lane.getDim() == AxisDepth)
      alongDepth.insert(lane);
    if (auto fold = dyn_cast<FoldOp>(op); fold && fold.getPrefix())
      alongDepth.insert(fold);
  });
  if (mayWaitForOthers(kernel))
    for (LoadOp load : collect<LoadOp>(kernel)) {
      auto argument = dyn_cast<BlockArgument>(load.getRoot());
      if (argument ? !kernel.getParameter(argument.getArgNumber()).isRestrict
                   : isGlobalMemory(load.getRoot()))
        writtenRoots.insert(load.getRoot());
    }
  for (size_t next = 0; next < alongDepth.size(); ++next)
    for (Operation *user : alongDepth[next].getUsers())
      if (!isa<DotOp, FoldOp>(user))
        alongDepth.insert_range(
            (user->hasTrait<OpTrait::IsTerminator>() ? user->getParentOp() : user)->getResults());
}

bool AliasAnalysis::mayShareMemory(Value rootA, Value rootB) const {
  if (rootA == rootB)
    return true;
  auto a = rootA.getDefiningOp<BufferOp>();
  auto b = rootB.getDefiningOp<BufferOp>();
  auto parameter = [&](Value root) {
    return kernel.getParameter(cast<BlockArgument>(root).getArgNumber());
  };
  if (!a && !b) {
    Kernel::Parameter first = parameter(rootA);
    Kernel::Parameter second = parameter(rootB);
    if (first.isRestrict || second.isRestrict)
      return false;
    return !first.aliasClass || !second.aliasClass || first.aliasClass == second.aliasClass;
  }
  if (!a || (isIn(rootB, Space::Generic) && !isIn(rootA, Space::Generic)))
    return mayShareMemory(rootB, rootA);

  if (a.getSpace() == Space::Generic)
    return !b || b.getSpace() == Space::Generic || b.getSpace() == Space::Data ||
           hasEscaped(b.getSpace());
  if (!b)
    return a.getSpace() == Space::Data && !parameter(rootB).aliasClass &&
           !parameter(rootB).isRestrict;
  auto endsBefore = [](BufferOp first, BufferOp second) {
    std::optional<uint64_t> size = first.getSize();
    return size && first.getStart() + *size <= second.getStart();
  };
  return a.getSpace() == b.getSpace() && !endsBefore(a, b) && !endsBefore(b, a);
}

bool AliasAnalysis::isReadOnly(Value root) const {
  return llvm::none_of(writtenRoots, [&](Value written) { return mayShareMemory(root, written); });
}

/// Whether other threads' accesses may become ordered with this thread's at `op`.
static bool isSynchronization(Operation *op) {
  auto access = dyn_cast<Access>(op);
  return access ? isSynchronizing(access)
                : isa<BarrierOp, FenceOp, ShuffleOp, ReduceOp, ClockOp>(op);
}

bool AliasAnalysis::mayChangeIn(Value root, Operation *op) const {
  if (isReadOnly(root))
    return false;
  WalkResult search = op->walk([&](Operation *nested) {
    auto store = dyn_cast<StoreOp>(nested);
    bool changes = isSynchronization(nested) || (store && mayShareMemory(root, store.getRoot()));
    return changes ? WalkResult::interrupt() : WalkResult::advance();
  });
  return search.wasInterrupted();
}

bool AliasAnalysis::conflictsIn(Operation *op, Access access, bool loadsCount) {
  if (isSynchronizing(access))
    return true;
  if (isReadOnly(access.getRoot()))
    return false;
  WalkResult search = op->walk([&](Operation *nested) {
    auto other = dyn_cast<Access>(nested);
    bool conflicts = isSynchronization(nested) ||
                     (other && (loadsCount || !isa<LoadOp>(nested)) && mayOverlap(access, other));
    return conflicts ? WalkResult::interrupt() : WalkResult::advance();
  });
  return search.wasInterrupted();
}

bool AliasAnalysis::commutes(Access access, Operation *op) {
  return !conflictsIn(op, access, /*loadsCount=*/!isa<LoadOp>(*access));
}

bool AliasAnalysis::mayOverwrite(Operation *op, Access access) {
  return conflictsIn(op, access, /*loadsCount=*/false);
}

std::optional<AliasAnalysis::Distance> AliasAnalysis::measure(const LinearForm &from,
                                                              const LinearForm &to,
                                                              function_ref<bool(Value)> isFree) {
  auto varies = [&](const LinearForm::Term &term) {
    return alongDepth.contains(term.atom) || isFree(term.atom);
  };
  LinearForm freeFrom = from.filter(varies);
  LinearForm freeTo = to.filter(varies);
  llvm::ConstantRange slack = indices.getRange(freeTo).sub(indices.getRange(freeFrom));
  if (slack.getMinSignedBits() > 60)
    return std::nullopt;
  return Distance{to.minus(freeTo).minus(from.minus(freeFrom)), slack.getSignedMin().getSExtValue(),
                  slack.getSignedMax().getSExtValue()};
}

bool AliasAnalysis::mayOverlap(Access a, Access b) {
  if (a.getRoot() != b.getRoot())
    return mayShareMemory(a.getRoot(), b.getRoot());
  std::optional<Distance> distance =
      measure(indices.getModularForm(a.getOffset()), indices.getModularForm(b.getOffset()),
              [](Value) { return false; });
  if (!distance)
    return true;
  const auto &[form, low, high] = *distance;
  if (indices.isAtLeast(form, a.getSizeBytes() - low) ||
      indices.isAtLeast(form.times(-1), b.getSizeBytes() + high))
    return false;

  // The two may also interleave, as the columns of a matrix do.
  constexpr int64_t reach = int64_t(1) << 60;
  if (form.isConstant() || !indices.isWithin(form, -reach, reach))
    return true;
  int64_t period = 0;
  for (const LinearForm::Term &term : form.terms)
    period = std::gcd(period, term.coefficient);
  int64_t phase = llvm::mod(form.constant + low, period);
  return phase < a.getSizeBytes() || phase + (high - low) + b.getSizeBytes() > period;
}

bool AliasAnalysis::mayOverlapAcrossTrips(Access earlier, Access later, Operation *loop) {
  if (earlier.getRoot() != later.getRoot())
    return mayShareMemory(earlier.getRoot(), later.getRoot());
  auto counted = dyn_cast<scf::ForOp>(loop);
  if (!counted)
    return true;
  if (isInvariantIn(earlier.getOffset(), loop) || isInvariantIn(later.getOffset(), loop))
    return mayOverlap(earlier, later);
  Value counter = counted.getInductionVar();
  LinearForm from = indices.getModularForm(earlier.getOffset());
  std::optional<Distance> distance =
      measure(from, indices.getModularForm(later.getOffset()),
              [&](Value atom) { return atom != counter && !isInvariantIn(atom, loop); });
  if (!distance || distance->form.getCoefficient(counter))
    return true;

  // Both addresses move the same way on each trip, by at least `stride`.
  int64_t minStep =
      std::max<int64_t>(indices.getRange(counted.getStep()).getSignedMin().getSExtValue(), 1);
  int64_t stride = 0;
  if (llvm::MulOverflow(from.getCoefficient(counter), minStep, stride) || !llvm::isInt<60>(stride))
    return true;
  LinearForm nearest = distance->form.plus({{}, stride});
  bool staysAbove =
      stride >= 0 && indices.isAtLeast(nearest, earlier.getSizeBytes() - distance->low);
  bool staysBelow =
      stride <= 0 && indices.isAtLeast(nearest.times(-1), later.getSizeBytes() + distance->high);
  return !staysAbove && !staysBelow;
}

bool AliasAnalysis::hasIndependentTrips(scf::ForOp loop) {
  if (llvm::any_of(collect<Operation *>(loop), isSynchronization))
    return false;
  SmallVector<Access> accesses = collect<Access>(loop);
  for (Access store : llvm::make_filter_range(accesses, llvm::IsaPred<StoreOp>))
    for (Access other : accesses)
      if (mayOverlapAcrossTrips(store, other, loop) || mayOverlapAcrossTrips(other, store, loop))
        return false;
  return true;
}

} // namespace weft::simt
