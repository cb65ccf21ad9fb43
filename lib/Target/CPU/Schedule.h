//===- Schedule.h - Which ops share a loop, and which values need memory --===//
//
// An op is one of three kinds.
//
// - A *lazy* op gets no code of its own: each reader computes the elements that it wants. Shape
//   ops, constants and cheap integer arithmetic are lazy, so indices and masks are never stored.
// - A *straight* op runs once, on scalars or on tensors small enough for registers.
// - Any other is a member of a *nest*: one loop that runs all its members on one strip of
//   consecutive elements after another.
//
// A loop that StripLoops.h has marked is one member, and all the ops in its body are lazy.
//
// A member's result gets a buffer only if it is read outside the nest. Accesses keep their order
// within a lane, and only a barrier orders different lanes.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Dialect/Triton/TritonDialect.h"

#include "llvm/ADT/MapVector.h"

#include <map>
#include <vector>

namespace weft::cpu {

/// Base-two logarithms of numbers of lanes.
struct StripSizes {
  unsigned stripBits;
  /// Tensors up to this size stay in registers.
  unsigned residentBits;
};

struct Stage {
  /// Straight ops, which include control flow and `tt.dot`. They run before the nest.
  llvm::SmallVector<mlir::Operation *> straight;
  llvm::SmallVector<mlir::Operation *> nest;
  /// The nest has 2^`counterBits` strips.
  unsigned counterBits = 0;
  /// If there are any, a strip in which all of these masks are false needs no work.
  llvm::SmallVector<mlir::Value> guards;
};

/// The identity op with which the schedule gives a value a place in memory.
using CopyOp = mlir::UnrealizedConversionCastOp;

/// What `scf.while` passes to its second region and its results is what its condition was given.
mlir::Value skipForwarding(mlir::Value value);

/// Whether each strip of the result needs only the same strip of the source.
bool staysInStrip(tt::GatherOp gather, unsigned counterBits);

class Schedule {
public:
  /// Adds `CopyOp`s to `function`.
  Schedule(tt::FuncOp function, StripSizes sizes);

  bool isLazy(mlir::Value value) const { return lazy.contains(value); }
  bool isResident(mlir::Value value) const;
  bool isStripLoop(mlir::Operation *op) const;
  /// The stages of the block's ops, apart from its last `scf.yield`. The first block of an
  /// `scf.while` has those of both regions, with the `scf.condition` between them.
  llvm::ArrayRef<Stage> stagesOf(mlir::Block *block) const { return stages.at(block); }
  /// The value whose buffer holds `value`, or null. Control flow passes a tensor that is not
  /// resident by having its producer write to the buffer of the argument or result.
  mlir::Value bufferOf(mlir::Value value) const { return buffers.lookup(value); }

  /// The values with code of their own that a value is computed from. Each has the number of high
  /// index bits that reach it unchanged: a nest with no more counter bits reads it strip for strip.
  using Leaves = llvm::SmallMapVector<mlir::Value, unsigned, 4>;
  Leaves leavesOf(mlir::Value value) const;

private:
  class BodyPlanner;

  void findLazyValues(tt::FuncOp function);
  Leaves leavesOfOperands(mlir::Operation *op) const;
  void plan(mlir::Operation *op);
  void findGuards(Stage &stage) const;

  StripSizes sizes;
  llvm::DenseMap<mlir::Value, Leaves> lazy;
  llvm::DenseMap<mlir::Value, mlir::Value> buffers;
  /// The nest of each member, named by its first member.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> nestOf;
  std::map<mlir::Block *, std::vector<Stage>> stages;
};

} // namespace weft::cpu
