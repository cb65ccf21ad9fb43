//===- Simplify.cpp - Fold, share and hoist -------------------------------===//
//
// The clean-up between the other passes: MLIR's folders and `scf` patterns, CSE and loop-invariant
// code motion, and the index rewrites that need IndexAnalysis:
//
//   (32 * warp + lane) / 32   ->   warp
//   (32 * warp + lane) / 64   ->   warp / 2
//   n * (i / n) + i % n       ->   i
//   lane < 32                 ->   true
//   i / n, both non-negative  ->   unsigned division
//
// `arith`'s own patterns are left out: they merge conversions, which changes their rounding.
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/IndexAnalysis.h"
#include "weft/Transforms/Passes.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

using namespace mlir;

namespace weft::simt {
namespace {

/// MLIR 22 looks for an op's duplicate results by comparing every pair, each time that anything in
/// the op changes. This keeps that pattern from the ops that have hundreds.
class UnlessWide : public RewritePattern {
public:
  explicit UnlessWide(std::unique_ptr<RewritePattern> pattern)
      : RewritePattern(pattern->getRootKind()->getStringRef(), pattern->getBenefit(),
                       pattern->getContext()),
        pattern(std::move(pattern)) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    constexpr unsigned maxResults = 64;
    return op->getNumResults() > maxResults ? failure() : pattern->matchAndRewrite(op, rewriter);
  }

private:
  std::unique_ptr<RewritePattern> pattern;
};

class IndexSimplifier {
public:
  explicit IndexSimplifier(Kernel kernel) : indices(kernel) {}

  /// A simpler value for the op's result, or null.
  Value rewrite(Operation *op) {
    ScalarBuilder builder(op);
    if (const APInt *only = indices.getRange(op->getResult(0)).getSingleElement())
      return builder.constant(op->getResult(0).getType(), only->getSExtValue());
    return TypeSwitch<Operation *, Value>(op)
        .Case([&](arith::CmpIOp comparison) { return decide(builder, comparison); })
        .Case<arith::DivSIOp, arith::RemSIOp, arith::ShRSIOp>(
            [&](auto) { return dropSign(builder, op); })
        .Case<arith::DivUIOp, arith::RemUIOp>([&](auto) { return splitDividend(builder, op); })
        .Case([&](arith::AddIOp) {
          Value joined = rejoinDigits(builder, op);
          return joined ? joined : cancelTerms(builder, op);
        })
        .Case([&](arith::SubIOp) { return cancelTerms(builder, op); })
        .Case([&](arith::SelectOp select) { return toLogic(builder, select); })
        .Case([&](arith::XOrIOp flip) {
          bool negates = flip.getLhs().getDefiningOp<arith::CmpIOp>() &&
                         getConstant(flip.getRhs()).value_or(0) != 0;
          return negates ? builder.logicalNot(flip.getLhs()) : Value();
        })
        .Default([](Operation *) { return Value(); });
  }

private:
  Value decide(ScalarBuilder &builder, arith::CmpIOp comparison) {
    using llvm::CmpInst;
    // In the order of arith::CmpIPredicate.
    constexpr std::array predicates = {CmpInst::ICMP_EQ,  CmpInst::ICMP_NE,  CmpInst::ICMP_SLT,
                                       CmpInst::ICMP_SLE, CmpInst::ICMP_SGT, CmpInst::ICMP_SGE,
                                       CmpInst::ICMP_ULT, CmpInst::ICMP_ULE, CmpInst::ICMP_UGT,
                                       CmpInst::ICMP_UGE};
    CmpInst::Predicate predicate = predicates[llvm::to_underlying(comparison.getPredicate())];
    llvm::ConstantRange left = indices.getRange(comparison.getLhs());
    llvm::ConstantRange right = indices.getRange(comparison.getRhs());
    // Positions that differ by a known amount compare as that amount does with zero.
    if (!CmpInst::isUnsigned(predicate) && left.getBitWidth() > 1) {
      LinearForm difference = indices.getExactForm(comparison.getLhs())
                                  .minus(indices.getExactForm(comparison.getRhs()));
      if (difference.isConstant() && left.getBitWidth() < 64)
        return builder.boolean(arith::applyCmpPredicate(
            comparison.getPredicate(), APInt(64, difference.constant), APInt(64, 0)));
    }
    if (left.icmp(predicate, right))
      return builder.boolean(true);
    if (left.icmp(CmpInst::getInversePredicate(predicate), right))
      return builder.boolean(false);
    return {};
  }

