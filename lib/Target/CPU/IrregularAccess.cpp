//===- IrregularAccess.cpp - Loads and stores whose form is not proven ----===//
//
// Tests at run time cost far less than the gather or scatter that remains as the last resort. How
// the addresses are computed says which tests are likely to pass.
//
//===----------------------------------------------------------------------===//

#include "Access.h"
#include "Origin.h"
#include "Stride.h"

using namespace mlir;

namespace weft::cpu {

llvm::Value *Access::emitIrregular() {
  auto lastResort = [&] { return gatherOrScatter(); };
  auto ifInRuns = [&] { return accessRuns(lastResort); };
  Trend trend = estimateTrend(pointers);
  int64_t bytes = b.storedBytes(element);
  if (trend.stride && trend.hasRows)
    return guess(*trend.stride, [&] { return accessTwoRuns(*trend.stride, ifInRuns); });
  if (trend.stride)
    return guess(*trend.stride, ifInRuns);
  // With RVV a test takes as long as an indexed access, and for computed addresses it seldom
  // passes.
  if (b.processor.hasRvv && !dependsOnData(pointers))
    return lastResort();
  if (!isLoad)
    return guess(bytes, ifInRuns);
  return guess(
      bytes, [&] { return dependsOnData(pointers) ? guess(0, ifInRuns) : loadWindows(ifInRuns); });
}

llvm::Value *Access::guess(int64_t stepBytes, Arm otherwise) {
  // Strided lanes span too much for one piece until the pieces are shorter.
  for (unsigned bits :
       {rowBits(), std::min(rowBits(), llvm::Log2_32(mostMaskLanes / longestStride))})
    if (std::optional<Plan> plan = makePlan(bits, stepBytes))
      return follow(*plan, otherwise, VectorBuilder::Odds::Even);
  return otherwise();
}

SmallVector<std::pair<Place, Offsets>> Access::splitIntoRegisters() {
  unsigned bits = std::min(rowBits(), llvm::Log2_32(b.registerBits() / 32));
  SmallVector<std::pair<Place, Offsets>> parts;
  for (unsigned number = 0; bits >= leastPieceBits && number < strip.lanes() >> bits; ++number) {
    Place place = strip.piece(bits, number);
    std::optional<Offsets> offsets = splitAddresses(evaluator, pointers, place);
    if (!offsets)
      return {};
    parts.emplace_back(place, *offsets);
  }
  return parts;
}

/// A flat index that is divided into rows gives a register the end of one row and the start of the
/// next. Two masked accesses serve that, with no loop.
llvm::Value *Access::accessTwoRuns(int64_t stepBytes, Arm otherwise) {
  int64_t bytes = b.storedBytes(element);
  if (!b.hasMaskedAccess(element) || stepBytes % bytes != 0)
    return otherwise();
  SmallVector<std::pair<Piece, llvm::Value *>> runs;
  llvm::Value *holds = b.getTrue();
  for (const auto &[place, offsets] : splitIntoRegisters()) {
    unsigned lanes = place.lanes();
    auto multiplesOf = [&](int64_t step) {
      return llvm::map_to_vector(llvm::seq<int64_t>(lanes), [&](int64_t i) { return i * step; });
    };
    // The lanes of a run agree on where lane zero would be.
    llvm::Type *word = offsets.indices->getType()->getScalarType();
    llvm::Value *starts =
        b.CreateSub(offsets.indices, b.constants(word, multiplesOf(stepBytes / bytes)));
    llvm::Value *remaining = b.widen(maskAt(place), lanes);
    for (unsigned lane : {0U, lanes - 1}) {
      llvm::Value *start = b.slice(starts, lane, 1);
      std::optional<Piece> piece = makePiece(
          place, {b.elementAddress(element, offsets.base, start), multiplesOf(stepBytes), nullptr});
      if (!piece)
        return otherwise();
      llvm::Value *inRun = b.CreateICmpEQ(starts, b.widen(start, lanes));
      runs.emplace_back(*piece, b.CreateAnd(remaining, inRun));
      remaining = b.CreateAnd(remaining, b.CreateNot(inRun));
      // No index wraps within a run that starts far from the ends of its range.
      if (word->isIntegerTy(32))
        holds = b.CreateAnd(holds, b.CreateIsNotNeg(b.CreateAdd(start, b.getInt32(1 << 30))));
    }
    holds = b.CreateAnd(holds, b.CreateNot(b.any(remaining)));
  }
  if (runs.empty())
    return otherwise();

  auto runByRun = [&]() -> llvm::Value * {
    unsigned lanes = runs.front().first.place.lanes();
    SmallVector<llvm::Value *> loaded;
    for (auto [number, run] : llvm::enumerate(runs)) {
      auto &[piece, active] = run;
      if (!isLoad)
        storePiece(piece, active);
      else if (llvm::Value *values = b.widen(loadPiece(piece, active), lanes); number % 2 == 0)
        loaded.push_back(values);
      else
        loaded.back() = b.CreateSelect(active, values, loaded.back());
    }
    return isLoad ? b.concatenate(loaded, lanes) : nullptr;
  };
  return b.choose(holds, runByRun, otherwise, VectorBuilder::Odds::Likely);
}

/// Resampling, and the exchanges of a sorting network, read neighbours in no simple order. They are
/// picked from the two registers' worth of memory that starts at the lowest.
llvm::Value *Access::loadWindows(Arm otherwise) {
  constexpr int64_t pageBytes = 4096;
  if (!b.permutesQuickly(element) || (1U << rowBits()) < b.registerBits() / 32)
    return otherwise();
  unsigned lanes = b.registerBits() / 32, window = 2 * lanes;
  SmallVector<Offsets> windows;
  llvm::Value *holds = b.getTrue();
  for (const auto &[place, offsets] : splitIntoRegisters()) {
    llvm::Type *type = offsets.indices->getType();
    llvm::Value *active = b.widen(maskAt(place), lanes);
    llvm::Value *highest =
        llvm::ConstantInt::get(type, APInt::getSignedMaxValue(type->getScalarSizeInBits()));
    llvm::Value *lowest =
        b.CreateIntMinReduce(b.CreateSelect(active, offsets.indices, highest), /*IsSigned=*/true);
    llvm::Value *within =
        b.CreateSelect(active, b.CreateSub(offsets.indices, b.widen(lowest, lanes)),
                       llvm::Constant::getNullValue(type));
    llvm::Value *start = b.elementAddress(element, offsets.base, lowest);
    // The window may end past the array, but not past its page.
    llvm::Value *inPage = b.CreateAnd(b.CreatePtrToInt(start, b.getInt64Ty()), pageBytes - 1);
    holds = b.CreateAnd(
        {holds, b.any(active), b.all(b.CreateICmpULT(within, llvm::ConstantInt::get(type, window))),
         b.CreateICmpULE(inPage, b.getInt64(pageBytes - (window * b.storedBytes(element))))});
    windows.push_back({start, b.CreateTrunc(within, vectorOf(b.getInt32Ty(), lanes))});
  }
  if (windows.empty())
    return otherwise();
  auto pickFromWindows = [&] {
    auto pickFrom = [&](Offsets at) {
      return b.permute(b.readArray(element, at.base, window), at.indices);
    };
    return b.concatenate(llvm::map_to_vector(windows, pickFrom), lanes);
  };
  return b.choose(holds, pickFromWindows, otherwise);
}

/// The lanes that seem not to follow on from their neighbour. Looking at the offsets, where they
/// are all that varies, leaves them narrow for the gather that may come next.
llvm::Value *Access::findBreaks() {
  std::optional<Offsets> offsets = splitAddresses(evaluator, pointers, strip);
  llvm::Value *positions =
      offsets ? offsets->indices
              : b.CreatePtrToInt(b.widen(evaluator.evaluate(pointers, strip), strip.lanes()),
                                 vectorOf(b.getInt64Ty(), strip.lanes()));
  int64_t step = offsets ? 1 : b.storedBytes(element);
  SmallVector<int64_t> before = {0}, steps(strip.lanes(), step);
  llvm::append_range(before, llvm::seq<int64_t>(strip.lanes() - 1));
  steps.front() = 0;
  return b.CreateICmpNE(b.CreateSub(positions, b.pick(positions, before)),
                        b.constants(positions->getType()->getScalarType(), steps));
}

/// Makes one masked access for each run of consecutive addresses, if there are only a few. Rows
/// of a tile whose width is not a power of two, and clamped borders, give such runs.
llvm::Value *Access::accessRuns(Arm otherwise) {
  constexpr unsigned lanesPerBreak = 8;
  unsigned lanes = strip.lanes();
  // With RVV, finding the runs takes longer than an indexed access does.
  if (b.processor.hasRvv || lanes < lanesPerBreak || lanes > mostMaskLanes ||
      !b.hasMaskedAccess(element))
    return otherwise();
  llvm::Value *active = b.widen(maskAt(strip), lanes);
  auto asBits = [&](llvm::Value *some) { return b.CreateBitCast(some, b.getIntNTy(lanes)); };
  llvm::Value *count =
      b.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, asBits(b.CreateAnd(findBreaks(), active)));
  llvm::Value *areFew = b.CreateICmpULE(count, b.getIntN(lanes, lanes / lanesPerBreak));

