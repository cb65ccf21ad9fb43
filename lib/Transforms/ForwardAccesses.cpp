//===- ForwardAccesses.cpp - Keep what a thread has seen in registers -----===//
//
//   y[i] = e; ...; y[i] = y[i] / sum   ->   ...; y[i] = e / sum
//
// A load takes the value of an earlier access to the same address, and a store goes if a later one
// overwrites it unread. Nothing between the two may synchronise with other threads. Shared memory
// is left to the passes that look for its patterns.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

class Forwarder {
public:
  explicit Forwarder(Kernel kernel) : indices(kernel), aliases(kernel, indices) {}

  /// Nothing is erased until the end, which keeps the analyses valid.
  void run(Block &body) {
    visit(body, {});
    for (Operation *op : dead)
      op->erase();
  }

private:
  /// Only so many accesses are remembered, which bounds both the time and the registers.
  static constexpr size_t window = 96;

  /// Each remembered access is compared with all that is inside an op, at each level of nesting.
  static bool isHuge(Operation *op) {
    constexpr unsigned maxOps = 2048, opsPerRegion = 16;
    unsigned count = 0;
    auto tally = [&](Operation *nested) {
      count += 1 + opsPerRegion * nested->getNumRegions();
      return count > maxOps ? WalkResult::interrupt() : WalkResult::advance();
    };
    return op->walk<WalkOrder::PreOrder>(tally).wasInterrupted();
  }

  bool isCandidate(Access access) {
    return !isSynchronizing(access) && access.getElements().size() == 1 &&
           !isIn(access.getRoot(), Space::Shared);
  }

  /// Whether `whole` touches the bytes of `part` in every lane that `part` runs in.
  bool covers(Access whole, Access part) {
    if (whole.getRoot() != part.getRoot() || whole.getElementType() != part.getElementType() ||
        (whole.getMask() && whole.getMask() != part.getMask()))
      return false;
    LinearForm distance =
        indices.getModularForm(whole.getOffset()).minus(indices.getModularForm(part.getOffset()));
    return distance.isConstant() && distance.constant == 0;
  }

  void replace(LoadOp load, Access source) {
    ScalarBuilder builder(load);
    Value value = source.getElements().front();
    auto earlier = dyn_cast<LoadOp>(*source);
    if (load.getMask() &&
        !(earlier && earlier.getMask() && earlier.getOtherwiseAttr() == load.getOtherwiseAttr())) {
      TypedAttr fill = load.getOtherwise().value_or(builder.getZeroAttr(value.getType()));
      value = builder.select(load.getMask(), value, arith::ConstantOp::create(builder, fill));
    }
    load.getResult(0).replaceAllUsesWith(value);
    dead.push_back(load);
  }

  /// `known` holds the accesses whose values are still in memory.
  void visit(Block &block, SmallVector<Access> known) {
    SmallVector<Access> unread;
    for (Operation &op : block) {
      if (isMemoryEffectFree(&op))
        continue;
      auto access = dyn_cast<Access>(op);
      bool isPlain = access && isCandidate(access);
      if (isPlain && isa<LoadOp>(op)) {
        auto *source = llvm::find_if(known, [&](Access own) { return covers(own, access); });
        if (source != known.end()) {
          replace(cast<LoadOp>(op), *source);
          continue;
        }
      }
      auto forget = [&] {
        if (!known.empty() && isHuge(&op))
          known.clear();
        llvm::erase_if(known, [&](Access own) { return aliases.mayOverwrite(&op, own); });
      };
      // A branch sees memory as it was, and a loop as any of its trips has left it.
      if (!isa<scf::IfOp>(op))
        forget();
      for (Region &region : op.getRegions())
        if (!region.empty())
          visit(region.front(), known);
      if (isa<scf::IfOp>(op))
        forget();

      bool isStore = isPlain && isa<StoreOp>(op);
      llvm::erase_if(unread, [&](Access store) {
        if (!isStore || !covers(access, store))
          return !aliases.commutes(store, &op);
        dead.push_back(store);
        return true;
      });
      if (isPlain)
        remember(known, access);
      if (isStore)
        remember(unread, access);
    }
  }

  static void remember(SmallVector<Access> &list, Access access) {
    if (list.size() == window)
      list.erase(list.begin());
    list.push_back(access);
  }

  IndexAnalysis indices;
  AliasAnalysis aliases;
  SmallVector<Operation *> dead;
};

} // namespace

void forwardAccesses(Kernel kernel) { Forwarder(kernel).run(kernel.getBody()); }

} // namespace weft::simt
