//===- Term.h - What one thread holds, in terms of other threads' values --===//
//
// A tree, a ladder or a scan combines the copies that several threads hold of one value, its
// *leaf*. A term records whose copies, by which operation and in which order, and so says what the
// code computes however it is spelled. Threads are named by their linear rank in the block.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "weft/Dialect/Simt/SimtDialect.h"
#include "weft/Format/LaunchLimits.h"

#include <bitset>
#include <deque>

namespace weft::simt {

using ThreadSet = std::bitset<maxBlockThreads>;

/// The copies of a leaf that have been combined.
struct Combination {
  ThreadSet threads;
  /// Only kept while balanced.
  unsigned lowestThread = 0;
  /// The type is null for one copy as it is.
  Combiner combiner = Combiner::Add;
  mlir::Type type;
  /// The bits of a constant that has been combined in, and of which repeats change nothing.
  std::optional<uint64_t> constant;
  /// Whether each step joined two like halves, whose ranks differ in the next bit of `order`.
  bool isBalanced = true;
  llvm::SmallVector<int32_t> order;
  /// The shuffle or load that first brought two copies together.
  mlir::Operation *firstExchange = nullptr;
};

/// A number's bits, a combination of a leaf, or neither if nothing is known.
struct Term {
  std::optional<uint64_t> number;
  mlir::Value leaf;
  const Combination *combination = nullptr;
  /// The last shuffle or load on the way from the leaf.
  mlir::Operation *exchange = nullptr;

  bool isKnown() const { return number || combination; }
};

/// One for each thread.
using Terms = std::vector<Term>;

/// A `simt.reduce` that gives a value's terms.
struct RankReduction {
  mlir::Value leaf;
  const Combination *combination = nullptr;
  llvm::SmallVector<int32_t> bits;
  bool isPrefix = false;
  /// The prefix leaves out the thread's own copy.
  bool isExclusive = false;
  /// All threads join their copies in pairs, across `bits` in turn.
  bool isBalanced = false;
};

/// Owns the combinations of the terms that it makes.
class TermAlgebra {
public:
  explicit TermAlgebra(unsigned threadCount);

  Term getCopy(mlir::Value leaf, unsigned thread) const { return {{}, leaf, &copies[thread]}; }
  Term combine(Combiner combiner, mlir::Type type, const Term &a, const Term &b);
  /// For integers.
  Term subtract(mlir::Type type, const Term &a, const Term &b);

  /// The reduction or scan that gives these terms in the `observers`, if there is one.
  std::optional<RankReduction> match(const Terms &terms, const ThreadSet &observers) const;

  /// All threads of the block.
  ThreadSet everyone;

private:
  Term combineWithConstant(Combiner combiner, mlir::Type type, Term term, uint64_t constant);
  /// The threads whose ranks differ from `thread` in no bits but those of `mask`.
  ThreadSet getGroup(unsigned thread, unsigned mask) const;
  /// The bits in which any of `threads` differs from `thread`.
  unsigned getSpread(unsigned thread, const ThreadSet &threads) const;

  std::vector<Combination> copies;
  std::deque<Combination> combinations;
  /// For each bit of a rank, the threads that have it set.
  std::array<ThreadSet, 10> withBit;
};

/// How `op` combines its two operands, if a reduction across threads can do the same: on 32 or 64
/// bits.
std::optional<Combiner> getWideCombiner(mlir::Operation *op);

/// The constant of `type` with these bits.
mlir::TypedAttr getNumberAttr(mlir::Type type, uint64_t bits);

} // namespace weft::simt
