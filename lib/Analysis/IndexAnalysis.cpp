//===- IndexAnalysis.cpp - Ranges, divisors and linear forms of integers --===//
//
// Each question is answered by walking up the value's definition. Values that a loop carries are
// opaque, apart from the counter of an `scf.for`.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/IndexAnalysis.h"
#include "weft/Analysis/LoopNest.h"
#include "weft/Format/LaunchLimits.h"

#include "llvm/ADT/TypeSwitch.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using llvm::ConstantRange;

namespace weft::simt {
namespace {

/// Deeper definitions and longer sums stay opaque, which keeps the time linear in the kernel's
/// size.
constexpr unsigned maxDepth = 64, maxTerms = 16;
constexpr uint64_t maxDivisor = uint64_t(1) << 30;

ConstantRange between(int64_t low, int64_t high) {
  return ConstantRange::getNonEmpty(APInt(32, low), APInt(32, high) + 1);
}

uint64_t divisorOf(int64_t value) { return llvm::MinAlign(value, maxDivisor); }

/// Whether a 32-bit factor would overflow none of them.
bool hasSmallNumbers(const LinearForm &form) {
  return llvm::isInt<32>(form.constant) && llvm::all_of(form.terms, [](const auto &term) {
           return llvm::isInt<32>(term.coefficient);
         });
}

} // namespace

bool hasNoSignedWrap(Value value) {
  auto op = value.getDefiningOp<arith::ArithIntegerOverflowFlagsInterface>();
  return op && op.hasNoSignedWrap();
}

scf::ForOp getLoopOfCounter(Value value) {
  // Despite its name, this also answers for the values that a loop carries.
  scf::ForOp loop = scf::getForInductionVarOwner(value);
  return loop && loop.getInductionVar() == value ? loop : nullptr;
}

ConstantRange IndexAnalysis::getRange(Value value) {
  if (auto known = ranges.find(value); known != ranges.end())
    return known->second;
  auto range = ConstantRange::getFull(value.getType().getIntOrFloatBitWidth());
  if (depth >= maxDepth)
    return range;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  // Only dead code has an empty range, and that would prove anything.
  if (ConstantRange computed = computeRange(value); !computed.isEmptySet())
    range = computed;
  ranges.try_emplace(value, range);
  return range;
}

ConstantRange IndexAnalysis::computePositionRange(Operation *op) {
  unsigned dim = op->getAttrOfType<IntegerAttr>("dim").getInt();
  if (isa<LaneOp>(op))
    return between(0, kernel.getTile()[dim] - 1);
  if (ThreadSpaceOp space = isa<GlobalIdOp, TileIdOp>(op) ? kernel.getSpace() : nullptr) {
    int64_t extent = getRange(space.getExtents()[dim]).getSignedMax().getSExtValue();
    return between(0, std::max<int64_t>(extent - 1, 0));
  }
  std::optional<Dim3> block = kernel.getBlock();
  int64_t maxBlocks = maxGridShape[dim];
  if (block && kernel.get(Kernel::Property::SmallGrid))
    maxBlocks = std::min(maxBlocks, smallLimit / (*block)[dim]);
  int64_t maxThreads = block ? (*block)[dim] : maxBlockShape[dim];
  GridMapping grid = kernel.getGrid();
  int64_t maxPrograms = llvm::divideCeilSigned(maxBlocks * grid.multiply[dim], grid.divide[dim]);
  return TypeSwitch<Operation *, ConstantRange>(op)
      .Case([&](ThreadIdOp) { return between(0, maxThreads - 1); })
      .Case([&](BlockDimOp) { return between(1, maxThreads); })
      .Case([&](BlockIdOp) { return between(0, maxBlocks - 1); })
      .Case([&](GridDimOp) { return between(1, maxBlocks); })
      .Case([&](GlobalIdOp) { return between(0, smallLimit - 1); })
      .Default([&](Operation *) { return between(0, maxPrograms - 1); });
}

ConstantRange IndexAnalysis::computeCounterRange(scf::ForOp loop) {
  APInt first = getRange(loop.getLowerBound()).getSignedMin();
  APInt end = getRange(loop.getUpperBound()).getSignedMax();
  if (first.sge(end))
    return ConstantRange::getEmpty(first.getBitWidth());
  APInt last = end - 1;
  last.clearLowBits(llvm::Log2_64(getDivisor(loop.getInductionVar())));
  return ConstantRange::getNonEmpty(first, llvm::APIntOps::smax(first, last) + 1);
}

ConstantRange IndexAnalysis::computeRange(Value value) {
  unsigned width = value.getType().getIntOrFloatBitWidth();
  auto full = ConstantRange::getFull(width);
  if (scf::ForOp loop = getLoopOfCounter(value))
    return computeCounterRange(loop);
  Operation *op = value.getDefiningOp();
  if (!op) {
    unsigned position = cast<BlockArgument>(value).getArgNumber();
    bool isSmall = value.getParentBlock() == &kernel.getBody() && width >= 32 &&
                   kernel.getParameter(position).isSmall;
    return isSmall ? between(0, smallLimit).zextOrTrunc(width) : full;
  }
  if (std::optional<int64_t> constant = getConstant(value))
    return {APInt(width, *constant, /*isSigned=*/true)};

  auto in = [&](unsigned operand) { return getRange(op->getOperand(operand)); };
  unsigned noWrap = hasNoSignedWrap(value) ? llvm::OverflowingBinaryOperator::NoSignedWrap : 0;
  auto signedFirst = ConstantRange::Signed;
  return TypeSwitch<Operation *, ConstantRange>(op)
      .Case<ThreadIdOp, BlockIdOp, GlobalIdOp, BlockDimOp, GridDimOp, ProgramIdOp, TileIdOp,
            LaneOp>([&](auto) { return computePositionRange(op); })
      .Case([&](WarpLaneOp) { return between(0, warpSize - 1); })
      .Case([&](arith::AddIOp) { return in(0).addWithNoWrap(in(1), noWrap, signedFirst); })
      .Case([&](arith::SubIOp) { return in(0).subWithNoWrap(in(1), noWrap, signedFirst); })
      .Case([&](arith::MulIOp) { return in(0).multiplyWithNoWrap(in(1), noWrap, signedFirst); })
      .Case([&](arith::DivUIOp) { return in(0).udiv(in(1)); })
      .Case([&](arith::RemUIOp) { return in(0).urem(in(1)); })
      .Case([&](arith::DivSIOp) { return in(0).sdiv(in(1)); })
      .Case([&](arith::RemSIOp) { return in(0).srem(in(1)); })
      .Case([&](arith::AndIOp) { return in(0).binaryAnd(in(1)); })
      .Case([&](arith::OrIOp) { return in(0).binaryOr(in(1)); })
      .Case([&](arith::XOrIOp) { return in(0).binaryXor(in(1)); })
      .Case([&](arith::ShRUIOp) { return in(0).lshr(in(1)); })
      .Case([&](arith::ShRSIOp) { return in(0).ashr(in(1)); })
      .Case([&](arith::MinSIOp) { return in(0).smin(in(1)); })
      .Case([&](arith::MaxSIOp) { return in(0).smax(in(1)); })
      .Case([&](arith::MinUIOp) { return in(0).umin(in(1)); })
      .Case([&](arith::MaxUIOp) { return in(0).umax(in(1)); })
      .Case([&](arith::ExtSIOp) { return in(0).signExtend(width); })
      .Case([&](arith::ExtUIOp) { return in(0).zeroExtend(width); })
      .Case([&](arith::TruncIOp) { return in(0).truncate(width); })
      .Case([&](arith::SelectOp) { return in(1).unionWith(in(2), signedFirst); })
      .Default([&](Operation *) { return full; });
}

ConstantRange IndexAnalysis::getRange(const LinearForm &form) {
  auto wide = [](int64_t value) { return APInt(128, value, /*isSigned=*/true); };
  ConstantRange sum(wide(form.constant));
  for (const LinearForm::Term &term : form.terms)
    sum = sum.add(getRange(term.atom).signExtend(128).smul_fast(wide(term.coefficient)));
  return sum;
}

bool IndexAnalysis::isWithin(const LinearForm &form, int64_t low, int64_t high) {
  ConstantRange range = getRange(form);
  return range.getSignedMin().sge(low) && range.getSignedMax().sle(high);
}

bool IndexAnalysis::isAtLeast(const LinearForm &form, int64_t low) {
  if (getRange(form).getSignedMin().sge(low))
    return true;
  // An inner loop's bounds may name outer counters, so the innermost goes first.
  scf::ForOp innermost;
  for (const LinearForm::Term &term : form.terms)
    if (scf::ForOp loop = getLoopOfCounter(term.atom))
      if (!innermost || innermost->isAncestor(loop))
        innermost = loop;
  if (!innermost)
    return false;
  int64_t factor = form.getCoefficient(innermost.getInductionVar());
  LinearForm extreme = getLeastEnd(innermost, factor);
  return llvm::isInt<32>(factor) && hasSmallNumbers(extreme) &&
         isAtLeast(form.plus(extreme.minus(LinearForm::of(innermost.getInductionVar())), factor),
                   low);
}

LinearForm IndexAnalysis::getLeastEnd(scf::ForOp loop, int64_t factor) {
  return factor > 0 ? getExactForm(loop.getLowerBound())
                    : getExactForm(loop.getUpperBound()).plus({{}, -1});
}

bool IndexAnalysis::fits(const LinearForm &form, Type type) {
  unsigned width = type.getIntOrFloatBitWidth();
  return isWithin(form, llvm::minIntN(width), llvm::maxIntN(width));
}

uint64_t IndexAnalysis::getRowAlignment(Value root, const LinearForm &offset) {
  LinearForm start = offset.filter([](const LinearForm::Term &term) {
    scf::ForOp loop = getLoopOfCounter(term.atom);
    return !loop || !getTripCount(loop);
  });
  return std::min(getDivisor(start), getDivisor(root));
}

uint64_t IndexAnalysis::getDivisor(Value value) {
  if (uint64_t known = divisors.lookup(value))
    return known;
  if (depth >= maxDepth)
    return 1;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  uint64_t divisor = std::min(computeDivisor(value), maxDivisor);
  return divisors[value] = divisor;
}

uint64_t IndexAnalysis::computeDivisor(Value value) {
  if (scf::ForOp loop = getLoopOfCounter(value))
    return std::min(getDivisor(loop.getLowerBound()), getDivisor(loop.getStep()));
  if (auto argument = dyn_cast<BlockArgument>(value))
    return argument.getOwner() == &kernel.getBody()
               ? kernel.getParameter(argument.getArgNumber()).divisibility
               : 1;
  if (std::optional<int64_t> constant = getConstant(value))
    return divisorOf(*constant);

  Operation *op = value.getDefiningOp();
  auto in = [&](unsigned operand) { return getDivisor(op->getOperand(operand)); };
  return TypeSwitch<Operation *, uint64_t>(op)
      .Case([&](BufferOp buffer) { return llvm::MinAlign(buffer.getStart(), 16); })
      .Case<arith::AddIOp, arith::SubIOp, arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp,
            arith::MaxUIOp, arith::RemUIOp, arith::RemSIOp>(
          [&](auto) { return std::min(in(0), in(1)); })
      .Case([&](arith::MulIOp) { return in(0) * in(1); })
      .Case([&](arith::AndIOp) { return std::max(in(0), in(1)); })
      .Case<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, arith::ShLIOp, AddressOfOp>(
          [&](auto) { return in(0); })
      .Case<arith::DivUIOp, arith::DivSIOp>([&](auto) -> uint64_t {
        std::optional<int64_t> by = getConstant(op->getOperand(1));
        return by && llvm::isPowerOf2_64(*by) ? std::max<uint64_t>(in(0) / *by, 1) : 1;
      })
      .Case([&](arith::SelectOp) { return std::min(in(1), in(2)); })
      .Default([](Operation *) { return 1; });
}

uint64_t IndexAnalysis::getDivisor(const LinearForm &form) {
  uint64_t divisor = divisorOf(form.constant);
  for (const LinearForm::Term &term : form.terms)
    divisor = std::min(divisor, divisorOf(term.coefficient) * getDivisor(term.atom));
  return divisor;
}

LinearForm IndexAnalysis::getForm(Value value, bool exact) {
  if (auto known = forms[exact].find(value); known != forms[exact].end())
    return known->second;
  if (depth >= maxDepth)
    return LinearForm::of(value);
  llvm::SaveAndRestore deeper(depth, depth + 1);
  LinearForm form = computeForm(value, exact);
  // Callers add and subtract exact forms, which must not wrap their constants.
  if (form.terms.size() > maxTerms || (exact && !llvm::isInt<61>(form.constant)))
    form = LinearForm::of(value);
  return forms[exact][value] = form;
}

LinearForm IndexAnalysis::getLikelyForm(Value value) {
  LinearForm known = getModularForm(value);
  LinearForm likely = known;
  for (const LinearForm::Term &term : known.terms)
    if (auto widened = term.atom.getDefiningOp<arith::ExtUIOp>())
      likely = likely.minus({{term}}).plus(getModularForm(widened.getIn()), term.coefficient);
  return likely;
}

LinearForm IndexAnalysis::computeForm(Value value, bool exact) {
  if (std::optional<int64_t> constant = getConstant(value))
    return {{}, *constant};
  LinearForm opaque = LinearForm::of(value);
  Operation *op = value.getDefiningOp();
  if (!op)
    return opaque;
  if (isa<arith::ExtSIOp>(op) || (isa<arith::ExtUIOp>(op) && isNonNegative(op->getOperand(0))))
    return getExactForm(op->getOperand(0));
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::TruncIOp>(op))
    return opaque;

  LinearForm form = getForm(op->getOperand(0), exact);
  if (isa<arith::MulIOp>(op)) {
    std::optional<int64_t> factor = getConstant(op->getOperand(1));
    // An exact form must not lose a coefficient's high bits.
    if (!factor || (exact && (!llvm::isInt<32>(*factor) || !hasSmallNumbers(form))))
      return opaque;
    form = form.times(*factor);
  } else if (!isa<arith::TruncIOp>(op)) {
    form = form.plus(getForm(op->getOperand(1), exact), isa<arith::AddIOp>(op) ? 1 : -1);
  }
  return !exact || hasNoSignedWrap(value) || fits(form, value.getType()) ? form : opaque;
}

} // namespace weft::simt
