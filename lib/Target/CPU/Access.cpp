//===- Access.cpp - Loads and stores whose addresses have a known form ----===//
//
// A strip is cut into the longest pieces whose addresses are a scalar plus small constants. Each
// piece is then one broadcast, or one vector access with a shuffle if it is strided.
//
//===----------------------------------------------------------------------===//

#include "Access.h"

#include "Emit.h"
#include "Interleave.h"
#include "Streaming.h"
#include "Strided.h"

using namespace mlir;

namespace weft::cpu {

llvm::Value *evaluateMask(Evaluator &evaluator, Value mask, const Place &place) {
  return mask ? evaluator.evaluate(mask, place) : evaluator.builder.getTrue();
}

SmallVector<int64_t> Access::Piece::owners() const {
  SmallVector<int64_t> lanes(llvm::PowerOf2Ceil(span()), -1);
  for (auto [lane, element] : llvm::enumerate(elements))
    lanes[element] = static_cast<int64_t>(lane);
  return lanes;
}

int64_t Access::Piece::countTouched() const {
  return llvm::count_if(owners(), [](int64_t lane) { return lane >= 0; });
}

Access::Access(Evaluator &evaluator, Operation *op, Value mask, Value data, Place strip)
    : evaluator(evaluator), b(evaluator.builder), op(op), pointers(op->getOperand(0)), mask(mask),
      data(data), isLoad(isa<tt::LoadOp>(op)), strip(std::move(strip)),
      element(b.storedType(evaluator.elementType(data))) {}

llvm::Value *Access::emit() {
  if (strip.lanes() == 1)
    return laneByLane(/*isVolatile=*/false);
  auto lastResort = [&] { return gatherOrScatter(); };
  // A vector of addresses that outlived this search would be computed ahead of every branch, for
  // the sake of the last resort.
  llvm::Value *addresses = nullptr;
  if (b.processor.hasRvv)
    b.inNewScope([&] { addresses = evaluator.evaluate(pointers, strip); });
  if (auto strided = addresses ? findStrided(b, addresses, element) : std::nullopt) {
    auto access = [&] {
      return strided->access(maskAt(strip), isLoad ? nullptr : storedValues(strip));
    };
    return b.choose(strided->holds, access, lastResort, VectorBuilder::Odds::Likely);
  }
  bool isUnderstood = false;
  for (unsigned bits = strip.laneBits; bits >= std::min(leastPieceBits, strip.laneBits); --bits) {
    if (std::optional<Plan> plan = makePlan(bits, std::nullopt))
      return follow(*plan, lastResort, VectorBuilder::Odds::Likely);
    isUnderstood |= bits == rowBits() && evaluator.linearize(pointers, strip.piece(bits, 0));
  }
  return isUnderstood ? lastResort() : emitIrregular();
}

llvm::Value *Access::laneByLane(bool isVolatile) {
  SmallVector<llvm::Value *> operands = {evaluator.evaluate(pointers, strip)};
  if (!isLoad)
    operands.push_back(storedValues(strip));
  return b.forEachLane(strip.lanes(), maskAt(strip), operands, isLoad ? zero(1) : nullptr,
                       [&](ArrayRef<llvm::Value *> lane) -> llvm::Value * {
                         if (isLoad)
                           return b.CreateAlignedLoad(element, lane[0], llvm::Align(), isVolatile);
                         return b.CreateAlignedStore(lane[1], lane[0], llvm::Align());
                       });
}

llvm::Value *Access::maskAt(const Place &place) { return evaluateMask(evaluator, mask, place); }

llvm::Value *Access::zero(unsigned lanes) {
  return llvm::Constant::getNullValue(vectorOf(element, lanes));
}

llvm::Value *Access::storedValues(const Place &place) {
  llvm::Value *values = evaluator.evaluate(data, place);
  return b.CreateCast(llvm::Instruction::ZExt, values, b.storedType(values->getType()));
}

unsigned Access::rowBits() const {
  unsigned bits = 0;
  for (int64_t size : llvm::reverse(tt::getShape(pointers.getType())))
    if (bits <= leastPieceBits)
      bits += llvm::Log2_64(size);
  return std::min({bits, strip.laneBits, llvm::Log2_32(mostMaskLanes)});
}

std::optional<Access::Piece> Access::makePiece(const Place &place, const Linear &address) {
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

std::optional<Access::Plan> Access::makePlan(unsigned pieceBits,
                                             std::optional<int64_t> guessedStep) {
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

llvm::Value *Access::follow(const Plan &plan, Arm otherwise, VectorBuilder::Odds odds) {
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

llvm::Value *Access::touchedElements(const Piece &piece, llvm::Value *active) {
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

llvm::Value *Access::loadPiece(const Piece &piece, llvm::Value *active) {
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

void Access::storePiece(const Piece &piece, llvm::Value *active) {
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
  b.choose(isLines && isAllTrue(active) ? isStreaming(b, op, piece.start) : b.getFalse(), streamed,
           cached);
}

llvm::Value *Access::harmlessAddress() {
  return b.module().getOrInsertGlobal("unused", b.getInt64Ty(), [&] {
    return new llvm::GlobalVariable(b.module(), b.getInt64Ty(), /*isConstant=*/true,
                                    llvm::GlobalValue::PrivateLinkage, b.getInt64(0), "unused");
  });
}

llvm::Value *loadAt(Evaluator &evaluator, tt::LoadOp load, Place place) {
  VectorBuilder &b = evaluator.builder;
  if (place.isUniform())
    place.laneBits = 0;
  Access access(evaluator, load, load.getMask(), load, place);
  llvm::Value *loaded = load.getIsVolatile() ? access.laneByLane(true) : access.emit();
  if (evaluator.elementType(load)->isIntegerTy(1))
    loaded = b.CreateIsNotNull(loaded);
  if (!load.getOther())
    return loaded;
  return b.CreateSelect(evaluator.evaluate(load.getMask(), place), b.widen(loaded, place.lanes()),
                        b.widen(evaluator.evaluate(load.getOther(), place), place.lanes()));
}

void emitStore(Evaluator &evaluator, tt::StoreOp store) {
  Access(evaluator, store, store.getMask(), store.getValue(), evaluator.stripOf(store.getPtr()))
      .emit();
}

} // namespace weft::cpu