  auto runByRun = [&]() -> llvm::Value * {
    // The lanes of a run agree on where lane zero would be.
    auto back = llvm::map_to_vector(llvm::seq<int64_t>(lanes), std::negate<>());
    llvm::Value *starts = b.elementAddress(element, evaluator.evaluate(pointers, strip),
                                           b.constants(b.getInt64Ty(), back));
    llvm::Type *type = vectorOf(element, lanes);
    llvm::Value *array = b.spill(starts),
                *slot = b.variable(isLoad ? zero(lanes) : b.widen(storedValues(strip), lanes));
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

llvm::Value *Access::gatherOrScatter() {
  unsigned lanes = strip.lanes();
  llvm::Value *addresses = evaluator.evaluate(pointers, strip),
              *active = b.widen(maskAt(strip), lanes);
  bool isSparse = isa<llvm::Constant>(active) && !isAllTrue(active);
  if (laneCount(addresses) == 1 || isSparse || (lanes < 8 && !b.processor.hasRvv) ||
      lanes > mostMaskLanes || !(isLoad ? b.hasGather(element) : b.hasScatter(element)))
    return laneByLane(/*isVolatile=*/false);
  // RVV does not scale indices, and LLVM hoists the scaling out of loops only if it is spelled out.
  if (auto offsets =
          b.processor.hasRvv ? splitAddresses(evaluator, pointers, strip) : std::nullopt) {
    llvm::Value *indices = b.CreateSExt(offsets->indices, vectorOf(b.getInt64Ty(), lanes));
    addresses =
        b.CreatePtrAdd(offsets->base, b.CreateShl(indices, llvm::Log2_64(b.storedBytes(element))));
  }
  if (isLoad)
    return b.CreateMaskedGather(vectorOf(element, lanes), addresses, llvm::Align(), active,
                                zero(lanes));
  b.CreateMaskedScatter(b.widen(storedValues(strip), lanes), addresses, llvm::Align(), active);
  return nullptr;
}

} // namespace weft::cpu
