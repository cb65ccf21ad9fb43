//===- Access.cpp - Loads and stores --------------------------------------===//
//
// A strip is cut into the longest pieces whose addresses are a scalar plus small constants. Each
// piece is then one broadcast, or one vector access with a shuffle if it is strided. Addresses
// whose form is unknown are tested at run time for being consecutive or equal, which costs far
// less than the gather or scatter that remains as the last resort.
//
//===----------------------------------------------------------------------===//

#include "Emit.h"
#include "Interleave.h"
#include "Streaming.h"

using namespace mlir;

namespace weft::cpu {

llvm::Value *evaluateMask(Evaluator &evaluator, Value mask, const Place &place) {
  return mask ? evaluator.evaluate(mask, place) : evaluator.builder.getTrue();
}

namespace {

/// The most elements that one access may span, for each lane that it serves.
constexpr unsigned longestStride = 4;
/// Below this, a piece saves nothing over a gather.
constexpr unsigned leastPieceBits = 2;

struct Piece {
  Place place;
  /// The lowest address, and each lane's distance from it in elements.
  llvm::Value *start;
  SmallVector<int64_t> elements;

  bool isUniform() const { return llvm::all_equal(elements); }
  int64_t span() const { return *llvm::max_element(elements) + 1; }
  /// The lane that touches each element, or -1, for a power-of-two number of elements.
  SmallVector<int64_t> owners() const {
    SmallVector<int64_t> lanes(llvm::PowerOf2Ceil(span()), -1);
    for (auto [lane, element] : llvm::enumerate(elements))
      lanes[element] = static_cast<int64_t>(lane);
    return lanes;
  }
  int64_t countTouched() const {
    return llvm::count_if(owners(), [](int64_t lane) { return lane >= 0; });
  }
  bool hasRepeats() const { return countTouched() < std::ssize(elements); }
};

/// A way to make the access, if `holds` is true at run time.
struct Plan {
  SmallVector<Piece> pieces;
  llvm::Value *holds;
};

class Access {
public:
  Access(Evaluator &evaluator, Operation *op, Value mask, Value data)
      : evaluator(evaluator), b(evaluator.builder), op(op), pointers(op->getOperand(0)), mask(mask),
        data(data), isLoad(isa<tt::LoadOp>(op)), strip(evaluator.stripOf(pointers)),
        element(b.storedType(evaluator.elementType(data))) {}

  /// Gives a load's lanes, which hold anything where the mask is false.
  llvm::Value *emit() {
    if (strip.lanes() == 1)
      return laneByLane(/*isVolatile=*/false);
    auto lastResort = [&] { return gatherOrScatter(); };
    bool isUnderstood = false;
    for (unsigned bits = strip.laneBits; bits >= std::min(leastPieceBits, strip.laneBits); --bits) {
      if (std::optional<Plan> plan = makePlan(bits, std::nullopt))
        return follow(*plan, lastResort, VectorBuilder::Odds::Likely);
      isUnderstood |= bits == rowBits() && evaluator.linearize(pointers, strip.piece(bits, 0));
    }
    if (isUnderstood)
      return lastResort();
    auto ifInRuns = [&] { return accessRuns(lastResort); };
    auto ifEqual = [&] { return isLoad ? guess(0, ifInRuns) : ifInRuns(); };
    return guess(b.storedBytes(element), ifEqual);
  }

  llvm::Value *laneByLane(bool isVolatile) {
    SmallVector<llvm::Value *> operands = {evaluator.evaluate(pointers)};
    if (!isLoad)
      operands.push_back(storedValues(strip));
    return b.forEachLane(strip.lanes(), maskAt(strip), operands, isLoad ? zero(1) : nullptr,
                         [&](ArrayRef<llvm::Value *> lane) -> llvm::Value * {
                           if (isLoad)
                             return b.CreateAlignedLoad(element, lane[0], llvm::Align(),
                                                        isVolatile);
                           return b.CreateAlignedStore(lane[1], lane[0], llvm::Align());
                         });
  }

private:
  llvm::Value *maskAt(const Place &place) { return evaluateMask(evaluator, mask, place); }
  llvm::Value *zero(unsigned lanes) {
    return llvm::Constant::getNullValue(vectorOf(element, lanes));
  }
  llvm::Value *storedValues(const Place &place) {
    llvm::Value *values = evaluator.evaluate(data, place);
    return b.CreateCast(llvm::Instruction::ZExt, values, b.storedType(values->getType()));
  }

