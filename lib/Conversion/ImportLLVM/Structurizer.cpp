//===- Structurizer.cpp - Rebuild a control-flow graph as `scf` -----------===//
//
// Walks the dominator tree, as Ramsey's "Beyond Relooper" does, and emits every block once. `scf`
// has no jumps, so a block with one predecessor is nested in that predecessor's branch, and any
// other follows its dominator, under a flag that says "I am going there".
//
//   a: br %c, b, d        %toD = scf.if %c { b; yield !%e } else { yield true }
//   b: br %e, f, d        scf.if %toD { d }
//   d: br f               f
//
// A flag is dropped where it is the only way on, so code that was structured comes back with its
// own nesting. Blocks keep reverse post-order, so threads meet again at every join. A loop's exit
// blocks run after the loop.
//
// MLIR's lift-cf-to-scf gives the same guarantees, but turns every loop into a do-while over
// dispatch indices, which hides counted loops and makes their exits look divergent.
//
//===----------------------------------------------------------------------===//

#include "Structurizer.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// Where threads go after a piece of code. A block maps to the flag "goes there next", and a phi of
/// such a block to the value that it will receive.
using Outcome = llvm::MapVector<const llvm::Value *, Value>;

class Structurizer {
public:
  Structurizer(llvm::Function &function, InstructionImporter &importer, ScalarBuilder &builder);
  Outcome emitNode(const llvm::BasicBlock *block, const Outcome &arriving);

private:
  Outcome emitBlock(const llvm::BasicBlock *block);
  void emitInstructions(const llvm::BasicBlock *block);
  Outcome emitEdge(const llvm::BasicBlock *from, const llvm::BasicBlock *to);
  Outcome emitFollowers(ArrayRef<const llvm::BasicBlock *> followers, Outcome outcome);
  Outcome emitBranch(Value condition, function_ref<Outcome()> ifTrue,
                     function_ref<Outcome()> ifFalse);
  Outcome emitLoop(const llvm::Loop &loop, const Outcome &arriving);
  Outcome emitTopTestedLoop(const llvm::Loop &loop, scf::WhileOp op);
  Outcome emitBottomTestedLoop(const llvm::Loop &loop, scf::WhileOp op);
  scf::WhileOp setResults(scf::WhileOp op, ValueRange forwarded);

  InstructionImporter &importer;
  ScalarBuilder &builder;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  /// The blocks that are emitted after a block's own branch, or after a whole loop, in order.
  llvm::DenseMap<const void *, SmallVector<const llvm::BasicBlock *, 2>> followers;
  llvm::DenseSet<const llvm::BasicBlock *> nested;
};

SmallVector<Value> getPhiValues(const llvm::BasicBlock *block, const Outcome &outcome) {
  return llvm::map_to_vector(block->phis(),
                             [&](const llvm::PHINode &phi) { return outcome.lookup(&phi); });
}

Outcome without(const llvm::BasicBlock *block, Outcome outcome) {
  outcome.remove_if([&](const auto &entry) {
    const auto *phi = dyn_cast<llvm::PHINode>(entry.first);
    return entry.first == block || (phi && phi->getParent() == block);
  });
  return outcome;
}

Structurizer::Structurizer(llvm::Function &function, InstructionImporter &importer,
                           ScalarBuilder &builder)
    : importer(importer), builder(builder), dominators(function), loops(dominators) {
  for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal<llvm::Function *>(&function)) {
    if (block->isEntryBlock())
      continue;
    const llvm::BasicBlock *dominator = dominators[block]->getIDom()->getBlock();
    const llvm::Loop *left = nullptr;
    for (const llvm::Loop *loop = loops.getLoopFor(dominator); loop && !loop->contains(block);
         loop = loop->getParentLoop())
      left = loop;
    auto isForward = [&](const llvm::BasicBlock *from) {
      return !dominators.dominates(block, from);
    };
    if (left)
      followers[left].push_back(block);
    else if (llvm::count_if(llvm::predecessors(block), isForward) > 1)
      followers[dominator].push_back(block);
    else
      nested.insert(block);
  }
}

