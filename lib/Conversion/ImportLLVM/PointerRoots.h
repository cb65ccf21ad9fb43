//===- PointerRoots.h - What each LLVM pointer is an offset from ----------===//
#pragma once

#include "weft/Dialect/Simt/SimtDialect.h"
#include "weft/Prepare/Prepare.h"

#include "llvm/IR/Function.h"

namespace weft::simt {

/// An argument, a variable or an alloca; or, with no object, the whole of a space.
struct Root {
  Space space = Space::Generic;
  const llvm::Value *object = nullptr;
  bool operator==(const Root &) const = default;
};

class PointerRoots {
public:
  explicit PointerRoots(const llvm::Function &function);

  /// The narrowest root that covers everything `pointer` may be derived from.
  Root getRoot(const llvm::Value *pointer) const { return find(pointer).value_or(Root()); }
  /// What the bits of a pointer of this type are relative to.
  static Root getRootOfBits(const llvm::Type *pointerType);

  struct Extent {
    uint64_t startBytes = 0;
    std::optional<uint64_t> sizeBytes;
  };
  /// Where the root lies in its space.
  Extent getExtent(Root root) const { return extents.lookup(root.object); }
  /// Dynamic shared memory starts here.
  uint64_t getStaticSharedBytes() const { return sharedBytes; }
  uint64_t getLocalBytes() const { return localBytes; }

private:
  std::optional<Root> find(const llvm::Value *pointer) const;
  std::optional<Root> derive(const llvm::Instruction &instruction) const;
  void layOut(const llvm::Function &function);

  llvm::DenseMap<const llvm::Value *, Root> derived;
  llvm::DenseMap<const llvm::Value *, Extent> extents;
  uint64_t sharedBytes = 0;
  uint64_t localBytes = 0;
};

} // namespace weft::simt
