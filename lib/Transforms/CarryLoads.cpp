//===- CarryLoads.cpp - Keep a sliding window in registers ----------------===//
//
//   for (k...) use(p[k], p[k + 1]);   ->   a = p[first];
//                                          for (k...) { b = p[k + 1]; use(a, b); a = b; }
//
// Threads merged along y slide such a window down the rows of a stencil, whose length is often an
// argument. So addresses are compared as sums of products. Only memory that the kernel never writes
// is carried.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AliasAnalysis.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Analysis/Spaces.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// The coefficient of each product of two atoms, in which null stands for one. It is only compared.
using Polynomial = std::map<std::pair<const void *, const void *>, uint64_t>;

class Window {
public:
  Window(IndexAnalysis &indices, scf::ForOp loop) : indices(indices), loop(loop) {}

  /// The offset so many trips on, unless it depends on more than the counter.
  std::optional<Polynomial> expand(Value offset, int64_t trips) {
    Polynomial sum;
    LinearForm form = indices.getModularForm(offset);
    sum[{}] = form.constant;
    for (const LinearForm::Term &term : form.terms) {
      std::array<LinearForm, 2> factors = {LinearForm::of(term.atom), LinearForm{{}, 1}};
      if (auto product = term.atom.getDefiningOp<arith::MulIOp>();
          product && hasNoSignedWrap(product))
        factors = {indices.getExactForm(product.getLhs()), indices.getExactForm(product.getRhs())};
      for (LinearForm &factor : factors)
        if (!advance(factor, trips))
          return std::nullopt;
      for (const LinearForm::Term &a : withConstant(factors[0]))
        for (const LinearForm::Term &b : withConstant(factors[1]))
          sum[std::minmax<const void *>(a.atom.getAsOpaquePointer(), b.atom.getAsOpaquePointer(),
                                        std::less<>())] +=
              static_cast<uint64_t>(term.coefficient) * a.coefficient * b.coefficient;
    }
    std::erase_if(sum, [](const auto &monomial) { return monomial.second == 0; });
    return sum;
  }

private:
  bool advance(LinearForm &form, int64_t trips) {
    Value counter = loop.getInductionVar();
    form = form.plus({{}, form.getCoefficient(counter)},
                     trips * getConstant(loop.getStep()).value_or(0));
    return llvm::all_of(form.terms, [&](const LinearForm::Term &term) {
      return term.atom == counter || isInvariantIn(term.atom, loop);
    });
  }

  static SmallVector<LinearForm::Term> withConstant(const LinearForm &form) {
    auto terms = llvm::to_vector(form.terms);
    terms.push_back({Value(), form.constant});
    return terms;
  }

  IndexAnalysis &indices;
  scf::ForOp loop;
};

/// Pairs each load with one that reads the same element a trip sooner.
SmallVector<std::pair<LoadOp, LoadOp>> findPairs(Kernel kernel, scf::ForOp loop) {
  IndexAnalysis indices(kernel);
  AliasAnalysis aliases(kernel, indices);
  Window window(indices, loop);
  SmallVector<LoadOp> loads = llvm::filter_to_vector(loop.getOps<LoadOp>(), [&](LoadOp load) {
    return load.getNumResults() == 1 && !load.getIsVolatile() && isGlobalMemory(load.getRoot()) &&
           aliases.isReadOnly(load.getRoot()) && !isInvariantIn(load.getOffset(), loop) &&
           (!load.getMask() || isInvariantIn(load.getMask(), loop));
  });
  std::multimap<Polynomial, LoadOp> byAddress;
  for (LoadOp load : loads)
    if (std::optional<Polynomial> address = window.expand(load.getOffset(), 0))
      byAddress.emplace(*address, load);

  SmallVector<std::pair<LoadOp, LoadOp>> pairs;
  for (LoadOp load : loads) {
    std::optional<Polynomial> next = window.expand(load.getOffset(), 1);
    if (!next)
      continue;
    for (auto [address, ahead] : llvm::make_range(byAddress.equal_range(*next)))
      if (ahead != load && ahead.getRoot() == load.getRoot() && ahead.getMask() == load.getMask() &&
          ahead.getType(0) == load.getType(0) &&
          ahead.getOtherwiseAttr() == load.getOtherwiseAttr()) {
        pairs.emplace_back(load, ahead);
        break;
      }
  }
  return pairs;
}

void carry(scf::ForOp loop, ArrayRef<std::pair<LoadOp, LoadOp>> pairs) {
  ScalarBuilder builder(loop);
  Value runs =
      builder.compare(arith::CmpIPredicate::slt, loop.getLowerBound(), loop.getUpperBound());
  IRMapping firstTrip;
  firstTrip.map(loop.getInductionVar(), loop.getLowerBound());
  firstTrip.map(loop.getRegionIterArgs(), loop.getInitArgs());
  // The copies that no carried load needs are dead.
  for (Operation &op : loop.getBody()->without_terminator())
    builder.clone(op, firstTrip);
  SmallVector<Value> initial;
  SmallVector<Value> next;
  for (auto [load, ahead] : pairs) {
    auto first = cast<LoadOp>(firstTrip.lookup(load.getOperation()));
    if (!getConstant(runs).value_or(0))
      first.getMaskMutable().assign(ScalarBuilder(first).logicalAnd(first.getMask(), runs));
    initial.push_back(first.getResult(0));
    next.push_back(ahead.getResult(0));
  }
  IRRewriter rewriter(loop.getContext());
  auto wider = cast<scf::ForOp>(
      loop.replaceWithAdditionalYields(rewriter, initial, /*replaceInitOperandUsesInLoop=*/false,
                                       [&](OpBuilder &, Location, auto) { return next; })
          ->getOperation());
  for (auto [pair, carried] : llvm::zip(pairs, wider.getRegionIterArgs().take_back(pairs.size())))
    LoadOp(pair.first).getResult(0).replaceAllUsesWith(carried);
}

} // namespace

void carryLoads(Kernel kernel) {
  if (kernel.get(Kernel::Property::MergedRows) < 2)
    return;
  for (scf::ForOp loop : collect<scf::ForOp>(kernel)) {
    bool onlyReads = llvm::all_of(loop.getBody()->without_terminator(), [](Operation &op) {
      auto load = dyn_cast<LoadOp>(op);
      return load ? !load.getIsVolatile() : isPure(&op);
    });
    if (!onlyReads || !getConstant(loop.getStep()))
      continue;
    if (SmallVector<std::pair<LoadOp, LoadOp>> pairs = findPairs(kernel, loop); !pairs.empty()) {
      kernel.explain(loop.getLoc(), "this loop keeps its window of elements in registers");
      carry(loop, pairs);
    }
  }
}

} // namespace weft::simt