Outcome Structurizer::emitNode(const llvm::BasicBlock *block, const Outcome &arriving) {
  if (loops.isLoopHeader(block)) {
    const llvm::Loop *loop = loops.getLoopFor(block);
    return emitFollowers(followers.lookup(loop), emitLoop(*loop, arriving));
  }
  for (const llvm::PHINode &phi : block->phis())
    importer.map(&phi, arriving.lookup(&phi));
  return emitBlock(block);
}

void Structurizer::emitInstructions(const llvm::BasicBlock *block) {
  for (const llvm::Instruction &instruction : *block)
    if (!isa<llvm::PHINode>(instruction) && !instruction.isTerminator())
      importer.import(instruction);
  importer.locate(*block->getTerminator());
}

Outcome Structurizer::emitBlock(const llvm::BasicBlock *block) {
  emitInstructions(block);
  const auto *branch = dyn_cast<llvm::BranchInst>(block->getTerminator());
  if (!branch) {
    // Nothing branches to the entry block, so it can stand for the way out.
    Outcome returned;
    returned[&block->getParent()->getEntryBlock()] = builder.boolean(true);
    return returned;
  }
  auto follow = [&](unsigned successor) {
    return emitEdge(block, branch->getSuccessor(successor));
  };
  Outcome outcome = branch->isUnconditional()
                        ? follow(0)
                        : emitBranch(
                              importer.lookup(branch->getCondition()), [&] { return follow(0); },
                              [&] { return follow(1); });
  return emitFollowers(followers.lookup(block), std::move(outcome));
}

Outcome Structurizer::emitEdge(const llvm::BasicBlock *from, const llvm::BasicBlock *to) {
  Outcome outcome;
  outcome[to] = builder.boolean(true);
  for (const llvm::PHINode &phi : to->phis())
    outcome[&phi] = importer.lookupIncoming(phi, from);
  if (nested.contains(to) && !dominators.dominates(to, from))
    return emitNode(to, outcome);
  return outcome;
}

Outcome Structurizer::emitFollowers(ArrayRef<const llvm::BasicBlock *> blocks, Outcome outcome) {
  for (const llvm::BasicBlock *block : blocks) {
    Outcome others = without(block, outcome);
    if (others.empty()) {
      outcome = emitNode(block, outcome);
      continue;
    }
    // Threads that run the block have none of the other flags. So where it leads elsewhere, those
    // need not pass through the branch, and a `switch` of many cases stays linear in size.
    Outcome inside;
    auto keepMerged = [&] {
      Outcome merged;
      for (const auto &entry : others)
        if (inside.contains(entry.first))
          merged.insert(entry);
      return merged;
    };
    Outcome joined = emitBranch(
        outcome.lookup(block), [&] { return inside = emitNode(block, outcome); }, keepMerged);
    for (auto [key, value] : joined)
      others[key] = value;
    outcome = std::move(others);
  }
  return outcome;
}

Outcome Structurizer::emitBranch(Value condition, function_ref<Outcome()> ifTrue,
                                 function_ref<Outcome()> ifFalse) {
  Location location = builder.getLoc();
  // The result types are known only once both sides are built, so those start in a draft.
  auto draft = scf::IfOp::create(builder, TypeRange(), condition, true, true);
  std::array<Outcome, 2> sides;
  builder.setInsertionPointToEnd(draft.thenBlock());
  sides[0] = ifTrue();
  builder.setInsertionPointToEnd(draft.elseBlock());
  sides[1] = ifFalse();
  builder.setLoc(location);

  Outcome joined = sides[0];
  for (const auto &entry : sides[1])
    joined.insert(entry);
  SmallVector<Value> yielded;
  for (auto [side, region] : llvm::zip(sides, draft->getRegions())) {
    builder.setInsertionPointToEnd(&region.front());
    yielded.clear();
    for (auto [key, example] : joined) {
      Value value = side.lookup(key);
      if (!value)
        value = isa<llvm::BasicBlock>(key) ? builder.boolean(false)
                                           : ub::PoisonOp::create(builder, example.getType());
      yielded.push_back(value);
    }
    scf::YieldOp::create(builder, yielded);
  }

  builder.setInsertionPointAfter(draft);
  auto branch = scf::IfOp::create(builder, ValueRange(yielded).getTypes(), condition);
  branch.getThenRegion().takeBody(draft.getThenRegion());
  branch.getElseRegion().takeBody(draft.getElseRegion());
  draft.erase();
  for (auto [entry, result] : llvm::zip(joined, branch.getResults()))
    entry.second = result;
  return joined;
}

