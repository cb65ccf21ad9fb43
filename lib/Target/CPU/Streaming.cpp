//===- Streaming.cpp - Stores that go around the caches -------------------===//
//
// An ordinary store first reads its line from memory. An output too large for the caches gains
// nothing by that, so its whole lines are written with non-temporal stores. The grid's size decides
// at run time.
//
// Such stores are not ordered with others, so a kernel that may signal to another program gets
// none.
//
//===----------------------------------------------------------------------===//

#include "Streaming.h"

#include "Origin.h"
#include "Place.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

namespace weft::cpu {

/// On a store: in a grid of at least this many programs, it streams.
constexpr StringLiteral streamsFromAttr = "cpu.streams_from";

/// About what a last-level cache holds.
constexpr int64_t cachedBytes = 32 << 20;
/// Each one is compiled twice, which is too dear in a long unrolled kernel.
constexpr size_t mostStores = 32;

static bool maySignal(Operation *op) {
  auto load = dyn_cast<tt::LoadOp>(op);
  return load ? load.getIsVolatile() : isa<tt::AtomicRMWOp, tt::AtomicCASOp>(op);
}

void markStreamingStores(tt::FuncOp function) {
  DenseSet<Value> loaded;
  SmallVector<tt::StoreOp> stores;
  bool signals = false;
  function.walk([&](Operation *op) {
    signals |= maySignal(op);
    if (auto load = dyn_cast<tt::LoadOp>(op))
      loaded.insert(findRoot(load.getPtr()));
    // A loop's stores would need its trips counted.
    if (isa<tt::StoreOp>(op) && !op->getParentOfType<LoopLikeOpInterface>())
      stores.push_back(cast<tt::StoreOp>(op));
  });
  if (signals || stores.size() > mostStores)
    return;
  for (tt::StoreOp store : stores) {
    Value root = findRoot(store.getPtr());
    int64_t bytes = int64_t{pointeeBytes(store.getPtr())} << indexBits(store.getPtr());
    if (root && !loaded.contains(root) && bytes >= cacheLineBytes)
      store->setAttr(streamsFromAttr, Builder(store).getI64IntegerAttr(cachedBytes / bytes + 1));
  }
}

/// Reads the grid that the entry point is given.
static llvm::Value *hasPrograms(VectorBuilder &b, int64_t least) {
  llvm::Value *grid = b.GetInsertBlock()->getParent()->getArg(1), *programs = b.getInt64(1);
  for (unsigned axis = 0; axis < 3; ++axis) {
    llvm::LoadInst *size =
        b.CreateLoad(b.getInt32Ty(), b.CreateConstGEP1_32(b.getInt32Ty(), grid, axis));
    size->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(b.getContext(), {}));
    programs = b.CreateMul(programs, b.CreateZExt(size, b.getInt64Ty()));
  }
  return b.CreateICmpUGE(programs, b.getInt64(least));
}

llvm::Value *isStreaming(VectorBuilder &b, Operation *op, llvm::Value *address) {
  auto least = op->getAttrOfType<IntegerAttr>(streamsFromAttr);
  if (!least)
    return b.getFalse();
  llvm::Value *inLine = b.CreateAnd(b.CreatePtrToInt(address, b.getInt64Ty()), cacheLineBytes - 1);
  return b.CreateAnd(hasPrograms(b, least.getInt()), b.CreateIsNull(inLine));
}

void storeStreaming(VectorBuilder &b, llvm::Value *values, llvm::Value *address) {
  unsigned lanes = cacheLineBytes / b.storedBytes(values->getType()->getScalarType());
  for (unsigned first = 0; first < laneCount(values); first += lanes)
    b.CreateAlignedStore(b.slice(values, first, lanes),
                         b.CreatePtrAdd(address, b.getInt64(first / lanes * cacheLineBytes)),
                         llvm::Align(cacheLineBytes))
        ->setMetadata(
            llvm::LLVMContext::MD_nontemporal,
            llvm::MDNode::get(b.getContext(), llvm::ConstantAsMetadata::get(b.getInt32(1))));
}

void finishStreaming(VectorBuilder &b, tt::FuncOp function) {
  int64_t least = INT64_MAX;
  function.walk([&](tt::StoreOp store) {
    if (auto from = store->getAttrOfType<IntegerAttr>(streamsFromAttr))
      least = std::min(least, from.getInt());
  });
  if (least != INT64_MAX)
    b.ifThen(hasPrograms(b, least),
             [&] { b.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent); });
}

} // namespace weft::cpu