  /// The lanes that are likely to be regular together: a row, unless rows are very short.
  unsigned rowBits() const {
    unsigned bits = 0;
    for (int64_t size : llvm::reverse(tt::getShape(pointers.getType())))
      if (bits <= leastPieceBits)
        bits += llvm::Log2_64(size);
    return std::min({bits, strip.laneBits, llvm::Log2_32(mostMaskLanes)});
  }

  std::optional<Piece> makePiece(const Place &place, const Linear &address) {
    int64_t bytes = b.storedBytes(element), lowest = *llvm::min_element(address.offsets);
    Piece piece{place, b.CreatePtrAdd(address.base, b.getInt64(lowest)), {}};
    for (int64_t offset : address.offsets) {
      uint64_t distance = static_cast<uint64_t>(offset) - lowest;
      if (distance % bytes != 0 ||
          distance / bytes >= std::min(longestStride * place.lanes(), mostMaskLanes))
        return std::nullopt;
      piece.elements.push_back(static_cast<int64_t>(distance) / bytes);
    }
    bool areTriples =
        op->hasAttr(storesTriplesAttr) && 4 * piece.countTouched() == 3 * int64_t{place.lanes()};
    if (!isLoad && ((piece.hasRepeats() && !areTriples) ||
                    (piece.span() != place.lanes() && !b.hasMaskedAccess(element))))
      return std::nullopt;
    return piece;
  }

  std::optional<Plan> makePlan(unsigned pieceBits, std::optional<int64_t> guessedStep) {
    Plan plan{{}, b.getTrue()};
    for (unsigned number = 0; number < strip.lanes() >> pieceBits; ++number) {
      Place place = strip.piece(pieceBits, number);
      std::optional<Guess> guess;
      if (guessedStep)
        guess = {*guessedStep, maskAt(place)};
      std::optional<Linear> address = evaluator.linearize(pointers, place, guess);
      std::optional<Piece> piece = address ? makePiece(place, *address) : std::nullopt;
      if (!piece)
        return std::nullopt;
      plan.holds = b.CreateAnd(plan.holds, address->holds);
      if (!piece->isUniform() && !b.hasMaskedAccess(element))
        plan.holds = b.CreateAnd(plan.holds, b.all(maskAt(place)));
      plan.pieces.push_back(*piece);
    }
    return plan;
  }

  llvm::Value *guess(int64_t stepBytes, VectorBuilder::Arm otherwise) {
    // Strided lanes span too much for one piece until the pieces are shorter.
    for (unsigned bits :
         {rowBits(), std::min(rowBits(), llvm::Log2_32(mostMaskLanes / longestStride))})
      if (std::optional<Plan> plan = makePlan(bits, stepBytes))
        return follow(*plan, otherwise, VectorBuilder::Odds::Even);
    return otherwise();
  }

  /// The lanes that seem not to follow on from their neighbour. Looking at the offsets, where they
  /// are all that varies, leaves them narrow for the gather that may come next.
  llvm::Value *findBreaks() {
    auto advance = pointers.getDefiningOp<tt::AddPtrOp>();
    bool hasOneBase = advance && advance.getPtr().getDefiningOp<tt::SplatOp>();
    llvm::Value *positions = evaluator.evaluateWide(hasOneBase ? advance.getOffset() : pointers);
    if (!hasOneBase)
      positions = b.CreatePtrToInt(positions, vectorOf(b.getInt64Ty(), strip.lanes()));
    int64_t step = hasOneBase ? 1 : b.storedBytes(element);
    SmallVector<int64_t> before = {0}, steps(strip.lanes(), step);
    llvm::append_range(before, llvm::seq<int64_t>(strip.lanes() - 1));
    steps.front() = 0;
    return b.CreateICmpNE(b.CreateSub(positions, b.pick(positions, before)),
                          b.constants(positions->getType()->getScalarType(), steps));
  }