/// Replaces a loop whose first region is complete by one that passes on `forwarded`, and moves the
/// builder into its second region.
scf::WhileOp Structurizer::setResults(scf::WhileOp op, ValueRange forwarded) {
  builder.setInsertionPointAfter(op);
  builder.setLoc(op.getLoc());
  auto loop = scf::WhileOp::create(builder, forwarded.getTypes(), op.getInits());
  loop.getBefore().takeBody(op.getBefore());
  op.erase();
  builder.createBlock(&loop.getAfter(), {}, forwarded.getTypes(),
                      SmallVector<Location>(forwarded.size(), loop.getLoc()));
  return loop;
}

Outcome Structurizer::emitLoop(const llvm::Loop &loop, const Outcome &arriving) {
  const llvm::BasicBlock *header = loop.getHeader();
  importer.locate(*header->getTerminator());
  SmallVector<Value> initial = getPhiValues(header, arriving);
  auto op = scf::WhileOp::create(builder, TypeRange(), initial);
  Block *before = builder.createBlock(&op.getBefore());
  for (auto [phi, value] : llvm::zip(header->phis(), initial)) {
    Location location = op.getLoc();
    if (StringRef name = phi.getName().split('.').first; !name.empty())
      location = NameLoc::get(builder.getStringAttr(name), location);
    importer.map(&phi, before->addArgument(value.getType(), location));
  }
  return loop.getExitingBlock() == header ? emitTopTestedLoop(loop, op)
                                          : emitBottomTestedLoop(loop, op);
}

/// The header, which alone leaves the loop, is the first region, and the body is the second.
Outcome Structurizer::emitTopTestedLoop(const llvm::Loop &loop, scf::WhileOp op) {
  const llvm::BasicBlock *header = loop.getHeader();
  const auto *branch = cast<llvm::BranchInst>(header->getTerminator());
  unsigned stay = loop.contains(branch->getSuccessor(0)) ? 0 : 1;
  emitInstructions(header);
  Outcome defined;
  for (const llvm::Instruction &instruction : *header)
    if (Value value = importer.getMapped(&instruction))
      defined[&instruction] = value;
  SmallVector<Value> forwarded(llvm::make_second_range(defined));
  Value condition = importer.lookup(branch->getCondition());
  scf::ConditionOp::create(builder, stay == 0 ? condition : builder.logicalNot(condition),
                           forwarded);

  op = setResults(op, forwarded);
  auto redefine = [&](ValueRange values) {
    for (auto [entry, value] : llvm::zip(defined, values))
      importer.map(entry.first, value);
  };
  redefine(op.getAfterArguments());
  Outcome next =
      emitFollowers(followers.lookup(header), emitEdge(header, branch->getSuccessor(stay)));
  scf::YieldOp::create(builder, getPhiValues(header, next));

  builder.setInsertionPointAfter(op);
  redefine(op.getResults());
  return emitEdge(header, branch->getSuccessor(1 - stay));
}

/// The whole loop is the first region, which goes round again if its outcome is the header.
Outcome Structurizer::emitBottomTestedLoop(const llvm::Loop &loop, scf::WhileOp op) {
  const llvm::BasicBlock *header = loop.getHeader();
  Outcome outcome = emitBlock(header);
  SmallVector<Value> forwarded(llvm::make_second_range(outcome));
  scf::ConditionOp::create(builder, outcome.lookup(header), forwarded);

  op = setResults(op, forwarded);
  auto redefine = [&](ValueRange values) {
    for (auto [entry, value] : llvm::zip(outcome, values))
      entry.second = value;
  };
  redefine(op.getAfterArguments());
  scf::YieldOp::create(builder, getPhiValues(header, outcome));

  builder.setInsertionPointAfter(op);
  redefine(op.getResults());
  return without(header, outcome);
}

} // namespace

void importStructured(llvm::Function &function, InstructionImporter &importer,
                      ScalarBuilder &builder) {
  Structurizer(function, importer, builder).emitNode(&function.getEntryBlock(), {});
}

} // namespace weft::simt
