//===- Inlining.cpp - Which values are written where they are used --------===//
//
// A value with one use in its own block becomes part of that use's statement, unless the source
// gave it a name or the statement is long already. A load does so only if no write lies between.
//
//===----------------------------------------------------------------------===//

#include "Inlining.h"

namespace weft::opencl {
namespace {

constexpr unsigned maxOpsInStatement = 12;

/// Whether the value lives in a variable that is assigned more than once.
bool isMutable(Value value) {
  if (Operation *op = value.getDefiningOp())
    return op->getNumRegions() != 0;
  return !getLoopOfCounter(value) && !isa<func::FuncOp>(value.getParentBlock()->getParentOp());
}

/// Whether the op reads better at each of its uses than under a name.
bool isRepeated(Operation *op) {
  if (isa<arith::ExtSIOp, arith::ExtUIOp>(op))
    return !isMutable(op->getOperand(0)) && !op->getResult(0).hasOneUse();
  return isa<arith::ConstantOp, ub::PoisonOp, BufferOp>(op);
}

bool isPlainLoad(Operation *op) {
  auto load = dyn_cast<LoadOp>(op);
  return load && !load.getIsVolatile();
}

/// A loop's bound and step are evaluated on every trip, and a pointer of unknown origin once for
/// each window.
bool isEvaluatedOnce(OpOperand &use) {
  if (isa<scf::ForOp>(use.getOwner()))
    return use.getOperandNumber() != 1 && use.getOperandNumber() != 2;
  auto access = dyn_cast<Access>(use.getOwner());
  return !access || use.get() != access.getOffset() || !isIn(access.getRoot(), Space::Generic);
}

} // namespace

Inlining::Inlining(Kernel kernel, const SourceNames &names) : names(names) {
  for (Operation *op : collect<Operation *>(kernel))
    if (isRepeated(op))
      hosts[op] = nullptr;
  kernel.getFunction()->walk([&](Block *block) { plan(*block); });
}

/// Several ops may stand for one of the source's. The last of them has its value.
bool Inlining::isWorthNaming(Operation *op) const {
  Operation *user = *op->user_begin();
  StringRef name = names.lookup(op->getLoc());
  if (name.empty() || user->hasTrait<OpTrait::IsTerminator>() ||
      isa<scf::ForOp, scf::WhileOp>(user))
    return false;
  return user->getNumResults() == 0 || names.lookup(user->getLoc()) != name;
}

/// Whether C might skip this operand, which would put a branch where the IR has none.
bool Inlining::isLazy(OpOperand &use) const {
  Operation *user = use.getOwner();
  bool isChoice = isa<arith::SelectOp>(user) ||
                  (isa<arith::AndIOp, arith::OrIOp>(user) && use.get().getType().isInteger(1));
  return (isChoice && use.getOperandNumber() > 0) ||
         (hosts.lookup(user) && isLazy(*user->use_begin()));
}

void Inlining::plan(Block &block) {
  Operation *nextWrite = block.getTerminator();
  for (Operation &op : llvm::reverse(block)) {
    bool isLoad = isPlainLoad(&op);
    if (op.getNumRegions() || (!isLoad && !isMemoryEffectFree(&op))) {
      nextWrite = &op;
      continue;
    }
    if (isInlined(&op) || op.getNumResults() != 1 || !op.hasOneUse())
      continue;
    OpOperand &use = *op.use_begin();
    Operation *host = getStatement(use.getOwner());
    if (!host || host->getBlock() != &block || !isEvaluatedOnce(use) || isWorthNaming(&op))
      continue;
    // Operands that had to outlive a barrier would take registers.
    if (((isLoad || isa<BarrierOp>(nextWrite)) && nextWrite->isBeforeInBlock(host)) ||
        ((isLoad || isa<MathOp, arith::DivFOp>(op)) && isLazy(use)))
      continue;
    // Each operand of a terminator or a loop is a statement of its own.
    Operation *root = &op;
    if (host->hasTrait<OpTrait::IsTerminator>() || host->getNumRegions())
      while (*root->user_begin() != host)
        root = *root->user_begin();
    else
      root = host;
    if (isa<arith::ExtSIOp, arith::ExtUIOp>(op) || ++sizes[root] <= maxOpsInStatement)
      hosts[&op] = host;
  }
}

bool Inlining::diesAt(Value value, Operation *op) const {
  bool isParameter =
      isa<BlockArgument>(value) && isa<func::FuncOp>(value.getParentBlock()->getParentOp());
  if (isParameter ? llvm::any_of(value.getUsers(), isRepeated) : !isMutable(value))
    return false;
  // A loop between the two would come back for the value.
  for (Operation *outer = op; outer->getBlock() != value.getParentBlock();) {
    outer = outer->getParentOp();
    if (!isa<scf::IfOp>(outer))
      return false;
  }
  unsigned initialUses = 0;
  for (Operation *user : value.getUsers()) {
    Operation *statement = getStatement(user);
    if (op->isAncestor(statement)) {
      if (!isa<scf::IfOp>(op) && (user != op || ++initialUses > 1))
        return false;
      continue;
    }
    Operation *outer = op;
    while (!outer->getBlock()->findAncestorOpInBlock(*statement))
      outer = outer->getParentOp();
    if (outer->isBeforeInBlock(outer->getBlock()->findAncestorOpInBlock(*statement)))
      return false;
  }
  return true;
}

} // namespace weft::opencl
