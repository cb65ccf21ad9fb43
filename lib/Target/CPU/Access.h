//===- Access.h - The current strip of one load or store ------------------===//
//
// Access.cpp serves the addresses whose form is proven, and IrregularAccess.cpp the others.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "Evaluator.h"
#include "Offsets.h"

namespace weft::cpu {

class Access {
public:
  Access(Evaluator &evaluator, mlir::Operation *op, mlir::Value mask, mlir::Value data,
         Place strip);

  /// Gives a load's lanes, which hold anything where the mask is false.
  llvm::Value *emit();
  llvm::Value *laneByLane(bool isVolatile);

private:
  using Arm = VectorBuilder::Arm;

  /// The most elements that one access may span, for each lane that it serves.
  static constexpr unsigned longestStride = 4;
  /// Below this, a piece saves nothing over a gather.
  static constexpr unsigned leastPieceBits = 2;

  /// Lanes that one vector access serves.
  struct Piece {
    Place place;
    /// The lowest address, and each lane's distance from it in elements.
    llvm::Value *start;
    llvm::SmallVector<int64_t> elements;

    bool isUniform() const { return llvm::all_equal(elements); }
    int64_t span() const { return *llvm::max_element(elements) + 1; }
    /// The lane that touches each element, or -1, for a power-of-two number of elements.
    llvm::SmallVector<int64_t> owners() const;
    int64_t countTouched() const;
    bool hasRepeats() const { return countTouched() < std::ssize(elements); }
  };

  /// A way to make the access, if `holds` is true at run time.
  struct Plan {
    llvm::SmallVector<Piece> pieces;
    llvm::Value *holds;
  };

  llvm::Value *maskAt(const Place &place);
  llvm::Value *zero(unsigned lanes);
  llvm::Value *storedValues(const Place &place);
  /// The lanes that are likely to be regular together: a row, unless rows are very short.
  unsigned rowBits() const;
  std::optional<Piece> makePiece(const Place &place, const Linear &address);
  std::optional<Plan> makePlan(unsigned pieceBits, std::optional<int64_t> guessedStep);
  llvm::Value *follow(const Plan &plan, Arm otherwise, VectorBuilder::Odds odds);
  /// Which of the elements in `piece.owners()` an active lane touches.
  llvm::Value *touchedElements(const Piece &piece, llvm::Value *active);
  llvm::Value *loadPiece(const Piece &piece, llvm::Value *active);
  void storePiece(const Piece &piece, llvm::Value *active);
  llvm::Value *harmlessAddress();

  /// Each of these but the last tests for one kind of addresses at run time.
  llvm::Value *emitIrregular();
  llvm::Value *guess(int64_t stepBytes, Arm otherwise);
  llvm::Value *accessTwoRuns(int64_t stepBytes, Arm otherwise);
  llvm::Value *accessRuns(Arm otherwise);
  llvm::Value *loadWindows(Arm otherwise);
  llvm::Value *gatherOrScatter();
  llvm::Value *findBreaks();
  /// The strip in parts of one register and at most one row. Empty if an address has no one base.
  llvm::SmallVector<std::pair<Place, Offsets>> splitIntoRegisters();

  Evaluator &evaluator;
  VectorBuilder &b;
  mlir::Operation *op;
  mlir::Value pointers, mask, data;
  bool isLoad;
  Place strip;
  llvm::Type *element;
};

} // namespace weft::cpu
