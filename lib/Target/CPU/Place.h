//===- Place.h - Which elements of a tensor a vector holds ----------------===//
//
// Every size in Triton IR is a power of two, so each axis is a field of bits in an element's
// row-major index, and each shape op only drops, adds or moves those bits. A `Place` says where
// each bit comes from: the number of the vector lane, the counter of the enclosing loop, or a
// constant. Reading through a shape op then means changing the place, and costs no code.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "OpKinds.h"

#include "mlir/IR/Value.h"
#include "llvm/ADT/SmallVector.h"

#include <compare>
#include <cstdint>

namespace weft::cpu {

constexpr int64_t cacheLineBytes = 64;

bool isTensor(mlir::Value value);
/// One for a scalar.
int64_t countElements(mlir::Value value);
/// The base-two logarithm of that.
unsigned indexBits(mlir::Value value);

/// The size of what a pointer, or each pointer in a tensor, points to.
unsigned pointeeBytes(mlir::Value pointers);

/// How an element's index divides around one axis, from its low bits to its high ones.
struct AxisBits {
  AxisBits(mlir::Value tensor, unsigned axis);

  unsigned inner = 0;
  unsigned axis = 0;
  unsigned outer = 0;
};

struct IndexBit {
  enum class Source : uint8_t { Constant, Lane, Counter };

  Source source;
  /// The constant, or the position of the bit in the lane number or the counter.
  uint8_t which;

  auto operator<=>(const IndexBit &) const = default;
};

struct Place {
  /// One of the 2^`counterBits` runs of consecutive elements that make up `value`.
  static Place strip(mlir::Value value, unsigned counterBits);

  /// Part `number` of the lanes, when they are cut into runs of 2^`pieceBits`.
  Place piece(unsigned pieceBits, unsigned number) const;
  /// Where the operands of `result`'s op hold these elements of it. For `tt.join`, the lowest bit
  /// of this place picks the operand.
  Place inOperandOf(mlir::Value result) const;

  unsigned lanes() const { return 1U << laneBits; }
  unsigned count(IndexBit::Source source) const;
  /// Whether all lanes hold one element.
  bool isUniform() const { return count(IndexBit::Source::Lane) == 0; }
  /// Whether each element at `other` is also here. Both go by the same counter.
  bool includes(const Place &other) const;
  /// An element's index is the sum of these two and of the counter's share.
  int64_t constantOffset() const;
  llvm::SmallVector<int64_t> laneOffsets() const;

  bool operator<(const Place &other) const {
    return std::tie(laneBits, bits) < std::tie(other.laneBits, other.bits);
  }

  /// From the least significant bit of the index.
  llvm::SmallVector<IndexBit, 16> bits;
  unsigned laneBits = 0;
};

} // namespace weft::cpu
