//===- SplitAggregates.cpp - Turn struct and array values into their elements -===//
//
// Each aggregate is represented by its scalars and vectors, in address order. The result of a
// `cmpxchg` or of a call is taken apart right where it is made.
//
//===----------------------------------------------------------------------===//

#include "Passes.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace weft::prepare {
namespace {

using Path = SmallVector<unsigned, 4>;
using Leaves = SmallVector<Value *>;

/// The `extractvalue` indices of every leaf of `type`.
SmallVector<Path> leafPaths(Type *type) {
  if (!type->isAggregateType())
    return {Path()};
  SmallVector<Path> paths;
  unsigned count = type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
  for (unsigned i = 0; i < count; ++i)
    for (Path &path : leafPaths(ExtractValueInst::getIndexedType(type, i))) {
      path.insert(path.begin(), i);
      paths.push_back(std::move(path));
    }
  return paths;
}

/// How many leaves of `type` come before the element at `indices`.
size_t leavesBefore(Type *type, ArrayRef<unsigned> indices) {
  return count_if(leafPaths(type), [&](const Path &path) { return path < Path(indices); });
}

class AggregateSplitter {
public:
  void run(Function &kernel) {
    SmallVector<Instruction *> order;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
      append_range(order, make_pointer_range(*block));
    for (Instruction *instruction : order)
      if (split(*instruction))
        replaced.push_back(instruction);

    for (Instruction *instruction : replaced)
      if (auto *phi = dyn_cast<PHINode>(instruction))
        for (auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
          for (auto [leafPhi, leaf] : zip(leavesOf(phi), leavesOf(value)))
            cast<PHINode>(leafPhi)->addIncoming(leaf, block);
    // What still takes an aggregate is a call, which the verifier will refuse.
    for (Instruction *instruction : replaced) {
      instruction->replaceAllUsesWith(PoisonValue::get(instruction->getType()));
      instruction->eraseFromParent();
    }
  }

private:
  Leaves leavesOf(Value *value) const {
    if (!value->getType()->isAggregateType())
      return {value};
    auto *constant = dyn_cast<Constant>(value);
    if (!constant)
      return leaves.at(value);
    return map_to_vector(leafPaths(value->getType()), [&](const Path &path) -> Value * {
      Constant *element = constant;
      for (unsigned index : path)
        element = element->getAggregateElement(index);
      return element;
    });
  }

  /// The address of one leaf of an accessed aggregate, and its alignment.
  static std::pair<Value *, Align> locate(IRBuilder<> &builder, Instruction &access,
                                          const Path &path) {
    SmallVector<Value *> indices = {builder.getInt32(0)};
    for (unsigned index : path)
      indices.push_back(builder.getInt32(index));
    int64_t offsetBytes =
        access.getDataLayout().getIndexedOffsetInType(getLoadStoreType(&access), indices);
    return {builder.CreateInBoundsPtrAdd(getLoadStorePointerOperand(&access),
                                         builder.getInt64(offsetBytes)),
            commonAlignment(getLoadStoreAlignment(&access), offsetBytes)};
  }

  void splitStore(StoreInst &store) {
    IRBuilder<> builder(&store);
    Value *value = store.getValueOperand();
    for (auto [path, leaf] : zip(leafPaths(value->getType()), leavesOf(value))) {
      auto [address, alignment] = locate(builder, store, path);
      builder.CreateAlignedStore(leaf, address, alignment, store.isVolatile());
    }
  }

  void splitExtract(ExtractValueInst &extract) {
    Value *aggregate = extract.getAggregateOperand();
    Leaves whole = leavesOf(aggregate);
    Leaves part(ArrayRef(whole).slice(leavesBefore(aggregate->getType(), extract.getIndices()),
                                      leafPaths(extract.getType()).size()));
    if (extract.getType()->isAggregateType())
      leaves[&extract] = part;
    else
      extract.replaceAllUsesWith(part.front());
  }

  Value *makeLeaf(Instruction &instruction, const Path &path, size_t index) {
    IRBuilder<> builder(&instruction);
    Type *type = ExtractValueInst::getIndexedType(instruction.getType(), path);
    if (isa<PHINode>(instruction))
      return builder.CreatePHI(type, instruction.getNumOperands());
    if (isa<FreezeInst>(instruction))
      return builder.CreateFreeze(leavesOf(instruction.getOperand(0))[index]);
    if (auto *select = dyn_cast<SelectInst>(&instruction))
      return builder.CreateSelect(select->getCondition(), leavesOf(select->getTrueValue())[index],
                                  leavesOf(select->getFalseValue())[index]);
    if (isa<LoadInst>(instruction)) {
      auto [address, alignment] = locate(builder, instruction, path);
      return builder.CreateAlignedLoad(type, address, alignment, instruction.isVolatile());
    }
    builder.SetInsertPoint(instruction.getParent(), std::next(instruction.getIterator()));
    return builder.CreateExtractValue(&instruction, path);
  }

  /// Returns whether `instruction` is no longer needed.
  bool split(Instruction &instruction) {
    if (auto *store = dyn_cast<StoreInst>(&instruction);
        store && store->getValueOperand()->getType()->isAggregateType()) {
      splitStore(*store);
      return true;
    }
    if (auto *extract = dyn_cast<ExtractValueInst>(&instruction)) {
      splitExtract(*extract);
      return true;
    }
    if (!instruction.getType()->isAggregateType())
      return false;
    Leaves result;
    if (auto *insert = dyn_cast<InsertValueInst>(&instruction)) {
      result = leavesOf(insert->getAggregateOperand());
      copy(leavesOf(insert->getInsertedValueOperand()),
           result.begin() + leavesBefore(insert->getType(), insert->getIndices()));
    } else {
      for (auto [index, path] : enumerate(leafPaths(instruction.getType())))
        result.push_back(makeLeaf(instruction, path, index));
    }
    leaves[&instruction] = std::move(result);
    return !isa<CallBase, AtomicCmpXchgInst, VAArgInst>(instruction);
  }

  DenseMap<Value *, Leaves> leaves;
  SmallVector<Instruction *> replaced;
};

} // namespace

void splitAggregates(Function &kernel) {
  removeUnreachableBlocks(kernel);
  AggregateSplitter().run(kernel);
}

} // namespace weft::prepare