  /// Makes one masked access for each run of consecutive addresses, if there are only a few. Rows
  /// of a tile whose width is not a power of two, and clamped borders, give such runs.
  llvm::Value *accessRuns(VectorBuilder::Arm otherwise) {
    constexpr unsigned lanesPerBreak = 8;
    unsigned lanes = strip.lanes();
    if (lanes < lanesPerBreak || lanes > mostMaskLanes || !b.hasMaskedAccess(element))
      return otherwise();
    llvm::Value *active = b.widen(maskAt(strip), lanes);
    auto asBits = [&](llvm::Value *some) { return b.CreateBitCast(some, b.getIntNTy(lanes)); };
    llvm::Value *count =
        b.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, asBits(b.CreateAnd(findBreaks(), active)));
    llvm::Value *areFew = b.CreateICmpULE(count, b.getIntN(lanes, lanes / lanesPerBreak));

    auto runByRun = [&]() -> llvm::Value * {
      // The lanes of a run agree on where lane zero would be.
      auto back = llvm::map_to_vector(strip.laneOffsets(), std::negate<>());
      llvm::Value *starts = b.elementAddress(element, evaluator.evaluate(pointers),
                                             b.constants(b.getInt64Ty(), back));
      llvm::Type *type = vectorOf(element, lanes);
      llvm::Value *array = b.spill(starts), *slot = b.stackSlot(type);
      b.CreateStore(isLoad ? zero(lanes) : b.widen(storedValues(strip), lanes), slot);
      b.forEachSetBit(asBits(active), [&](llvm::Value *lane) {
        llvm::Value *start = b.gatherArray(b.getPtrTy(), array, lane),
                    *values = b.CreateLoad(type, slot);
        llvm::Value *run = b.CreateAnd(b.CreateICmpEQ(starts, b.widen(start, lanes)), active);
        if (isLoad)
          b.CreateStore(b.CreateMaskedLoad(type, start, llvm::Align(), run, values), slot);
        else
          b.CreateMaskedStore(values, start, llvm::Align(), run);
        return asBits(run);
      });
      return isLoad ? b.CreateLoad(type, slot) : nullptr;
    };
    return b.choose(b.CreateAnd(areFew, b.any(active)), runByRun, otherwise);
  }

  llvm::Value *follow(const Plan &plan, VectorBuilder::Arm otherwise, VectorBuilder::Odds odds) {
    auto accessPieces = [&](bool isFull) -> llvm::Value * {
      SmallVector<llvm::Value *> loaded;
      for (const Piece &piece : plan.pieces) {
        bool ignoresMask = isFull || (!piece.isUniform() && !b.hasMaskedAccess(element));
        llvm::Value *active = ignoresMask ? b.getTrue() : maskAt(piece.place);
        if (isLoad)
          loaded.push_back(loadPiece(piece, active));
        else
          storePiece(piece, active);
      }
      return isLoad ? b.concatenate(loaded, plan.pieces.front().place.lanes()) : nullptr;
    };
    auto regular = [&] {
      if (isLoad || b.hasMaskRegisters() || !b.hasMaskedAccess(element))
        return accessPieces(false);
      // A store whose mask is an ordinary vector is many times slower than a plain one.
      return b.choose(
          b.all(maskAt(strip)), [&] { return accessPieces(true); },
          [&] { return accessPieces(false); });
    };
    return b.choose(plan.holds, regular, otherwise, odds);
  }

  /// Which of the elements in `piece.owners()` an active lane touches.
  llvm::Value *touchedElements(const Piece &piece, llvm::Value *active) {
    SmallVector<int64_t> owners = piece.owners();
    llvm::Value *touched = b.widen(b.pick(active, owners), owners.size());
    // Lanes that share an element are merged in as many rounds as the most shared one needs.
    SmallVector<bool> isMerged(piece.elements.size());
    for (bool again = piece.hasRepeats() && laneCount(active) > 1; again;) {
      for (int64_t &owner : owners)
        if (owner >= 0)
          isMerged[std::exchange(owner, -1)] = true;
      again = false;
      for (auto [lane, at] : llvm::enumerate(piece.elements))
        if (!isMerged[lane]) {
          owners[at] = static_cast<int64_t>(lane);
          again = true;
        }
      touched = b.CreateOr(touched, b.widen(b.pick(active, owners), owners.size()));
    }
    return touched;
  }