  Value dropSign(ScalarBuilder &builder, Operation *op) {
    Value a = op->getOperand(0);
    Value b = op->getOperand(1);
    if (!indices.isNonNegative(a) || !indices.isNonNegative(b))
      return {};
    if (!isa<arith::ShRSIOp>(op))
      return isa<arith::DivSIOp>(op) ? builder.udiv(a, b) : builder.urem(a, b);
    std::optional<int64_t> shift = getConstant(b);
    if (!shift || *shift + 1 >= a.getType().getIntOrFloatBitWidth())
      return {};
    return builder.udiv(a, int64_t(1) << *shift);
  }

  Value splitDividend(ScalarBuilder &builder, Operation *op) {
    Value dividend = op->getOperand(0);
    int64_t divisor = getConstant(op->getOperand(1)).value_or(0);
    if (divisor <= 0 || !indices.isNonNegative(dividend))
      return {};
    bool isQuotient = isa<arith::DivUIOp>(op);
    if (!isQuotient && indices.getRange(dividend).getSignedMax().slt(divisor))
      return dividend;

    if (auto inner = dividend.getDefiningOp<arith::DivUIOp>(); inner && isQuotient)
      if (int64_t first = getConstant(inner.getRhs()).value_or(0);
          first > 0 && first <= llvm::maxIntN(dividend.getType().getIntOrFloatBitWidth()) / divisor)
        return builder.udiv(inner.getLhs(), first * divisor);
    if (Value split = splitMultiples(builder, dividend, divisor, isQuotient))
      return split;
    return splitCommonFactor(builder, dividend, divisor, isQuotient);
  }

  /// (n * high + low) / n is high + low / n, and the remainder is low % n.
  Value splitMultiples(ScalarBuilder &builder, Value dividend, int64_t divisor, bool isQuotient) {
    LinearForm form = indices.getExactForm(dividend);
    LinearForm high = form.filter([&](const LinearForm::Term &term) {
      return term.coefficient % divisor == 0 ||
             (!isQuotient && indices.getDivisor(LinearForm{{term}}) % divisor == 0);
    });
    LinearForm low = form.minus(high);
    Type type = dividend.getType();
    if (high.isConstant() || !indices.isWithin(low, 0, llvm::maxIntN(type.getIntOrFloatBitWidth())))
      return {};
    Value rest = low.build(builder, type);
    if (!isQuotient)
      return builder.urem(rest, divisor);
    for (LinearForm::Term &term : high.terms)
      term.coefficient /= divisor;
    return builder.add(high.build(builder, type), builder.udiv(rest, divisor));
  }

  /// For low < c, (c * high + low) / (c * k) is high / k, and the remainder c * (high % k) + low.
  Value splitCommonFactor(ScalarBuilder &builder, Value dividend, int64_t divisor,
                          bool isQuotient) {
    LinearForm form = indices.getExactForm(dividend);
    for (const LinearForm::Term &term : form.terms) {
      int64_t factor = std::gcd(term.coefficient, divisor);
      LinearForm high = form.filter([&](const auto &own) { return own.coefficient % factor == 0; });
      LinearForm low = form.minus(high);
      if (factor == 1 || !indices.isWithin(low, 0, factor - 1))
        continue;
      Type type = dividend.getType();
      Value upper = high.dividedBy(factor).value_or(high).build(builder, type);
      if (isQuotient)
        return builder.udiv(upper, divisor / factor);
      return builder.add(builder.mul(builder.urem(upper, divisor / factor), factor),
                         low.build(builder, type));
    }
    return {};
  }

  Value rejoinDigits(ScalarBuilder &builder, Operation *sum) {
    LinearForm form = indices.getModularForm(sum->getResult(0));
    for (const LinearForm::Term &low : form.terms) {
      auto remainder = low.atom.getDefiningOp<arith::RemUIOp>();
      int64_t base = remainder ? getConstant(remainder.getRhs()).value_or(0) : 0;
      if (base <= 0 || !indices.isNonNegative(remainder.getLhs()))
        continue;
      for (const LinearForm::Term &high : form.terms) {
        auto quotient = high.atom.getDefiningOp<arith::DivUIOp>();
        if (!quotient || quotient->getOperands() != remainder->getOperands() ||
            high.coefficient != LinearForm{{}, low.coefficient}.times(base).constant)
          continue;
        LinearForm joined =
            form.minus({{high, low}}).plus(LinearForm::of(remainder.getLhs()), low.coefficient);
        if (Value rebuilt = rebuild(builder, sum->getResult(0), joined))
          return rebuilt;
      }
    }
    return {};
  }

