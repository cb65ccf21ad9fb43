//===- Evaluator.h - The elements of a tensor at a place ------------------===//
//
// Gives any elements of any value that has been defined: from registers, from its buffer or, for a
// lazy value, by computing them. An integer or a pointer can also be asked for as one scalar plus a
// constant for each lane, which is what turns an access into a plain vector load or store.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Place.h"
#include "Schedule.h"
#include "VectorBuilder.h"

#include <map>
#include <optional>

namespace weft::cpu {

/// Lane `i` is `base + offsets[i]`, in the wrapping arithmetic of its type, provided that the
/// scalar `holds` is true. A pointer's offsets are in bytes.
struct Linear {
  llvm::Value *base;
  llvm::SmallVector<int64_t> offsets;
  llvm::Value *holds;
};

/// What to expect of a value whose form is unknown, and then test at run time.
struct Guess {
  /// The difference between neighbouring elements.
  int64_t step;
  /// The lanes in which it has to be right.
  llvm::Value *mask;
};

/// Where masks are true.
class TrueMasks {
public:
  void add(mlir::Value mask, const Place &place) { places[mask].push_back(place); }
  bool contains(mlir::Value mask, const Place &place) const;

private:
  llvm::DenseMap<mlir::Value, llvm::SmallVector<Place, 1>> places;
};

class Evaluator {
public:
  Evaluator(VectorBuilder &builder, const Schedule &schedule, llvm::Value *workspace)
      : builder(builder), schedule(schedule), workspace(workspace) {}

  /// The result may be a scalar, if all lanes are equal.
  llvm::Value *evaluate(mlir::Value value, const Place &place);
  /// The current strip of `value`, or outside a nest all of it.
  llvm::Value *evaluate(mlir::Value value) { return evaluate(value, stripOf(value)); }
  /// As `evaluate`, with one lane for each element.
  llvm::Value *evaluateWide(mlir::Value value);
  std::optional<Linear> linearize(mlir::Value value, const Place &place,
                                  std::optional<Guess> guess = std::nullopt);

  /// As `emitElementwise`, but an unknown op goes to `unsupported` and gives zeros.
  llvm::Value *apply(mlir::Operation *op, llvm::ArrayRef<llvm::Value *> operands);

  /// Records the current strip of `value`, and writes it to the value's buffer if it has one.
  void define(mlir::Value value, llvm::Value *strip);

  /// Runs `body` in a loop whose counter has this many bits.
  void forEachStrip(unsigned bits, llvm::function_ref<void()> body);
  /// The memory in which a member passes strips of a partial `result` on to later strips. All
  /// versions of the nest's body share it.
  llvm::Value *carryOf(mlir::Value result, unsigned stripLanes, int64_t stripCount);
  Place stripOf(mlir::Value value) const { return Place::strip(value, counterBits); }
  /// The index, as an `i64`, of the element in lane zero.
  llvm::Value *firstIndex(const Place &place);
  llvm::Type *elementType(mlir::Value value) const;

  /// Null if the value has no buffer.
  llvm::Value *bufferOf(mlir::Value value);
  /// A new array in the workspace.
  llvm::Value *allocate(llvm::Type *element, int64_t count);
  uint64_t workspaceBytes() const { return usedBytes; }

  VectorBuilder &builder;
  const Schedule &schedule;
  /// The `i64` counter of the enclosing nest.
  llvm::Value *counter = nullptr;
  unsigned counterBits = 0;
  /// What is known of masks in the code being emitted.
  TrueMasks trueMasks;
  llvm::SetVector<mlir::Operation *> unsupported;

private:
  /// Results that are still in scope.
  template <typename Result>
  using Cache = std::map<std::pair<void *, Place>, std::pair<Result, unsigned>>;

  template <typename Result>
  Result memoize(Cache<Result> &cache, mlir::Value value, const Place &place,
                 llvm::function_ref<Result()> compute) {
    std::pair key(value.getAsOpaquePointer(), place);
    if (auto found = cache.find(key); found != cache.end() && builder.isOpen(found->second.second))
      return found->second.first;
    Result result = compute();
    cache[key] = {result, builder.currentScope()};
    return result;
  }

  llvm::Value *compute(mlir::Value lazy, const Place &place);
  llvm::Value *computeJoin(tt::JoinOp join, const Place &place);
  llvm::Value *computeConstant(mlir::Attribute constant, mlir::Value value, const Place &place);
  llvm::Value *read(mlir::Value value, const Place &place);
  llvm::Value *readArray(mlir::Value value, llvm::Value *array, const Place &place);

  llvm::Value *workspace;
  uint64_t usedBytes = 0;
  llvm::DenseMap<mlir::Value, llvm::Value *> buffers;
  /// The results of straight ops, and the strips computed so far in the current nest.
  llvm::DenseMap<mlir::Value, llvm::Value *> wholes, strips;
  llvm::DenseMap<mlir::Value, llvm::Value *> carries;
  llvm::BasicBlock *beforeNest = nullptr;
  /// Copies in memory of constants and of `wholes`, for readers whose position is a variable.
  llvm::DenseMap<mlir::Value, llvm::Value *> arrays;
  Cache<llvm::Value *> values;
  Cache<std::optional<Linear>> linears;
};

} // namespace weft::cpu
