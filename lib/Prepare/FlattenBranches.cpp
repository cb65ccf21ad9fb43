//===- FlattenBranches.cpp - Make deep nests of branches shallow ----------===//
//
// Each `else if` and each early `return` nests all that follows it, and every later step takes time
// and stack for each level. So a deep nest is cut into pieces of a few levels. All ways out of a
// piece meet at a hub, from which the rest is one level down:
//
//   if (a) A; else if (b) B;   ->   rest = false; if (a) A; else if (b) B; else rest = true;
//   else if (c) C; ...              if (rest) { if (c) C; ... }
//
// The hubs are a nest in turn, which the next round cuts. Threads that meet at a hub were apart
// before, so a piece with a barrier, a warp operation or a call stays as it is.
//
//===----------------------------------------------------------------------===//

#include "FlattenBranches.h"

#include "Passes.h"
#include "ResumableRegion.h"
#include "Simplifier.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace llvm;

namespace weft::prepare {
namespace {

/// Code that people write stays as they nested it.
constexpr unsigned maxKeptDepth = 48;
constexpr unsigned levelsPerPiece = 8, maxRounds = 4;
/// A hub's own tests are a nest, with a level for each place that it leads to.
constexpr size_t maxTargets = 2 * levelsPerPiece;

struct Piece {
  /// The first dominates the others, and `rest`.
  SetVector<BasicBlock *> blocks;
  BasicBlock *rest = nullptr;
};

/// The blocks of `loop` that can only be reached from `first`, and never through `rest`.
Piece findPiece(BasicBlock *first, BasicBlock *rest, const Loop *loop,
                const DominatorTree &dominators) {
  Piece piece = {{}, rest};
  piece.blocks.insert(first);
  for (size_t i = 0; i < piece.blocks.size(); ++i)
    for (BasicBlock *next : successors(piece.blocks[i]))
      if (next != rest && (!loop || loop->contains(next)) &&
          all_of(predecessors(next), [&](BasicBlock *from) {
            return piece.blocks.contains(from) || dominators.dominates(next, from);
          }))
        piece.blocks.insert(next);
  return piece;
}

size_t countTargets(const Piece &piece) {
  BlockSet targets;
  for (BasicBlock *block : piece.blocks)
    for (BasicBlock *next : successors(block))
      if (!piece.blocks.contains(next))
        targets.insert(next);
  return targets.size();
}

bool maySynchronize(const BasicBlock *block) {
  return any_of(*block, [](const Instruction &instruction) {
    return isa<CallInst>(instruction) && instruction.mayHaveSideEffects();
  });
}

/// Disjoint pieces, along the deepest paths first.
SmallVector<Piece> choosePieces(Function &function) {
  DominatorTree dominators(function);
  auto depths = measureBranchDepths(dominators);
  auto deepestBelow = depths;
  SmallVector<DomTreeNode *> rests;
  for (DomTreeNode *node : post_order(dominators.getRootNode())) {
    if (!node->getIDom())
      continue;
    const BasicBlock *above = node->getIDom()->getBlock();
    unsigned depth = depths[node->getBlock()], deepest = deepestBelow[node->getBlock()];
    deepestBelow[above] = std::max(deepestBelow[above], deepest);
    if (deepest > maxKeptDepth && depth > depths[above] && depth % levelsPerPiece == 0 &&
        deepest >= depth + levelsPerPiece)
      rests.push_back(node);
  }
  dominators.updateDFSNumbers();
  std::ranges::sort(rests, std::greater(), [&](DomTreeNode *node) {
    return std::pair(deepestBelow[node->getBlock()], node->getDFSNumIn());
  });

  LoopInfo loops(dominators);
  SmallVector<Piece> pieces;
  BlockSet taken;
  auto isTaken = [&](BasicBlock *block) { return taken.contains(block); };
  for (DomTreeNode *rest : rests) {
    DomTreeNode *first = rest;
    while (depths[first->getBlock()] + levelsPerPiece > depths[rest->getBlock()])
      first = first->getIDom();
    const Loop *loop = loops.getLoopFor(first->getBlock());
    if (isTaken(first->getBlock()) || loop != loops.getLoopFor(rest->getBlock()))
      continue;
    Piece piece = findPiece(first->getBlock(), rest->getBlock(), loop, dominators);
    if (any_of(piece.blocks, isTaken) || any_of(piece.blocks, maySynchronize) ||
        countTargets(piece) > maxTargets)
      continue;
    taken.insert_range(piece.blocks);
    pieces.push_back(std::move(piece));
  }
  return pieces;
}

} // namespace

DenseMap<const BasicBlock *, unsigned> measureBranchDepths(const DominatorTree &dominators) {
  PostDominatorTree postDominators(*dominators.getRoot()->getParent());
  DenseMap<const BasicBlock *, unsigned> depths = {{dominators.getRoot(), 0}};
  for (const DomTreeNode *node : drop_begin(depth_first(dominators.getRootNode()))) {
    const BasicBlock *block = node->getBlock(), *above = node->getIDom()->getBlock();
    depths.try_emplace(block, depths.lookup(above) + !postDominators.dominates(block, above));
  }
  return depths;
}

void flattenBranches(Function &function, Simplifier &simplifier) {
  for (unsigned round = 0; round < maxRounds; ++round) {
    SmallVector<Piece> pieces = choosePieces(function);
    if (pieces.empty())
      return;
    demoteValuesAcrossBlocks(function);
    for (const Piece &piece : pieces)
      leaveThroughHub(piece.blocks, piece.rest);
    simplifier.run(function, PromotePass());
    normalizeControlFlow(function, simplifier);
  }
}

} // namespace weft::prepare