  /// `(n * row + column) - n * row` must not seem to vary with the row.
  Value cancelTerms(ScalarBuilder &builder, Operation *difference) {
    LinearForm form = indices.getModularForm(difference->getResult(0));
    bool cancels =
        llvm::any_of(indices.getModularForm(difference->getOperand(1)).terms,
                     [&](const LinearForm::Term &term) { return !form.getCoefficient(term.atom); });
    return cancels || (form.isConstant() && isa<arith::SubIOp>(difference))
               ? rebuild(builder, difference->getResult(0), form)
               : Value();
  }

  /// Null if that would lose the knowledge that `value` does not overflow.
  Value rebuild(ScalarBuilder &builder, Value value, const LinearForm &form) {
    bool staysExact = !hasNoSignedWrap(value) || value.getType().isInteger(64) ||
                      indices.isWithin(form, INT32_MIN, INT32_MAX);
    return staysExact ? form.build(builder, value.getType()) : Value();
  }

  /// Short-circuit operators arrive as selects.
  static Value toLogic(ScalarBuilder &builder, arith::SelectOp select) {
    if (!select.getType().isInteger(1))
      return {};
    Value condition = select.getCondition();
    if (std::optional<int64_t> ifFalse = getConstant(select.getFalseValue()))
      return *ifFalse ? builder.bitOr(builder.logicalNot(condition), select.getTrueValue())
                      : builder.bitAnd(condition, select.getTrueValue());
    if (std::optional<int64_t> ifTrue = getConstant(select.getTrueValue()))
      return *ifTrue ? builder.bitOr(condition, select.getFalseValue())
                     : builder.bitAnd(builder.logicalNot(condition), select.getFalseValue());
    return {};
  }

  IndexAnalysis indices;
};

bool simplifyIndices(Kernel kernel) {
  IndexSimplifier simplifier(kernel);
  bool changed = false;
  // Nothing is erased here, so what the analysis remembers stays valid.
  for (Operation *op : collect<Operation *>(kernel)) {
    if (op->getNumResults() != 1 || op->getNumRegions() || op->use_empty() ||
        !op->getResult(0).getType().isInteger() || isa<arith::ConstantOp>(op))
      continue;
    if (Value simpler = simplifier.rewrite(op); simpler && simpler != op->getResult(0)) {
      op->getResult(0).replaceAllUsesWith(simpler);
      changed = true;
    }
  }
  return changed;
}

} // namespace

void simplify(Kernel kernel) {
  MLIRContext *context = kernel.getContext();
  RewritePatternSet patterns(context);
  scf::IfOp::getCanonicalizationPatterns(patterns, context);
  scf::ForOp::getCanonicalizationPatterns(patterns, context);
  scf::WhileOp::getCanonicalizationPatterns(patterns, context);
  for (std::unique_ptr<RewritePattern> &pattern : patterns.getNativePatterns())
    if (pattern->getDebugName().ends_with("RemoveDuplicateSuccessorInputUses"))
      pattern = std::make_unique<UnlessWide>(std::move(pattern));
  FrozenRewritePatternSet frozen(std::move(patterns));
  auto config = GreedyRewriteConfig().setUseTopDownTraversal().setRegionSimplificationLevel(
      GreedySimplifyRegionLevel::Normal);

  constexpr unsigned maxRounds = 5;
  for (unsigned round = 1;; ++round) {
    // Stopping short of a fixed point leaves valid code.
    (void)applyPatternsGreedily(kernel, frozen, config);
    kernel.getFunction().walk([](LoopLikeOpInterface loop) { moveLoopInvariantCode(loop); });
    IRRewriter rewriter(context);
    DominanceInfo dominance;
    bool shared = false;
    eliminateCommonSubExpressions(rewriter, dominance, kernel, &shared);
    if (round == maxRounds || !(simplifyIndices(kernel) || shared))
      return;
  }
}

} // namespace weft::simt
