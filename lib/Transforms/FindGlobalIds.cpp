//===- FindGlobalIds.cpp - Recognise a thread's position in the grid ------===//
//
//   4 * (blockIdx.x * 256 + threadIdx.x) + 1   ->   4 * simt.global_id + 1
//
// It works on linear forms, so the spelling does not matter. A kernel that is left with no other
// use of the two indices does not care how the grid is cut into blocks, and may be tiled afresh.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/IndexAnalysis.h"
#include "weft/Transforms/Passes.h"

using namespace mlir;

namespace weft::simt {

template <typename Op>
static const LinearForm::Term *findPosition(const LinearForm &form, unsigned dim) {
  for (const LinearForm::Term &term : form.terms)
    if (auto position = term.atom.getDefiningOp<Op>(); position && position.getDim() == dim)
      return &term;
  return nullptr;
}

/// Where blocks have 256 threads, LLVM shortens `i / 3072` to `blockIdx.x / 12`, and `i < 1024` to
/// `blockIdx.x < 4`.
static void restoreShortenedUses(Kernel kernel, Dim3 block) {
  std::array<bool, 3> hasGlobalId = {};
  for (GlobalIdOp id : collect<GlobalIdOp>(kernel))
    hasGlobalId[id.getDim()] = true;
  for (BlockIdOp id : collect<BlockIdOp>(kernel))
    for (Operation *user : llvm::to_vector(id->getUsers())) {
      using enum arith::CmpIPredicate;
      int64_t threads = block[id.getDim()];
      auto test = dyn_cast<arith::CmpIOp>(user);
      bool isOrder = test && !llvm::is_contained({eq, ne}, test.getPredicate());
      if (!hasGlobalId[id.getDim()] || !(isOrder || isa<arith::DivUIOp>(user)))
        continue;
      int64_t blocks = getConstant(user->getOperand(1)).value_or(0);
      if (blocks <= 0 || blocks >= smallLimit / threads)
        continue;
      bool takesWholeBlock = test && llvm::is_contained({sle, sgt, ule, ugt}, test.getPredicate());
      ScalarBuilder builder(user);
      user->setOperands({GlobalIdOp::create(builder, id.getDim()),
                         builder.i32((blocks * threads) + (takesWholeBlock ? threads - 1 : 0))});
    }
}

void findGlobalIds(Kernel kernel) {
  std::optional<Dim3> block = kernel.getBlock();
  if (!block || !kernel.get(Kernel::Property::SmallGrid))
    return;
  for (BlockIdOp position : collect<BlockIdOp>(kernel))
    if ((*block)[position.getDim()] == 1) {
      ScalarBuilder builder(position);
      position->replaceAllUsesWith(GlobalIdOp::create(builder, position.getDim()));
    }

  for (unsigned dim = 0; dim < 3; ++dim) {
    IndexAnalysis indices(kernel);
    for (arith::AddIOp sum : collect<arith::AddIOp>(kernel)) {
      LinearForm form = indices.getModularForm(sum);
      const LinearForm::Term *thread = findPosition<ThreadIdOp>(form, dim);
      const LinearForm::Term *owner = findPosition<BlockIdOp>(form, dim);
      int64_t expected = 0;
      if (!thread || !owner ||
          llvm::MulOverflow<int64_t>(thread->coefficient, (*block)[dim], expected) ||
          owner->coefficient != expected)
        continue;
      ScalarBuilder builder(sum);
      LinearForm rest = form.minus({{*thread, *owner}});
      Value global = builder.signedCast(GlobalIdOp::create(builder, dim), sum.getType());
      Value scaled = builder.mul(global, thread->coefficient);
      Value others = rest.build(builder, sum.getType());
      // The parts are exact if they are simple enough, and then so is their sum.
      bool noWrap = hasNoSignedWrap(sum) && thread->coefficient == 1 && rest.constant == 0 &&
                    rest.terms.size() == 1 && rest.terms[0].coefficient == 1;
      sum.replaceAllUsesWith(noWrap ? builder.addNoWrap(others, scaled)
                                    : builder.add(scaled, others));
      // Sums that use this one must see the new value.
      indices = IndexAnalysis(kernel);
    }
  }
  restoreShortenedUses(kernel, *block);
}

} // namespace weft::simt
