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
}

} // namespace weft::simt