  llvm::Value *loadPiece(const Piece &piece, llvm::Value *active) {
    if (piece.isUniform()) {
      llvm::Value *address = b.CreateSelect(b.any(active), piece.start, harmlessAddress());
      return b.CreateAlignedLoad(element, address, llvm::Align());
    }
    // The gaps between active lanes lie in the same pages as they do.
    int64_t span = piece.span();
    bool readsGaps = isAllTrue(active);
    if (readsGaps && (llvm::isPowerOf2_64(span) || !b.hasMaskedAccess(element)))
      return b.pick(b.readArray(element, piece.start, span), piece.elements);
    llvm::Value *touched = touchedElements(piece, active), *none = zero(laneCount(touched));
    return b.pick(b.CreateMaskedLoad(none->getType(), piece.start, llvm::Align(), touched, none),
                  piece.elements);
  }

  void storePiece(const Piece &piece, llvm::Value *active) {
    SmallVector<int64_t> owners = piece.owners();
    llvm::Value *values = b.widen(b.pick(storedValues(piece.place), owners), owners.size());
    llvm::Value *touched = touchedElements(piece, active);
    auto cached = [&] {
      if (isAllTrue(touched))
        b.writeArray(values, piece.start);
      else
        b.CreateMaskedStore(values, piece.start, llvm::Align(), touched);
      return nullptr;
    };
    auto streamed = [&] {
      storeStreaming(b, b.slice(values, 0, piece.span()), piece.start);
      return nullptr;
    };
    bool isLines = piece.span() == piece.countTouched() &&
                   piece.span() * b.storedBytes(element) % cacheLineBytes == 0;
    b.choose(isLines && isAllTrue(active) ? isStreaming(b, op, piece.start) : b.getFalse(),
             streamed, cached);
  }

  llvm::Value *harmlessAddress() {
    return b.module().getOrInsertGlobal("unused", b.getInt64Ty(), [&] {
      return new llvm::GlobalVariable(b.module(), b.getInt64Ty(), /*isConstant=*/true,
                                      llvm::GlobalValue::PrivateLinkage, b.getInt64(0), "unused");
    });
  }

  llvm::Value *gatherOrScatter() {
    unsigned lanes = strip.lanes();
    llvm::Value *addresses = evaluator.evaluate(pointers), *active = b.widen(maskAt(strip), lanes);
    bool isSparse = isa<llvm::Constant>(active) && !isAllTrue(active);
    if (laneCount(addresses) == 1 || isSparse || lanes < 8 || lanes > mostMaskLanes ||
        !(isLoad ? b.hasGather(element) : b.hasScatter(element)))
      return laneByLane(/*isVolatile=*/false);
    if (isLoad)
      return b.CreateMaskedGather(vectorOf(element, lanes), addresses, llvm::Align(), active,
                                  zero(lanes));
    b.CreateMaskedScatter(b.widen(storedValues(strip), lanes), addresses, llvm::Align(), active);
    return nullptr;
  }

  Evaluator &evaluator;
  VectorBuilder &b;
  Operation *op;
  Value pointers, mask, data;
  bool isLoad;
  Place strip;
  llvm::Type *element;
};

} // namespace

void emitLoad(Evaluator &evaluator, tt::LoadOp load) {
  VectorBuilder &b = evaluator.builder;
  Access access(evaluator, load, load.getMask(), load);
  llvm::Value *loaded = load.getIsVolatile() ? access.laneByLane(true) : access.emit();
  if (evaluator.elementType(load)->isIntegerTy(1))
    loaded = b.CreateIsNotNull(loaded);
  if (load.getOther())
    loaded = b.CreateSelect(evaluator.evaluate(load.getMask()),
                            b.widen(loaded, evaluator.stripOf(load).lanes()),
                            evaluator.evaluateWide(load.getOther()));
  evaluator.define(load, loaded);
}

void emitStore(Evaluator &evaluator, tt::StoreOp store) {
  Access(evaluator, store, store.getMask(), store.getValue()).emit();
}

} // namespace weft::cpu
